"""Fitting a run of words to one name, with gaps, typos and other spacing."""

from bisect import bisect_right
from typing import NamedTuple

from wordofmouth.store.lexicon import COINED, ENGLISH, UNCOMMON, rarity
from wordofmouth.store.names import Name

_MAX_SKIPPED = 2


class Fit(NamedTuple):
    """`at` is an offset in the name's joined words, and `covered` a bit set of the words.

    `weight` adds up the rarity of the phrase's words. An `open` fit needs another word.
    """

    name: Name
    first: int
    at: int
    covered: int = 0
    weight: float = 0.0
    typos: int = 0
    open: bool = False

    def through(self, index: int, stop: int, weight: float, typos: int = 0) -> "Fit":
        name, covered = self.name, self.covered | (1 << stop) - (1 << index)
        dangling = not rarity(name.words[stop - 1]) and stop < len(name.words)
        sums = self.weight + weight, self.typos + typos
        return Fit(name, self.first, name.starts[stop], covered, *sums, dangling)

    def extended(self, word: str) -> "Fit | None":
        name, end = self.name, self.at + len(word)
        if (index := bisect_right(name.starts, self.at) - 1) == len(name.words):
            return None
        continues = name.joined.startswith(word, self.at)
        if continues and end in name.starts:
            own = name.words[index : name.starts.index(end)]
            return self.through(index, index + len(own), min(rarity(word), sum(map(rarity, own))))
        for ahead in range(index, len(name.words) if self.covered else index + 1):
            skipped = (name.core % (1 << ahead) >> index).bit_count()
            if self.at != name.starts[index] or skipped > _MAX_SKIPPED:
                break
            if word == name.words[ahead] and (ahead == index or name.content >> ahead & 1):
                return self.through(ahead, ahead + 1, rarity(word))
            for meant in (name.words[ahead : ahead + 1], name.words[ahead : ahead + 2]):
                if _is_misspelt(word, "".join(meant)):
                    return self.through(ahead, ahead + len(meant), sum(map(rarity, meant)), 1)
        if continues and (len(word) >= 3 or self.covered):
            return self.through(index, index + 1, rarity(word))._replace(at=end, open=True)
        is_link = word in ENGLISH.words["link"] and self.covered and not self.open
        return self._replace(open=True) if is_link else None


def fit_phrase(name: Name, phrase: tuple[str, ...]) -> list[Fit]:
    """A fit for each word of the name at which the phrase can begin."""
    firsts = [at for at, word in enumerate(name.words) if word[0] == phrase[0][0]]
    fits = [Fit(name, at, name.starts[at]) for at in firsts if name.opens_at(at)]
    for word in phrase:
        fits = [longer for fit in fits if (longer := fit.extended(word))]
    return fits


def may_be_misspelt(word: str) -> bool:
    """An everyday word is never taken for a typo, and neither is another model number."""
    least = COINED if len(word) < 6 else UNCOMMON
    return len(word) >= 4 and word.isalpha() and rarity(word) >= least


def _is_misspelt(word: str, meant: str) -> bool:
    if word[0] != meant[0] or len(meant) < 4 or not meant.isalpha() or not may_be_misspelt(word):
        return False
    from rapidfuzz.distance import OSA

    allowed = 2 if min(len(word), len(meant)) >= 8 or sorted(word) == sorted(meant) else 1
    return OSA.distance(word, meant, score_cutoff=allowed) <= allowed
