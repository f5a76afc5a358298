"""Which reviews a request counts."""

import datetime
import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from functools import cache, lru_cache
from typing import Any

from wordofmouth.errors import WomError
from wordofmouth.languages.codes import language_code
from wordofmouth.languages.vocabulary import any_of, unaccented
from wordofmouth.store.documents import usual_scale
from wordofmouth.store.pool import Details

Bound = float | str

_ROUNDING = 1e-9
_TRAVELLER_GROUPS = ("business", "family", "couple", "solo", "friends")


@dataclass(frozen=True, slots=True)
class Filters:
    """Bounds are inclusive. A review that lacks a filtered field is left out; FAQs never are.

    A rating is a bare number, on the entity's own scale, or a text such as "4/5".
    """

    since: datetime.date | None = None
    until: datetime.date | None = None
    min_rating: Bound | None = None
    max_rating: Bound | None = None
    traveller_type: str | None = None
    language: str | None = None

    @classmethod
    def parse(cls, filters: "Mapping[str, Any] | Filters | None") -> "Filters":
        if filters is None:
            return NO_FILTERS
        if isinstance(filters, Filters):
            filters = {name: getattr(filters, name) for name in _NAMES}
        if not isinstance(filters, Mapping):
            raise WomError('Filters are an object. Write them like {"since": "2024-01-31"}.')
        if unknown := [key for key in filters if key not in _NAMES]:
            raise WomError(f"There is no filter {unknown[0]!r:.60}. Use {', '.join(_NAMES)}.")
        since, until = (_date(name, filters.get(name)) for name in ("since", "until"))
        low, high = (_rating(name, filters.get(name)) for name in ("min_rating", "max_rating"))
        if since and until and since > until:
            raise WomError(f"since ({since}) is after until ({until}). Swap them.")
        if low is not None and high is not None and _are_reversed(low, high):
            shown = [f"{bound:g}" if isinstance(bound, float) else bound for bound in (low, high)]
            raise WomError("min_rating ({}) is above max_rating ({}). Swap them.".format(*shown))
        group = _traveller_type(filters.get("traveller_type"))
        return cls(since, until, low, high, group, _language(filters.get("language")))

    def __bool__(self) -> bool:
        return self != NO_FILTERS

    def to_dict(self) -> dict[str, Any]:
        """Those that are set, as JSON values that `parse` accepts."""
        given = ((name, getattr(self, name)) for name in _NAMES)
        return {
            name: value.isoformat() if isinstance(value, datetime.date) else value
            for name, value in given
            if value is not None
        }

    def admits(self, review: Details, scales: Collection[float]) -> bool:
        """Whether a review counts, among an entity's, whose ratings have these `scales`."""
        date, rating = review.date, review.rating
        if self.since and (date is None or date < self.since.isoformat()):
            return False
        if self.until and (date is None or date > self.until.isoformat()):
            return False
        for bound, sign in ((self.min_rating, 1), (self.max_rating, -1)):
            if bound is not None and (
                rating is None
                or not review.scale
                or sign * (rating / review.scale - _share(bound, scales)) < -_ROUNDING
            ):
                return False
        if self.language and review.language != self.language:
            return False
        return self.traveller_type is None or bool(
            _traveller_keys(self.traveller_type) & _traveller_keys(review.traveller_type or "")
        )


NO_FILTERS = Filters()
_NAMES = [field.name for field in fields(Filters)]


def traveller_groups(text: str) -> list[str]:
    """The usual kinds of traveller that `text` names: "Couples" and "As a couple" are one."""
    if text in _TRAVELLER_GROUPS:
        return [text]
    text = unaccented(text.casefold())
    return [group for group in _TRAVELLER_GROUPS if _names_of(group).search(text)]


@cache
def _names_of(group: str) -> re.Pattern[str]:
    return re.compile(rf"\b{unaccented(any_of(f'travellers.{group}'))}\b")


@lru_cache(maxsize=256)
def _traveller_keys(text: str) -> frozenset[str]:
    return frozenset(traveller_groups(text.replace("_", " ")) or [text.strip().casefold()])


def _date(name: str, value: object) -> datetime.date | None:
    if isinstance(value, datetime.datetime):
        return value.date()
    if value is None or isinstance(value, datetime.date):
        return value
    try:
        return datetime.datetime.fromisoformat(str(value).strip()).date()
    except ValueError:
        raise WomError(f"{name} is {value!r:.60}, not a date. Write it as YYYY-MM-DD.") from None


def _rating(name: str, value: object) -> Bound | None:
    if value is None:
        return None
    try:
        numbers = [float(part) for part in str(value).split("/", 1)]
    except ValueError:
        numbers = [math.nan]
    if not all(map(math.isfinite, numbers)) or min(numbers[1:], default=1) <= 0:
        raise WomError(f"{name} is {value!r:.60}, not a number. Give a rating such as 4 or 4/5.")
    return "/".join(f"{number:g}" for number in numbers) if numbers[1:] else numbers[0]


def _share(bound: Bound, scales: Collection[float]) -> float:
    """Where scales are mixed, a bare rating is out of five up to 5, and out of ten above."""
    if isinstance(bound, str):
        rating, scale = map(float, bound.split("/"))
        return rating / scale
    return bound / (min(scales) if len(scales) == 1 else usual_scale(bound))


def _are_reversed(low: Bound, high: Bound) -> bool:
    """A bare rating and a fraction cannot be compared until the entity is known."""
    return type(low) is type(high) and _share(low, [1]) > _share(high, [1])


def _language(value: object) -> str | None:
    if value is None:
        return None
    if code := isinstance(value, str) and language_code(value[:50]):
        return code
    raise WomError(f'language is {value!r:.60}. Give an ISO code such as "de", or its name.')


def _traveller_type(value: object) -> str | None:
    if value is None or (isinstance(value, str) and 0 < len(value.strip()) <= 200):
        return value
    raise WomError(f'traveller_type is {value!r:.60}. Give a short text such as "family".')
