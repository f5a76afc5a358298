"""Words that point at entities without naming them: "the second one", "both", "the hotel"."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from wordofmouth.stages.understand.tracking.kinds import FAMILY_WORDS
from wordofmouth.stages.understand.tracking.words import Words
from wordofmouth.store.lexicon import FUNCTION_WORDS, TYPE_WORDS, stem_set, word_set

Sort = Literal["position", "other", "others", "previous", "pair", "all", "description"]

_ORDINALS = {
    word: place
    for words in (
        "first second third fourth fifth sixth seventh eighth ninth tenth",
        "1st 2nd 3rd 4th 5th 6th 7th 8th 9th 10th",
    )
    for place, word in enumerate(words.split())
} | {"former": 0, "top": 0, "latter": -1, "last": -1, "final": -1, "bottom": -1}
MIDDLE = -100
_ORDINALS["middle"] = MIDDLE
_NEED_A_HEAD = word_set("top final bottom middle")
_COUNTERS = stem_set("number option choice no")

# "One" is "1" as a stem.
_HEADS = stem_set("""
    one ones place option choice spot model product item listing property suggestion recommendation
    version location venue business brand result
""")
_NOUNS = _HEADS | FAMILY_WORDS | TYPE_WORDS
_VERBS = stem_set("""
    allow any better come compare feel get good have instead like look offer provide seem serve
    sound take work worth last though again well
""")
_ADJECTIVES = stem_set("""
    big busy cheap clean comfortable expensive fast friendly heavy loud nice noisy quiet reliable
""")
_COPULAS = word_set("is are was were")
_PREVIOUS = stem_set("previous earlier original")
_QUALIFIERS = stem_set("at by from in near on that which with")
_TOGETHER = word_set("both either neither")
_BEFORE_BOTH = word_set("about are at can compare do does for in is of them they will would")
_TRIGGERS = frozenset({*_ORDINALS, *_PREVIOUS, *_TOGETHER, *map(str, range(1, 21))}) | word_set(
    "all each other"
)
_DETERMINERS = word_set("my our that the this")
_OPENERS = _TRIGGERS | _DETERMINERS
# "The room" is a topic, even where a listing is called one.
_PARTS = stem_set("bar group guest gym net room shop spa store")
_IDLE = _HEADS | _PARTS | FUNCTION_WORDS
POINTING_WORDS = _TRIGGERS | _HEADS | _COUNTERS
_NUMBER_ALONE = re.compile(r"\W*(?:(?:and|what about|how about)\s+)?#?\d\d?\W*", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Pointer:
    """Words `first` to `stop`. `places` count from 0, and `description` holds stems.

    A description `is_generic` if its noun says nothing, as in "the red one".
    """

    sort: Sort
    first: int
    stop: int
    places: tuple[int, ...] = ()
    description: tuple[str, ...] = ()
    is_generic: bool = False


def find_pointers(words: Words, kinds: frozenset[str], taken: Collection[int]) -> list[Pointer]:
    """`kinds` are the nouns for the store's kinds, and `taken` the words that are in names."""
    stems = words.stems
    if _TRIGGERS.isdisjoint(stems) and _NOUNS.isdisjoint(stems) and kinds.isdisjoint(stems):
        return []
    reader, pointers, free = _Reader(words, kinds), [], 0
    for at in [at for at, word in enumerate(stems) if word in _OPENERS]:
        pointer = reader.pointer(at) if at >= free else None
        if pointer and not any(index in taken for index in range(pointer.first, pointer.stop)):
            free = pointer.stop
            pointers.append(pointer)
    return pointers


@dataclass(frozen=True, slots=True)
class _Reader:
    words: Words
    kinds: frozenset[str]

    def pointer(self, at: int) -> Pointer | None:
        word = self.words.stems[at]
        if word in ("my", "our"):
            pointer = self._description(at)
            return pointer if pointer and pointer.stop == at + 2 else None
        if word in _DETERMINERS:
            return self._ordered(at + 1, at) or self._pair(at) or self._description(at)
        if word in _TOGETHER or word in ("all", "each"):
            return self._together(at)
        if word.isdigit():
            return self._numbered(at)
        leads = self.words.before(at) in ("", "about", "and", "does", "is", "or", "your")
        return self._ordered(at, at) if leads and word in _ORDINALS else None

    def _is_noun(self, word: str) -> bool:
        return word in _NOUNS or word in self.kinds

    def _stands_alone(self, first: int, stop: int) -> bool:
        """True of "the second" in "is the second quiet?", but not in "the second floor"."""
        words = self.words
        after = words.after(stop)
        if not after or after in FUNCTION_WORDS or after in _VERBS:
            return True
        rest = words.after(stop + 1)
        asks = words.before(first) in _COPULAS and words.before(first - 1) not in ("how", "what")
        return asks and (
            not rest or after in _ADJECTIVES or rest in FUNCTION_WORDS or rest in _VERBS - {"good"}
        )

    def _ordered(self, at: int, first: int) -> Pointer | None:
        words = self.words
        word = words.after(at) if at > first else words.stems[at]
        if word not in _ORDINALS and word not in _PREVIOUS and word != "other":
            return None
        stop, count = at + 1, 1
        if word == "second" and (rest := words.stems[stop : stop + 2]) and "last" in rest:
            stop += rest.index("last") + 1
            return Pointer("position", first, stop + self._is_noun(words.after(stop)), (-2,))
        if words.after(stop) in ("2", "3", "4"):
            stop, count = stop + 1, int(words.stems[stop])
        head = words.after(stop)
        if head == "guest" and words.after(stop + 1) == "house":
            stop, head = stop + 1, "guesthouse"
        if self._is_noun(head) and not (head == "place" and words.before(first) == "in"):
            if word == "other" and head in ("room", "guest", "suite"):
                return None
            stop += 1
        elif word in _NEED_A_HEAD or word in _PREVIOUS or not self._stands_alone(first, stop):
            return None
        elif at == first and words.before(at) == "" and len(words.stems) > 2:
            return None  # "First, is it quiet?"
        description = (head,) if self._is_noun(head) and head not in _HEADS else ()
        if word == "other":
            plural = count > 1 or words.written[stop - 1].lower() in (f"{head}s", "others", "ones")
            return Pointer("others" if plural else "other", first, stop, (), description)
        if word in _PREVIOUS:
            return Pointer("previous", first, stop, (), description)
        place = _ORDINALS[word]
        places = range(-count, 0) if place == -1 else range(place * count, (place + 1) * count)
        return Pointer("position", first, stop, tuple(places), description)

    def _numbered(self, at: int) -> Pointer | None:
        words = self.words
        if len(words.stems[at]) > 2 or not (place := int(words.stems[at])):
            return None
        counted = words.before(at) in _COUNTERS - {"no"}
        neighbours = words.stems[max(at - 2, 0) : at + 3]
        paired = (
            words.stems[0] in ("are", "compare", "do")
            and at in (1, 3)
            and sum(map(str.isdigit, neighbours)) == 2
            and "and" in neighbours
        )
        subject = at == 1 and words.stems[0] in ("is", "does") and self._stands_alone(at, at + 1)
        bare = (paired or subject) and words.written[at].isdigit()
        if counted or bare or words.gaps[at].endswith("#") or _NUMBER_ALONE.fullmatch(words.text):
            return Pointer("position", at - counted, at + 1, (place - 1,))
        return None

    def _pair(self, at: int) -> Pointer | None:
        count = self.words.after(at + 1)
        if len(count) != 1 or count not in "23456789":
            return None
        headed = self._is_noun(self.words.after(at + 2))
        if headed or self.words.after(at + 2) in FUNCTION_WORDS or not self.words.after(at + 2):
            return Pointer("pair" if count == "2" else "all", at, at + 2 + headed)
        return None

    def _together(self, at: int) -> Pointer | None:
        words = self.words
        word, after = words.stems[at], words.after(at + 1)
        sort: Sort = "pair" if word in _TOGETHER else "all"
        if after == "of" and words.after(at + 2) in ("them", "these", "those"):
            return Pointer(sort, at, at + 3)
        if after in ("2", "3", "4", "5") or (
            self._is_noun(after) and after not in TYPE_WORDS - FAMILY_WORDS
        ):
            return Pointer(sort, at, at + 2)
        if sort == "all":
            return Pointer(sort, at, at + 1) if words.before(at) == "they" else None
        # "Is it both clean and quiet?" points at nothing, unlike "are both clean and quiet?".
        before = words.before(at)
        is_subject = before in _BEFORE_BOTH and (
            words.opens_sentence(at - 1) or before[:3] == "the"
        )
        ends = not after and (before in _BEFORE_BOTH or len(words.stems) == 1)
        if is_subject or ends or after in _VERBS or after in _COPULAS:
            return Pointer(sort, at, at + 1)
        return None

    def _description(self, at: int) -> Pointer | None:
        """ "The cheap one", "the one in the north" or "the guesthouse"."""
        words = self.words
        stop = at + 1
        while stop - at <= 4 and (word := words.after(stop) or self._hyphenated(stop)):
            stop += 1
            if word in FUNCTION_WORDS:
                return None
            if self._is_noun(word) and (word, words.after(stop)) != ("guest", "house"):
                break
        else:
            return None
        generic = words.stems[stop - 1] in _HEADS
        if generic and words.after(stop) in _QUALIFIERS:
            stop = self._qualifier_end(stop)
        text = " ".join(words.stems[at + 1 : stop]).replace("guest house", "guesthouse")
        description = tuple(
            w for w in text.split() if w not in _IDLE or (w in _PARTS and w in self.kinds)
        )
        if description and "which" in words.earlier_in_sentence(at):
            return None  # "Which is the best place?" asks, and does not tell.
        return Pointer("description", at, stop, (), description, generic) if description else None

    def _hyphenated(self, at: int) -> str:
        return (
            self.words.stems[at]
            if self.words.gaps[at] == "-" and at < len(self.words.stems)
            else ""
        )

    def _qualifier_end(self, at: int) -> int:
        """The end of "in the north". A question's own predicate is left out of it."""
        words, stop, content = self.words, at + 1, 0
        while content < 3 and (word := words.after(stop)) and word not in _VERBS:
            if content and word in FUNCTION_WORDS:
                break
            content += word not in FUNCTION_WORDS
            stop += 1
        has_predicate = words.earlier_in_sentence(at)[:1] in (["is"], ["are"]) and content > 1
        return stop - (has_predicate and not words.after(stop))
