"""A bundle's experts, loaded when first asked and shared between its stages."""

import threading
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from wordofmouth.dialogue import Turn
from wordofmouth.errors import needs_extra
from wordofmouth.files import read_json

if TYPE_CHECKING:
    from wordofmouth.research.experts.precedents import Vote

EXPERTS_FOLDER, PRECEDENTS = "experts", "precedents.json"
_REMEMBERED_SCORES = 1024


class Panel:
    """Each dialogue runs alone, so that no result depends on a batch. Threads take turns."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._expert, self._sampler = cache(self._load), cache(self._load_sampler)
        # The post-generation ensemble asks again for what the selection has just computed.
        self.relevance = lru_cache(_REMEMBERED_SCORES)(self._relevance)

    def probability(self, name: str, turns: Sequence[Turn]) -> float:
        with self._lock:
            return float(self._expert(name).probabilities([turns])[0])

    def n_best(
        self, name: str, turns: Sequence[Turn], knowledge: Sequence[tuple[str, str]], beams: int
    ) -> list[str]:
        with self._lock:
            generator = self._expert(name)
            return generator.n_best([generator.spec.prompt(turns, knowledge)], beams)[0]

    def samples(
        self, name: str, turns: Sequence[Turn], knowledge: Sequence[tuple[str, str]], count: int
    ) -> list[str]:
        with self._lock:
            sampler = self._sampler(name)
            return sampler.samples(sampler.spec.prompt(turns, knowledge), count)

    def precedents(
        self, turns: Sequence[Turn], knowledge: Sequence[tuple[str, str]], count: int
    ) -> list["Vote"]:
        with self._lock:
            return self._precedents.likest(turns[-1].text, knowledge, count)

    @cached_property
    def _precedents(self) -> Any:
        with needs_extra("train"):
            from wordofmouth.research.experts.precedents import Precedents

        return Precedents(read_json(self._folder / EXPERTS_FOLDER / PRECEDENTS))

    def _load_sampler(self, name: str) -> Any:
        from wordofmouth.research.experts.sampling import Sampler

        return Sampler(self._folder / EXPERTS_FOLDER / name)

    def _relevance(
        self, name: str, turns: tuple[Turn, ...], candidates: tuple[str, ...]
    ) -> NDArray[np.float32]:
        with self._lock:
            return self._expert(name).relevance(turns, candidates)

    def _load(self, name: str) -> Any:
        from wordofmouth.research.experts.runtime import load_expert

        return load_expert(self._folder / EXPERTS_FOLDER / name)
