"""Choosing a column for each role, from the columns' names and their first values."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import combinations

from wordofmouth.errors import WomError
from wordofmouth.ingest.exports import headings
from wordofmouth.ingest.exports.dates import looks_like_age, looks_like_date
from wordofmouth.ingest.exports.headings import roles_of, words_of
from wordofmouth.ingest.exports.privacy import EMAIL
from wordofmouth.ingest.exports.ratings import five_point_site, parse_rating
from wordofmouth.ingest.exports.sample import Sample, has_words, is_prose, is_verdict
from wordofmouth.ingest.exports.values import parse_traveller_type
from wordofmouth.languages.codes import language_code
from wordofmouth.store.documents import letters
from wordofmouth.store.filters import traveller_groups

ENTITY_ROLES = ("entity_id", "entity_name", "entity_url")

_SPARSE_ROLES = ("title", "translation", "reply", "entity_name", "date", "rating")
_SENTIMENTS = frozenset({"positive", "negative", "neutral", "mixed", "pos", "neg"})


def _is_content(value: str) -> bool:
    return has_words(value) and value.lower() not in _SENTIMENTS


def _is_no_email(value: str) -> bool:
    return not EMAIL.search(value)


_FITS: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(("text", "translation", "title", "liked", "disliked", "reply"), _is_content),
    **dict.fromkeys(("id", "review_id", "entity_id", "entity_name", "address"), _is_no_email),
    "entity_url": lambda value: value.startswith("http"),
    "kind": lambda value: has_words(value) and not re.search(r"\.\w", value),
    "city": has_words,
    "date": lambda value: looks_like_date(value) or looks_like_age(value),
    "rating": parse_rating,
    "scale": parse_rating,
    "language": lambda value: language_code(value[:50]),
}


class NoTextError(WomError):
    """A table holds no reviews or FAQs."""


class Columns:
    """The choices made so far. A role that is `settled` as "" is left out."""

    def __init__(
        self, name: str, sample: Sample, settled: Mapping[str, str], taken: Collection[str] = ()
    ) -> None:
        self.name = name
        self.sample = sample
        self.chosen = {role: column for role, column in settled.items() if column}
        self.settled = set(settled)
        self._taken = taken

    def is_open(self, role: str) -> bool:
        return role not in self.chosen and role not in self.settled

    def take(self, role: str, columns: Sequence[str]) -> None:
        if columns and self.is_open(role):
            self.chosen[role] = columns[0]

    def free(self) -> list[str]:
        return [c for c in self.sample.values if c not in (*self.chosen.values(), *self._taken)]

    def repeats(self, column: str) -> bool:
        content = [c for role, c in self.chosen.items() if role in headings.CONTENT_ROLES]
        return self.sample.repeats(column, content)

    def candidates(self, role: str) -> list[str]:
        """The free columns of the surest tier that has any with fitting values."""
        named = {c: roles_of(c)[role] for c in self.free() if role in roles_of(c)}
        fits = _FITS.get(role, bool)
        # Most people may have written "No" in the box for what they disliked.
        least = 0.02 if role in ("liked", "disliked") else 0.3
        tiers = {c: tier for c, tier in named.items() if self.sample.share(c, fits) >= least}
        may_fill_later = role in _SPARSE_ROLES and not self.sample.is_whole
        if not tiers and (role in ("text", "liked", "disliked") or may_fill_later):
            tiers = {c: tier for c, tier in named.items() if not self.sample.filled(c)}
        return [column for column, tier in tiers.items() if tier == min(tiers.values())]

    def choose(self, *roles: str) -> None:
        for role in filter(self.is_open, roles):
            self.take(role, self.candidates(role))

    def ambiguous(self, role: str, columns: Sequence[str]) -> WomError:
        what = "the review text" if role == "text" else "what is reviewed"
        other = "" if role == "text" else ", or use --name NAME if it is all about one thing"
        return WomError(
            f"It is ambiguous which column of {self.name} holds {what}. The choices: "
            f"{listed(columns)}. Pick one with `wom import --column {role}=COLUMN`{other}."
        )


def choose_details(columns: Columns) -> None:
    """All but the text, the title and what is reviewed."""
    sample = columns.sample
    columns.choose("translation", "liked", "disliked", "question", "answer", "reply", "review_id")
    dates = sorted(columns.candidates("date"), key=lambda column: "unix" not in words_of(column))
    columns.take("date", [c for c in dates if sample.share(c, looks_like_date)] or dates)
    columns.choose("retrieved", "rating", "scale", "author", "language")
    # Tags may be about anything.
    types = columns.candidates("traveller_type")
    columns.take(
        "traveller_type",
        [c for c in types if words_of(c) != "tags" or sample.share(c, _names_travellers)],
    )
    unknown = [column for column in columns.free() if not roles_of(column)]
    for role, test in (("date", _is_plainly_a_date), ("rating", _states_its_scale)):
        if columns.is_open(role):
            fitting = [
                c for c in unknown if headings.may_be_date(c) and sample.share(c, test) > 0.8
            ]
            columns.take(role, fitting if len(fitting) == 1 else [])
    if "rating" in columns.chosen:
        columns.take(
            "site", [c for c in columns.candidates("site") if sample.share(c, five_point_site)]
        )
    elif "scale" not in columns.settled:
        columns.chosen.pop("scale", None)


def choose_text(columns: Columns) -> None:
    sample, chosen = columns.sample, columns.chosen
    if not chosen.keys() >= {"question", "answer"}:
        chosen.pop("question", None)
        chosen.pop("answer", None)
        columns.choose("reply")
    has_content = bool(chosen.keys() & headings.CONTENT_ROLES)
    if not columns.is_open("text") and has_content:
        return
    is_error = sample.rows == 1 and any(map(headings.reports_error, sample.values))
    if choices := [
        c for c in columns.candidates("text") if not is_error or roles_of(c)["text"] < 2
    ]:
        # Less surely named prose may be the whole of a cut-off text, or a rival to it.
        rivals = [
            c for c in columns.free() if roles_of(c).get("text", 2) < 2 and sample.is_prose(c)
        ]
        choices = list(dict.fromkeys(choices + rivals))
    elif not has_content and not is_error:
        choices = _unnamed_prose(columns)
    if len(choices) == 2 and columns.is_open("translation"):
        choices = _without_translation(columns, choices)
    choices = _without_copies(sample, choices)
    if len(choices) > 1:
        raise columns.ambiguous("text", choices)
    columns.take("text", choices)
    if not has_content and "text" not in chosen:
        raise NoTextError(
            f"{columns.name} has no reviews in it: no column of review text among "
            f"{listed(list(sample.values))}. "
            "Export the reviews with their text, or name it: wom import --column text=COLUMN"
        )


def listed(columns: Sequence[str]) -> str:
    return ", ".join(column[:60] for column in columns[:30]) + (", ..." if columns[30:] else "")


def _names_travellers(value: str) -> bool:
    return bool(traveller_groups(parse_traveller_type(value) or ""))


def _is_plainly_a_date(value: str) -> bool:
    is_dated = len(value) < 40 and re.search(r"(?<!\d)(19|20)\d\d\D|\D(19|20)\d\d\b|/\d+/", value)
    return bool(is_dated) and not is_prose(value) and looks_like_date(value)


def _states_its_scale(value: str) -> bool:
    rating = parse_rating(value) if re.search(r"[★⭐]|(/|out of) ?(5|10)\b", value) else None
    return bool(rating and rating.scale)


def _unnamed_prose(columns: Columns) -> list[str]:
    """A list of places or products has prose too, but no one wrote it on a day."""
    sample = columns.sample
    if any(map(headings.describes_thing, sample.values)) and not (
        columns.chosen.keys() & {"author", "date", "review_id"}
    ):
        return []
    prose = [
        column
        for column in columns.free()
        if sample.is_prose(column)
        and not roles_of(column).keys() - {"title"}
        and sample.share(column, is_verdict) < 0.5
        and (
            sample.rows < 8
            or 4 * len(sample.distinct(column)) > min(len(sample.filled(column)), 20)
        )
    ]
    untitled = [c for c in prose if headings.may_be_review(c) and not roles_of(c)]
    return untitled or [c for c in prose if words_of(c) in ("description", "summary", "notes")]


def _without_translation(columns: Columns, pair: list[str]) -> list[str]:
    """Beside a text that is headed as the original, or as translated, the other is the other."""
    for text, other in (pair, pair[::-1]):
        if "original" in text.lower() or re.search("(?i)translat|english", other):
            columns.take("translation", [other])
            return [text]
    return pair


def _without_copies(sample: Sample, columns: list[str]) -> list[str]:
    """Of a text and its copy, keep the whole one, unless it only adds a title in front."""
    kept = list(columns)
    for pair in combinations(columns, 2):
        short, long = sorted(pair, key=lambda c: sum(map(len, sample.values[c])))
        both = sample.pairs(short, long).elements()
        rows = [(letters(a).removesuffix(" more")[:40], letters(b)) for a, b in both]
        if rows and short in kept and long in kept:
            if sum(b.startswith(a) for a, b in rows) >= 0.8 * len(rows):
                kept.remove(short)
            elif sum(a in b for a, b in rows) >= 0.8 * len(rows):
                kept.remove(long)
    return kept
