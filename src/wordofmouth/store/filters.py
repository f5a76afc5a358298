"""Which reviews a request counts."""

import datetime
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Any

from wordofmouth.errors import WomError

_TRAVELLER_GROUPS = {
    "business": re.compile(r"\b(business|work|colleagues?)\b"),
    "family": re.compile(r"\bfamil(y|ies)\b"),
    "couple": re.compile(r"\bcouples?\b"),
    "solo": re.compile(r"\b(solo|alone)\b"),
    "friends": re.compile(r"\b(friends?|groups?)\b"),
}


@dataclass(frozen=True, slots=True)
class Filters:
    """Bounds are inclusive. A review that lacks a filtered field is left out; FAQs never are."""

    since: datetime.date | None = None
    until: datetime.date | None = None
    min_rating: float | None = None
    max_rating: float | None = None
    traveller_type: str | None = None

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
        if low is not None and high is not None and low > high:
            raise WomError(f"min_rating ({low:g}) is above max_rating ({high:g}). Swap them.")
        return cls(since, until, low, high, _traveller_type(filters.get("traveller_type")))

    def __bool__(self) -> bool:
        return self != NO_FILTERS

    def admits(self, date: str | None, rating: float | None, traveller_type: str | None) -> bool:
        """Whether a review with this ISO date, rating and traveller type counts."""
        if self.since and (date is None or date < self.since.isoformat()):
            return False
        if self.until and (date is None or date > self.until.isoformat()):
            return False
        if self.min_rating is not None and (rating is None or rating < self.min_rating):
            return False
        if self.max_rating is not None and (rating is None or rating > self.max_rating):
            return False
        return self.traveller_type is None or bool(
            _traveller_keys(self.traveller_type) & _traveller_keys(traveller_type or "")
        )


NO_FILTERS = Filters()
_NAMES = [field.name for field in fields(Filters)]


def traveller_groups(text: str) -> list[str]:
    """The usual kinds of traveller that `text` names: "Couples" and "As a couple" are one."""
    return [group for group, words in _TRAVELLER_GROUPS.items() if words.search(text.casefold())]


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


def _rating(name: str, value: object) -> float | None:
    if value is None:
        return None
    try:
        rating = float(str(value))
    except ValueError:
        rating = math.nan
    if not math.isfinite(rating):
        raise WomError(f"{name} is {value!r:.60}, not a number. Give a rating such as 4.")
    return rating


def _traveller_type(value: object) -> str | None:
    if value is None or (isinstance(value, str) and 0 < len(value.strip()) <= 200):
        return value
    raise WomError(f'traveller_type is {value!r:.60}. Give a short text such as "family".')
