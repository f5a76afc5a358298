"""The track's baseline tracker, which Ke et al. use: fuzzy n-grams against every name."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from rapidfuzz.fuzz import ratio
from rapidfuzz.process import cdist

from wordofmouth.dialogue import Turn

FUZZY = "fuzzy"
_MIN_RATIO = 92
_MIN_SHORT_NAME = 6
_MAX_NAME_WORDS = 12
_KIND_OF_PLACE = re.compile(r" (hotel|restaurant|guest ?house|bed and breakfast|b and b)$")


class FuzzyNames:
    """Finds entities, given as ids with their names, in dialogues."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self.names = names
        forms = [(entity, form) for entity, name in names.items() for form in short_forms(name)]
        self._entities = [entity for entity, _ in forms]
        self._spellings = [form.replace(" ", "") for _, form in forms]
        longest = max((len(form.split()) for _, form in forms), default=0)
        self._longest = min(longest + 1, _MAX_NAME_WORDS)
        self.named_in = lru_cache(2**16)(self._named_in)

    def recency(self, turns: Sequence[Turn]) -> dict[str, float]:
        """1 for the entities of the last turn that names any, then 1/2, 1/3... for earlier ones."""
        scores: dict[str, float] = {}
        naming_turns = filter(None, (self.named_in(turn.text) for turn in reversed(turns)))
        for age, entities in enumerate(naming_turns, 1):
            for entity in entities:
                scores.setdefault(entity, 1 / age)
        return scores

    def _named_in(self, text: str) -> tuple[str, ...]:
        words = _normalise(text).split()
        spans = [
            (start, end)
            for start in range(len(words))
            for end in range(start + 1, min(start + self._longest, len(words)) + 1)
        ]
        grams = ["".join(words[start:end]) for start, end in spans]
        close = cdist(grams, self._spellings, scorer=ratio, score_cutoff=_MIN_RATIO, dtype="uint8")
        found = [
            (spans[i], self._entities[j])
            for i, j in zip(*close.nonzero(), strict=True)
            if grams[i][0] == self._spellings[j][0]  # Or "restaurant" would name "J Restaurant".
        ]
        # "Nandos" inside "Nandos City Centre" is no mention of its own.
        outermost = (
            entity
            for (start, end), entity in found
            if not any(
                other != entity and first <= start and end <= last and last - first > end - start
                for (first, last), other in found
            )
        )
        return tuple(dict.fromkeys(outermost))


def _normalise(text: str) -> str:
    text = re.sub("['’]", "", text.casefold()).replace("&", " and ")
    return " ".join(re.findall(r"\w+", text))


def short_forms(name: str) -> list[str]:
    """The name, then the name without "the", a part after a comma, or its kind of place."""
    whole = _normalise(name)
    bare = _normalise(re.split(",| - ", name)[0]).removeprefix("the ")
    short = [form for form in (bare, _KIND_OF_PLACE.sub("", bare)) if len(form) >= _MIN_SHORT_NAME]
    return list(dict.fromkeys(filter(None, [whole, *short])))
