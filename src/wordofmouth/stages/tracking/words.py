"""A text as words. Where each one stands is worked out only if something asks."""

import re
from bisect import bisect_left
from functools import cached_property
from itertools import accumulate

from wordofmouth.knowledge.lexicon import FUNCTION_WORDS, WORD, stem

_WORD_AND_GAP = re.compile(f"({WORD.pattern})")
_SENTENCE_BREAK = re.compile(r"[.!?:\n]")


class Words:
    """`gaps[i]` is what stands before word `i`; the last gap ends the text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._pieces = _WORD_AND_GAP.split(text)
        self.written: list[str] = self._pieces[1::2]
        self.gaps: list[str] = self._pieces[::2]
        self.stems = list(map(stem, self.written))

    def span(self, first: int, stop: int) -> tuple[int, int]:
        """Where words `first` to `stop` stand in the text."""
        return self._offsets[2 * first], self._offsets[2 * stop - 1]

    def cut(self, first: int, stop: int) -> str:
        return self.text[slice(*self.span(first, stop))]

    def within(self, start: int, end: int) -> range:
        """The words that begin in `text[start:end]`."""
        starts = self._offsets[:-1:2]
        return range(bisect_left(starts, start), bisect_left(starts, end))

    @cached_property
    def _offsets(self) -> list[int]:
        return list(accumulate(map(len, self._pieces)))

    def before(self, index: int) -> str:
        """The previous word's stem, if only a space or a quotation mark comes between."""
        return self.stems[index - 1] if index > 0 and self._joins(index) else ""

    def after(self, stop: int) -> str:
        return self.stems[stop] if stop < len(self.stems) and self._joins(stop) else ""

    def _joins(self, index: int) -> bool:
        return not self.gaps[index].strip(" \"'“”‘’*")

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
        return self._cased and (not self.opens_sentence(index) or not word[1:].islower())

    @cached_property
    def _cased(self) -> bool:
        """False for a text all in capitals, or With Every Word Capitalised."""
        small = [w for w, s in zip(self.written[1:], self.stems[1:], strict=True) if s in _SMALL]
        return len(small) < 1 + (not self.text.isupper()) or any(map(str.islower, small))


_SMALL = FUNCTION_WORDS - {"i", "im", "id", "ill", "ive"}
