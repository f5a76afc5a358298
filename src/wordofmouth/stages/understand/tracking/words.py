"""A text as words. Where each one stands is worked out only if something asks."""

import re
from bisect import bisect_left
from functools import lru_cache
from itertools import accumulate

from wordofmouth.store.lexicon import FUNCTION_WORDS, WORD, stem

_WORD_AND_GAP = re.compile(f"({WORD.pattern})")
_SPACING = " \t\u00a0\"'“”‘’*"
_SMALL = FUNCTION_WORDS - {"i", "im", "id", "ill", "ive"}
_SENTENCE_BREAK = re.compile(r"[.!?:\n]")


class Words:
    """`gaps[i]` is what stands before word `i`; the last gap ends the text."""

    __slots__ = ("_cased", "_pieces", "_places", "gaps", "stems", "text", "written")

    def __init__(self, text: str) -> None:
        self.text = text
        self._pieces = _WORD_AND_GAP.split(text)
        self.written: list[str] = self._pieces[1::2]
        self.gaps: list[str] = self._pieces[::2]
        self.stems = list(map(stem, self.written))
        self._places: list[int] | None = None
        self._cased: bool | None = None

    def span(self, first: int, stop: int) -> tuple[int, int]:
        """Where words `first` to `stop` stand in the text."""
        offsets = self._offsets()
        return offsets[2 * first], offsets[2 * stop - 1]

    def cut(self, first: int, stop: int) -> str:
        return self.text[slice(*self.span(first, stop))]

    def within(self, start: int, end: int) -> range:
        """The words that begin in `text[start:end]`."""
        offsets = self._offsets()
        return range((bisect_left(offsets, start) + 1) // 2, (bisect_left(offsets, end) + 1) // 2)

    def _offsets(self) -> list[int]:
        if self._places is None:
            self._places = list(accumulate(map(len, self._pieces)))
        return self._places

    def before(self, index: int) -> str:
        """The previous word's stem, if only a space or a quotation mark comes between."""
        return self.stems[index - 1] if index > 0 and not self.gaps[index].strip(_SPACING) else ""

    def after(self, stop: int) -> str:
        joins = stop < len(self.stems) and not self.gaps[stop].strip(_SPACING)
        return self.stems[stop] if joins else ""

    def opens_sentence(self, index: int) -> bool:
        return index == 0 or _SENTENCE_BREAK.search(self.gaps[index]) is not None

    def earlier_in_sentence(self, index: int, reach: int = 12) -> list[str]:
        first = index
        while index - first < reach and not self.opens_sentence(first):
            first -= 1
        return self.stems[first:index]

    def is_capitalised(self, index: int) -> bool:
        """Whether the writer chose to give this word a capital."""
        word = self.written[index]
        if word.islower() or word.isdigit() or self.stems[index] in FUNCTION_WORDS:
            return False
        if self._cased is None:
            self._cased = not self.text.isupper() and not _is_title_case(self.written)
        return self._cased and (not self.opens_sentence(index) or not word[1:].islower())


def _is_title_case(written: list[str]) -> bool:
    small = [word for word in written[1:] if word.lower() in _SMALL]
    return len(small) > 1 and not any(map(str.islower, small))


# Each stage of tracking asks for the same few turns.
words_of = lru_cache(maxsize=32)(Words)
