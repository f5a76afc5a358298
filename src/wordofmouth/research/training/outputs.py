"""Running trained experts over held-out turns. What they say is remembered beside each model."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from wordofmouth.dialogue import Turn
from wordofmouth.ingest.labels import Label
from wordofmouth.research.evaluation.saved import Saved
from wordofmouth.research.experts.fuzzy import FUZZY
from wordofmouth.research.experts.runtime import load_expert
from wordofmouth.research.training.corpus import Example, Knowledge
from wordofmouth.research.training.workspace import remembered

_TURNS_A_CHUNK = 128
_BEAMS_A_PASS = 48


class Examiner:
    """As in the papers' ablations, the later stages run on the turns that truly seek knowledge."""

    def __init__(self, folders: dict[str, Path], knowledge: Knowledge) -> None:
        self._folders, self._knowledge = folders, knowledge
        self._expert = lru_cache(1)(lambda name: load_expert(folders[name]))

    def detect(self, name: str, examples: Sequence[Example]) -> list[Saved]:
        probabilities = self._remembered(
            name,
            [example.turns for example in examples],
            lambda dialogues: self._expert(name).probabilities(dialogues).tolist(),
        )
        return [Saved(Label(p > 0.5), {"detect": {True: p}}) for p in probabilities]

    def track(self, name: str, examples: Sequence[Example]) -> list[Saved]:
        fuzzy = self._knowledge.fuzzy
        scores = [fuzzy.recency(turns) if label.target else {} for turns, label, *_ in examples]
        if name != FUZZY:
            groups = [[{entity: fuzzy.names[entity] for entity in named}] for named in scores]
            scores = self._relevance(name, examples, groups)
        return [
            Saved(Label(example.label.target), {"track": own})
            for example, own in zip(examples, scores, strict=True)
        ]

    def select(
        self, name: str, examples: Sequence[Example], tracked: Sequence[Saved]
    ) -> list[Saved]:
        pools = [[self._knowledge.pools[e] for e in row.candidates("track")] for row in tracked]
        return [
            Saved(Label(example.label.target), {"select": own})
            for example, own in zip(examples, self._relevance(name, examples, pools), strict=True)
        ]

    def respond(
        self, name: str, examples: Sequence[Example], selections: Sequence[Label], beams: int
    ) -> list[Saved]:
        generator = self._expert(name)
        prompts = [
            generator.spec.prompt(example.turns, self._knowledge.named(selection.knowledge))
            for example, selection in zip(examples, selections, strict=True)
        ]
        written = self._remembered(
            name,
            [(prompt, beams) for prompt in prompts],
            lambda requests: generator.n_best([prompt for prompt, _ in requests], beams),
            max(1, _BEAMS_A_PASS // beams),
        )
        n_best_lists = [tuple(filter(None, texts)) for texts in written]
        return [
            Saved(Label(True, selection.knowledge, next(iter(texts), "")), n_best=texts)
            for selection, texts in zip(selections, n_best_lists, strict=True)
        ]

    def _relevance(
        self, name: str, examples: Sequence[Example], groups: Sequence[Sequence[dict[Any, str]]]
    ) -> list[dict[Any, float]]:
        """For each turn, the score of each candidate of each of its groups."""
        asked = [(turn, group) for turn, own in enumerate(groups) for group in own if group]

        def compute(requests: list[tuple[tuple[Turn, ...], tuple[str, ...]]]) -> list[list[float]]:
            return [self._expert(name).relevance(*request).tolist() for request in requests]

        requests = [(examples[turn].turns, tuple(group.values())) for turn, group in asked]
        scores: list[dict[Any, float]] = [{} for _ in examples]
        for (turn, group), own in zip(
            asked, self._remembered(name, requests, compute), strict=True
        ):
            scores[turn].update(zip(group, own, strict=True))
        return scores

    def _remembered(
        self,
        name: str,
        items: Sequence[Any],
        compute: Callable[[list[Any]], Sequence[Any]],
        chunk: int = _TURNS_A_CHUNK,
    ) -> list[Any]:
        path = self._folders[name].with_name("outputs.sqlite")
        return remembered(path, f"running {name}", items, compute, chunk)
