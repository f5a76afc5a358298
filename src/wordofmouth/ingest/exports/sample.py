"""A table's first rows, and what their values say of each column."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from wordofmouth.ingest.exports.values import is_missing
from wordofmouth.languages.vocabulary import any_of, words
from wordofmouth.store.documents import UNSPACED
from wordofmouth.store.lexicon import COINED, rarity, stem

FEW_ROWS = 20

_WORD = re.compile(r"[^\W\d_]{2,}|[^\W\d_\x00-\u08ff]")
_UNSPACED, _UNSPACED_PROSE = re.compile(f"[{UNSPACED}]"), 12
_NOT_WORDS = re.compile(r"https?://\S+$|\{|\[\s*[\"'{\]]|\S+@\S+$")
_YES_OR_NO = re.compile(r"true|false|yes|no|none|null|nan", re.IGNORECASE)
_PERSON = re.compile(any_of("names.people"), re.IGNORECASE)
_INITIAL_OR_HANDLE = re.compile(r"[^\W\d]+ [A-Z]\.|[A-Z]\. ?[^\W\d]+|[a-z_.]+\d+|\S+@\S+")


@dataclass(frozen=True)
class Sample:
    """`values` has each column's cells in `rows` rows. With `is_whole`, the table has no more."""

    values: dict[str, list[str]]
    rows: int
    is_whole: bool

    def filled(self, column: str) -> list[str]:
        return [value for value in self.values[column] if not is_missing(value)]

    def distinct(self, column: str) -> set[str]:
        return set(self.filled(column))

    def share(self, column: str, test: Callable[[str], object]) -> float:
        values = self.filled(column)[:200]
        return sum(map(bool, map(test, values))) / len(values) if values else 0.0

    def determines(self, key: str, column: str) -> bool:
        """Whether each value of `key` goes with one value of `column`, nearly always."""
        pairs = self.pairs(key, column)
        return len(pairs) <= 1.1 * len({first for first, _ in pairs})

    def pairs(self, first: str, second: str) -> Counter[tuple[str, str]]:
        return Counter(filter(all, zip(self.values[first], self.values[second], strict=True)))

    def repeats(self, column: str, content: Sequence[str]) -> bool:
        """Whether rows with different `content` share its values, as they do an entity's."""
        cells = zip(*(self.values[name] for name in (column, *content)), strict=True)
        rows = {row for row in cells if row[0]}
        return len({row[0] for row in rows}) <= 0.75 * len(rows)

    def is_prose(self, column: str) -> bool:
        return self.share(column, is_prose) >= 0.5

    def holds_people(self, column: str) -> bool:
        names = list(dict.fromkeys(self.filled(column)))[:200]
        return 0 < 0.4 * len(names) <= sum(map(is_person, names)) > sum(map(is_thing, names))

    def holds_things(self, column: str) -> bool:
        return self.share(column, is_thing) >= 0.5


def has_words(value: str) -> bool:
    return bool(_WORD.search(value)) and not (
        _NOT_WORDS.match(value) or _YES_OR_NO.fullmatch(value)
    )


def is_prose(value: str) -> bool:
    """Unlike a name or a street address, it has several words that are not capitalised."""
    if len(_UNSPACED.findall(value[:300])) >= _UNSPACED_PROSE:
        return has_words(value)
    found = _WORD.findall(value[:300])
    plain = sum(not word.istitle() for word in found)
    return has_words(value) and len(value.split()) > 3 and plain >= max(2, 0.4 * len(found))


def is_verdict(value: str) -> bool:
    """Such as "positive" or "Not Recommended"."""
    return words("names.verdicts").issuperset(_WORD.findall(value[:100].lower()))


def is_person(name: str) -> bool:
    first, *rest = name.lower().split()
    if _PERSON.fullmatch(name) or _INITIAL_OR_HANDLE.fullmatch(name):
        return True
    return first in words("people.given_names") and len(rest) < 3 and not _has_things_words(name)


def may_be_person(name: str) -> bool:
    """Two capitalised words that are not English, which may as well be a restaurant."""
    parts = name.split()
    is_shaped = len(parts) == 2 and all(part[0].isupper() for part in parts)
    return (
        is_shaped
        and rarity(stem(parts[0].lower())) == COINED
        and not is_thing(name)
        and (rarity(stem(parts[1].lower())) == COINED)
    )


def has_common_word(name: str) -> bool:
    """As "Acorn" and "Blue Door" have, and few reviewers' names begin with."""
    first = name.split()[0]
    return first[0].isupper() and not is_person(name) and rarity(stem(first.lower())) < COINED


def is_thing(name: str) -> bool:
    return not is_person(name) and (_has_things_words(name) or len(name.split()) > 3)


def _has_things_words(name: str) -> bool:
    return bool(re.search(r" \S*\d|\d\S* |&|\w['’]s\b", name)) or not words(
        "names.things"
    ).isdisjoint(_WORD.findall(name.lower()))
