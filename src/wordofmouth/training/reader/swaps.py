"""New questions from old: one about other words, for a teacher to answer."""

import random
import re
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate

_WORD = re.compile(r"\b[a-z]{4,}\b")


class Swaps:
    """Puts another word in place of a question's rarest, by its count in `sentences`."""

    def __init__(self, sentences: Iterable[str]) -> None:
        self._counts = Counter(word for text in sentences for word in _WORD.findall(text))
        self._words = list(self._counts)
        self._odds = list(accumulate(count**0.5 for count in self._counts.values()))

    def anywhere(self, question: str, rng: random.Random) -> str:
        return self._with(question, rng.choices(self._words, cum_weights=self._odds)[0])

    def within(self, question: str, sentences: Iterable[str], rng: random.Random) -> str:
        """With a word of these sentences, and seldom a common one."""
        words = _WORD.findall(" ".join(sentences))
        odds = [(self._counts[word] + 20) ** -0.5 for word in words]
        return self._with(question, rng.choices(words, odds)[0]) if words else question

    def _with(self, question: str, word: str) -> str:
        rarest = min(_WORD.findall(question), key=self._counts.__getitem__, default=None)
        return question.replace(rarest, word, 1) if rarest else question
