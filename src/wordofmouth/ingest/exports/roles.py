"""Choosing a column for each role, from the columns' names and their first values."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations

from wordofmouth.errors import WomError
from wordofmouth.ingest.exports import headings
from wordofmouth.ingest.exports.cleaning import letters
from wordofmouth.ingest.exports.headings import ROLES, roles_of, words_of
from wordofmouth.ingest.exports.values import looks_like_date, parse_rating

ENTITY_ROLES = ("entity_id", "entity_name", "entity_url")

_FEW_ROWS = 20
_WORD = re.compile(r"[^\W\d_]{2}")
_NOT_PROSE = re.compile(r"https?://\S+$|\{|\[\s*[\"'{\]]|\S+@\S+$")
_PATH = re.compile(r"\w+(/[\w-]+){3,}")
_YES_OR_NO = re.compile(r"true|false|yes|no|none|null|nan", re.IGNORECASE)
_NOT_A_PERSON = re.compile(
    r" \S*\d|\d\S* |&|\b(the|hotel|inn|house|lodge|hostel|resort"
    r"|caf[eé]|restaurant|bar|bistro|grill|kitchen|pizza|apartment|shop|pro|ltd|inc)\b|(\S+ ){3}",
    re.IGNORECASE,
)


def _has_words(value: str) -> bool:
    return bool(_WORD.search(value)) and not (
        _NOT_PROSE.match(value) or _YES_OR_NO.fullmatch(value)
    )


_FITS: dict[str, Callable[[str], bool]] = {
    **dict.fromkeys(("text", "translation", "title", "liked", "disliked"), _has_words),
    "entity_url": lambda value: value.startswith("http"),
    "kind": lambda value: _has_words(value) and not re.search(r"\.\w", value),
    "date": looks_like_date,
    "rating": lambda value: parse_rating(value) is not None,
}


class Columns:
    """A sample of a table, and the choices made so far. An empty override leaves a role out."""

    def __init__(self, name: str, sample: dict[str, list[str]], overrides: Mapping[str, str]):
        self.name = name
        self.sample = sample
        self.chosen = {role: self._named(column) for role, column in overrides.items() if column}
        self._settled = set(overrides)

    def for_reviews(self, entity_is_given: bool) -> dict[str, str]:
        for role in ROLES:
            if role not in ("text", "title") and not (entity_is_given and role in ENTITY_ROLES):
                self._choose(role)
        self._choose_text()
        if not entity_is_given:
            self._choose_entity()
        self._choose("title")
        self._choose_bare_id(entity_is_given)
        if self._is_open("author"):
            self._take("author", self._candidates("name"))
        return {role: self.chosen[role] for role in ROLES if role in self.chosen}

    def for_entities(self) -> dict[str, str]:
        for role, plain in {"entity_id": ["id"], "entity_name": ["name", "title"]}.items():
            self._choose(role)
            for other in plain:
                self._take(role, self._candidates(other))
        self._choose("kind")
        self._choose("aliases")
        if "entity_name" not in self.chosen:
            raise WomError(
                f"{self.name} has no column of names among {_listed(list(self.sample))}. "
                "Head its columns id and name."
            )
        return self.chosen

    def _named(self, column: str) -> str:
        if column in self.sample:
            return column
        for heading in self.sample:
            if words_of(heading) == words_of(column):
                return heading
        raise WomError(f"{self.name} has no column {column}. It has {_listed(list(self.sample))}.")

    def _is_open(self, role: str) -> bool:
        return role not in self.chosen and role not in self._settled

    def _take(self, role: str, columns: Sequence[str]) -> None:
        if columns and self._is_open(role):
            self.chosen[role] = columns[0]

    def _filled(self, column: str) -> list[str]:
        return [value for value in self.sample[column] if value]

    def _share(self, column: str, test: Callable[[str], object]) -> float:
        values = self._filled(column)[:200]
        return sum(map(bool, map(test, values))) / len(values) if values else 0.0

    def _free(self) -> list[str]:
        return [column for column in self.sample if column not in self.chosen.values()]

    def _candidates(self, role: str) -> list[str]:
        """The free columns of the surest tier that has any with fitting values."""
        fits = _FITS.get(role, bool)
        named = {c: roles_of(c)[role] for c in self._free() if role in roles_of(c)}
        tiers = {c: tier for c, tier in named.items() if self._share(c, fits) >= 0.3}
        if not tiers and role in ("text", "liked", "disliked", "entity_name"):
            # A column may be empty in the sample alone.
            tiers = {c: tier for c, tier in named.items() if not self._filled(c)}
        return [column for column, tier in tiers.items() if tier == min(tiers.values())]

    def _choose(self, role: str) -> None:
        if not self._is_open(role):
            return
        columns = self._candidates(role)
        if role in ("entity_id", "entity_name"):
            if not all(
                self._names(a, b) and self._names(b, a) for a, b in combinations(columns, 2)
            ):
                raise self._ambiguous("what is reviewed", role, columns)
        elif role == "date":
            columns.sort(key=lambda column: "unix" not in words_of(column))
        self._take(role, columns)

    def _names(self, key: str, column: str) -> bool:
        """Whether each value of `key` goes with one value of `column`, nearly always."""
        pairs = {
            pair for pair in zip(self.sample[key], self.sample[column], strict=True) if all(pair)
        }
        return len(pairs) <= 1.1 * len({first for first, _ in pairs})

    def _repeats(self, column: str) -> bool:
        """Whether different reviews share its values, as they do an entity's."""
        content = [self.sample[c] for r, c in self.chosen.items() if r in headings.CONTENT_ROLES]
        rows = {row for row in zip(self.sample[column], *content, strict=True) if row[0]}
        return len({row[0] for row in rows}) <= 0.75 * len(rows)

    def _choose_text(self) -> None:
        columns = self._candidates("text")
        if not self.chosen.keys() >= {"question", "answer"}:
            self.chosen.pop("question", None)
            self.chosen.pop("answer", None)
        has_content = bool(self.chosen.keys() & headings.CONTENT_ROLES)
        if not self._is_open("text") and has_content:
            return
        if columns:
            # Less surely named prose may be the whole of a cut-off text, or a rival to it.
            rivals = [
                c for c in self._free() if roles_of(c).get("text", 2) < 2 and self._is_prose(c)
            ]
            columns = list(dict.fromkeys(columns + rivals))
        elif not has_content:
            columns = self._unnamed_prose()
        columns = self._without_copies(columns)
        if len(columns) > 1:
            raise self._ambiguous("the review text", "text", columns)
        self._take("text", columns)
        if not has_content and "text" not in self.chosen:
            raise NoTextError(
                f"{self.name} has no column of review text among {_listed(list(self.sample))}. "
                "Export the reviews with their text, or name it: wom import --column text=COLUMN"
            )

    def _is_prose(self, column: str) -> bool:
        return self._share(column, lambda v: _has_words(v) and len(v.split()) > 3) >= 0.5

    def _unnamed_prose(self) -> list[str]:
        prose = [c for c in self._free() if self._is_prose(c) and "name" not in roles_of(c)]
        untitled = [c for c in prose if headings.may_be_review(c) and "title" not in roles_of(c)]
        last_resort = [c for c in prose if words_of(c) in ("description", "summary", "notes")]
        return untitled or last_resort

    def _without_copies(self, columns: list[str]) -> list[str]:
        """Of a text and its copy, keep the whole one, unless it only adds a title in front."""
        kept = list(columns)
        for pair in combinations(columns, 2):
            short, long = sorted(pair, key=lambda c: sum(map(len, self.sample[c])))
            both = zip(self.sample[short], self.sample[long], strict=True)
            rows = [(letters(a).removesuffix(" more")[:40], letters(b)) for a, b in both if a and b]
            if rows and short in kept and long in kept:
                if sum(b.startswith(a) for a, b in rows) >= 0.8 * len(rows):
                    kept.remove(short)
                elif sum(a in b for a, b in rows) >= 0.8 * len(rows):
                    kept.remove(long)
        return kept

    def _choose_entity(self) -> None:
        key, url = self.chosen.get("entity_id"), self.chosen.get("entity_url")
        if url and "entity_url" not in self._settled:
            is_map = self._share(url, lambda value: "/maps/place/" in value) > 0.5
            if key or "entity_name" in self.chosen or not (is_map or self._repeats(url)):
                del self.chosen["entity_url"]
        if not self._is_open("entity_name"):
            return
        # Some APIs call a record's path its name.
        names = [c for c in self._candidates("name") if self._share(c, _PATH.fullmatch) < 0.5]
        plain = names + [c for c in self._candidates("title") if words_of(c) == "title"]
        if key := key or self.chosen.get("entity_url"):
            tied = [c for c in plain if self._names(key, c) and self._repeats(key)]
            self._take("entity_name", tied or [c for c in names if self._is_no_person(c)])
        elif names and self._names_things(names[0]):
            self._take("entity_name", names)
        else:
            self._choose_unnamed_entity(names)

    def _is_no_person(self, column: str) -> bool:
        return self._share(column, _NOT_A_PERSON.search) >= 0.5

    def _groups(self, column: str) -> bool:
        """Whether most of its values recur. Common first names and titles recur too, but few do."""
        counts = Counter(self._filled(column))
        singles = sum(count == 1 for count in counts.values())
        return self._repeats(column) and (counts.total() <= _FEW_ROWS or 2 * singles <= len(counts))

    def _names_things(self, column: str) -> bool:
        has_other_author = roles_of(self.chosen.get("author", "")).get("author") == 1
        is_described = has_other_author or bool(self.chosen.keys() & {"kind", "aliases"})
        is_few = len(self.sample[column]) <= _FEW_ROWS
        return (
            self._groups(column)
            or self._is_no_person(column)
            or "question" in self.chosen
            or (is_described and (is_few or self._repeats(column)))
        )

    def _choose_unnamed_entity(self, doubtful_names: list[str]) -> None:
        # A "location" beside a reviewer is where they live.
        maybe_too = ("title",) if "author" in self.chosen else ("title", "location")
        columns = [
            column
            for column in self._free()
            if (
                words_of(column) in maybe_too
                or (not roles_of(column) and headings.may_be_entity(column))
            )
            and self._share(column, lambda v: _has_words(v) and not looks_like_date(v)) > 0.8
            and len(self._filled(column)) > 0.8 * len(self.sample[column])
            and len(set(self._filled(column))) > 1
            and self._groups(column)
        ]
        if columns == list(self.sample)[:1]:
            self._take("entity_name", columns)
        elif choices := columns + ([] if "author" in self.chosen else doubtful_names):
            raise self._ambiguous("what is reviewed", "entity_name", choices)

    def _choose_bare_id(self, entity_is_given: bool) -> None:
        for column in self._candidates("id"):
            name = self.chosen.get("entity_name")
            if self._is_open("review_id") and not self._repeats(column):
                self._take("review_id", [column])
            elif not entity_is_given and self._repeats(column):
                self._take("entity_id", [column] if not name or self._names(column, name) else [])

    def _ambiguous(self, what: str, role: str, columns: Sequence[str]) -> WomError:
        other = "" if role == "text" else ", or use --name NAME if it is all about one thing"
        return WomError(
            f"It is ambiguous which column of {self.name} holds {what}. The choices: "
            f"{_listed(columns)}. Pick one with `wom import --column {role}=COLUMN`{other}."
        )


class NoTextError(WomError):
    """A table holds no reviews or FAQs."""


def _listed(columns: Sequence[str]) -> str:
    return ", ".join(column[:60] for column in columns[:30]) + (", ..." if columns[30:] else "")
