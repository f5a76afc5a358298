"""Whether a clause keeps to the words of the sentence that it retells."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from wordofmouth.languages.vocabulary import table
from wordofmouth.stages.read.words import stem

_TOKEN = re.compile(r"\d+(?:[.,:]\d+)*|[^\W\d_]+|[$£€%,;:.!?()]")
_STOPS = frozenset(",;:.!?()")
_REACH = 3  # How many content words a negation or a hedge governs.


@dataclass(frozen=True)
class Grammar:
    """The `[words]` of a language's fluent.toml, as stems, and its `[spellings]`."""

    plain: frozenset[str]
    first_person: frozenset[str]
    negations: frozenset[str]
    hedges: frozenset[str]
    conditions: frozenset[str]
    turns: frozenset[str]
    joiners: frozenset[str]
    fillers: frozenset[str]
    spellings: tuple[tuple[str, str], ...]

    def tokens(self, text: str) -> list[str]:
        text = text.lower()
        for pattern, spelling in self.spellings:
            text = re.sub(pattern, spelling, text)
        return list(map(_stem, _TOKEN.findall(text)))

    def is_content(self, token: str) -> bool:
        return not (token in self.plain or token in self.first_person or token in _STOPS)

    def content(self, text: str) -> list[str]:
        return list(filter(self.is_content, self.tokens(text)))

    def negates(self, text: str) -> bool:
        return not self.negations.isdisjoint(self.tokens(text))

    def adds_words(self, clause: str, sentence: str) -> bool:
        return bool(Counter(self.content(clause)) - Counter(self.tokens(sentence)))

    def fault(self, clause: str, sentence: str) -> str | None:
        """Why the clause cannot stand for the sentence, as a phrase that follows "it"."""
        written, tokens = self.tokens(clause), self.tokens(sentence)
        said = list(filter(self.is_content, written))
        if self.first_person.intersection(written):
            return "speaks in the first person"
        if not said or self.adds_words(clause, sentence):
            return "has words that are not in its sentence"
        start, end = _narrowest(tokens, Counter(said))
        taken = list(filter(self.is_content, tokens[start:end]))
        guards = self.negations | self.hedges | self.conditions
        binding = {*self._before(tokens[:start]), *taken} & guards
        binding |= {*tokens[end : end + 2]} & self.conditions
        if binding - set(said) or self._negated(said, 1) - self._negated(taken, _REACH):
            return "drops or moves a negation, a hedge or a condition"
        if set(taken) - set(said) - self.fillers:
            return "joins words that its sentence keeps apart"
        breaks = self.joiners | _STOPS
        if sum(t in breaks for t in tokens[start:end]) > sum(t in breaks for t in written):
            return "joins words that its sentence keeps apart"
        if self.joiners & {*written[-2:-1]} and {*tokens[end : end + 1]} - breaks - self.turns:
            return "stops in the middle of a statement"
        return None

    def _before(self, tokens: list[str]) -> Iterator[str]:
        """The last few content words, back to a stop or a turn."""
        left = _REACH
        for token in reversed(tokens):
            if not left or token in _STOPS or token in self.turns:
                return
            if self.is_content(token):
                left -= 1
                yield token

    def _negated(self, words: list[str], reach: int) -> set[str]:
        places = (at + 1 for at, word in enumerate(words) if word in self.negations)
        return {word for at in places for word in words[at : at + reach]}


@cache
def grammar(language: str) -> Grammar:
    tables = table(language, "fluent")
    words = {key: frozenset(map(_stem, own.split())) for key, own in tables["words"].items()}
    return Grammar(**words, spellings=tuple(tables.get("spellings", {}).items()))


def _stem(token: str) -> str:
    """Short words stay whole, so that "note" is not "not"."""
    return stem(token) if len(token) > 4 else token.removesuffix("s") if len(token) > 3 else token


def _narrowest(tokens: list[str], wanted: Counter[str]) -> tuple[int, int]:
    """The shortest stretch of `tokens` that has all that is `wanted`."""
    best, start, missing = (0, len(tokens)), 0, wanted.copy()
    for end, token in enumerate(tokens, 1):
        missing[token] -= 1
        while missing[tokens[start]] < 0 and start < end - 1:
            missing[tokens[start]] += 1
            start += 1
        if end - start < best[1] - best[0] and not +missing:
            best = start, end
    return best
