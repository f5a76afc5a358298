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
    """The `[words]` of a language's fluent.toml, as stems, its `[spellings]` and `[clauses]`."""

    plain: frozenset[str]
    first_person: frozenset[str]
    negations: frozenset[str]
    hedges: frozenset[str]
    conditions: frozenset[str]
    turns: frozenset[str]
    joiners: frozenset[str]
    fillers: frozenset[str]
    spellings: tuple[tuple[str, str], ...]
    broken: tuple[str, ...]
    links: frozenset[str] = frozenset()
    copulas: frozenset[str] = frozenset()
    subjects: frozenset[str] = frozenset()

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
        if any(re.search(pattern, clause, re.IGNORECASE) for pattern in self.broken):
            return "is not a whole statement"
        return self._seam_fault(written, tokens, start, end)

    def _seam_fault(
        self, written: list[str], tokens: list[str], start: int, end: int
    ) -> str | None:
        """The clause begins and ends where a statement does, and makes no two of one."""
        taken = tokens[start:end]
        if _count(written, self.joiners) > _count(taken, self.joiners | _STOPS):
            return "joins words that its sentence keeps apart"
        if _count(written, self.copulas) > max(1, _count(tokens, self.copulas)):
            return "makes a statement of a phrase"
        before = next((t for t in reversed(tokens[:start]) if not self._is_slight(t)), ".")
        if written[0] in self.subjects and self._runs_on(before):
            return "loses its subject"
        # With no stop, as in many reviews, nothing shows where one statement ends.
        after = next((t for t in tokens[end:] if self.is_content(t) or self._is_seam(t)), ".")
        if self.links and tokens[-1] in _STOPS and self._runs_on(after):
            return "stops in the middle of a statement"
        return None

    def _is_slight(self, token: str) -> bool:
        is_little = token in self.plain or token in self.fillers
        return is_little and not (token in self.subjects or self._is_seam(token))

    def _is_seam(self, token: str) -> bool:
        return any(token in own for own in (_STOPS, self.links, self.turns, self.joiners))

    def _runs_on(self, token: str) -> bool:
        return self.is_content(token) and not (self._is_seam(token) or token in self.fillers)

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
    spellings, clauses = tables.get("spellings", {}), tables.get("clauses", {})
    broken = tuple(clauses.get("broken", ()))
    return Grammar(**words, spellings=tuple(spellings.items()), broken=broken)


def _count(tokens: list[str], words: frozenset[str]) -> int:
    return sum(token in words for token in tokens)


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
