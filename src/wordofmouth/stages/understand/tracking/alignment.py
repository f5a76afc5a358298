"""Fitting a run of words to one name, with gaps, typos and other spacing."""

from bisect import bisect_right
from dataclasses import dataclass

from wordofmouth.store.lexicon import COINED, FUNCTION_WORDS, UNCOMMON, rarity, word_set
from wordofmouth.store.names import Name

_MAX_SKIPPED = 2
_LINKS = word_set("at in of on")  # "Pizza Hut in Fen Ditton"


@dataclass(frozen=True, slots=True)
class Fit:
    """How far a phrase has come through a name.

    `at` is an offset in the name's joined words and `covered` a bit set of them. `weight` adds
    up the rarity of the phrase's words. An `open` fit needs another word to be a mention.
    """

    name: Name
    first: int
    at: int
    covered: int = 0
    weight: float = 0.0
    typos: int = 0
    open: bool = False

    @property
    def whole(self) -> bool:
        return self.covered & self.name.content == self.name.content

    @property
    def has_core(self) -> bool:
        return self.covered & self.name.core == self.name.core

    @property
    def next_word(self) -> str:
        return "".join(self.name.words[self.covered.bit_length() :][:1])


def fit_phrase(name: Name, phrase: tuple[str, ...]) -> list[Fit]:
    """A fit for each word of the name at which the phrase can begin."""
    fits = [
        Fit(name, index, name.starts[index])
        for index, word in enumerate(name.words)
        if word[0] == phrase[0][0] and name.opens_at(index)
    ]
    for word in phrase:
        fits = [longer for fit in fits if (longer := extend(fit, word))]
    return fits


def extend(fit: Fit, word: str) -> Fit | None:
    name = fit.name
    index = bisect_right(name.starts, fit.at) - 1
    if index == len(name.words):
        return None
    end = fit.at + len(word)
    continues = name.joined.startswith(word, fit.at)
    if continues and end in name.starts:
        stop = name.starts.index(end)
        return _advanced(
            fit, index, stop, min(rarity(word), sum(map(rarity, name.words[index:stop])))
        )
    if fit.at == name.starts[index]:
        for ahead in _reachable(name, index) if fit.covered else [index]:
            if word == name.words[ahead]:
                return _advanced(fit, ahead, ahead + 1, rarity(word))
            for stop in (ahead + 1, ahead + 2):
                if _is_misspelt(word, meant := name.words[ahead:stop]):
                    return _advanced(fit, ahead, ahead + len(meant), sum(map(rarity, meant)), 1)
    if continues and (len(word) >= 3 or fit.covered):
        weight = fit.weight + rarity(word)
        return Fit(name, fit.first, end, fit.covered | 1 << index, weight, fit.typos, open=True)
    if word in _LINKS and fit.covered and not fit.open:
        return Fit(name, fit.first, fit.at, fit.covered, fit.weight, fit.typos, open=True)
    return None


def _advanced(fit: Fit, index: int, stop: int, weight: float, typos: int = 0) -> Fit:
    name = fit.name
    covered = fit.covered | (1 << stop) - (1 << index)
    dangling = name.words[stop - 1] in FUNCTION_WORDS and stop < len(name.words)
    return Fit(
        name,
        fit.first,
        name.starts[stop],
        covered,
        fit.weight + weight,
        fit.typos + typos,
        dangling,
    )


def _reachable(name: Name, index: int) -> list[int]:
    """The next word, and those that can follow once a few are left out."""
    reachable, skipped = [index], 0
    for ahead in range(index + 1, len(name.words)):
        skipped += name.core >> (ahead - 1) & 1
        if skipped > _MAX_SKIPPED:
            break
        if name.content >> ahead & 1:
            reachable.append(ahead)
    return reachable


def may_be_misspelt(word: str) -> bool:
    return (
        len(word) >= 4
        and word.isalpha()
        and rarity(word) >= (COINED if len(word) < 6 else UNCOMMON)
    )


def _is_misspelt(word: str, meant: tuple[str, ...]) -> bool:
    """An everyday word is never taken for a typo, and neither is another model number."""
    if word[0] != meant[0][0] or not may_be_misspelt(word):
        return False
    target = "".join(meant)
    if len(target) < 4 or abs(len(target) - len(word)) > 2 or not target.isalpha():
        return False
    from rapidfuzz.distance import OSA

    allowed = 2 if min(len(word), len(target)) >= 8 or sorted(word) == sorted(target) else 1
    return OSA.distance(word, target, score_cutoff=allowed) <= allowed
