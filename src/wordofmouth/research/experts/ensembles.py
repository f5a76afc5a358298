"""Detection, tracking and selection by several experts and a rule."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from wordofmouth.answer import Intent
from wordofmouth.dialogue import Turn
from wordofmouth.models.vectors import NAME_MASK
from wordofmouth.research.ensemble.rules import Rule
from wordofmouth.research.experts.fuzzy import FUZZY, FuzzyNames
from wordofmouth.research.experts.panel import Panel
from wordofmouth.stages.protocols import Focus, Query, Selection
from wordofmouth.store.pool import Entity
from wordofmouth.store.store import Store

_OFFERED = 5


@dataclass(frozen=True)
class Ensemble:
    panel: Panel
    experts: Sequence[str]
    rule: Rule


class EnsembleDetector(Ensemble):
    def detect(self, turns: tuple[Turn, ...], position: int) -> Intent:
        scores = np.array([[self.panel.probability(name, turns)] for name in self.experts])
        return "opinion" if self.rule.choose(scores)[0] else "other"


class EnsembleTracker(Ensemble):
    """Chooses among the entities that fuzzy matching finds. That scans every name of the store."""

    def track(
        self, turns: tuple[Turn, ...], entity: Entity | None, store: Store, position: int
    ) -> Focus:
        fuzzy = _names_in(store, store.generation)
        if entity and not fuzzy.named_in(turns[-1].text):
            return Focus((entity,))
        recency = fuzzy.recency(turns)
        chosen = self._choose(turns, recency, fuzzy) if recency else []
        if chosen:
            return Focus(tuple(filter(None, map(store.entity, chosen))))
        named = filter(None, map(store.entity, list(recency)[:_OFFERED]))
        offered = tuple(named) or tuple(store.entities(_OFFERED))
        if len(fuzzy.names) == 1:
            return Focus(offered)
        return Focus(candidates=offered)

    def _choose(
        self, turns: tuple[Turn, ...], recency: dict[str, float], fuzzy: FuzzyNames
    ) -> list[str]:
        names = tuple(fuzzy.names[entity] for entity in recency)
        scores = [
            list(recency.values()) if name == FUZZY else self.panel.relevance(name, turns, names)
            for name in self.experts
        ]
        chosen = self.rule.choose(np.array(scores))
        return [entity for entity, kept in zip(recency, chosen, strict=True) if kept]


class EnsembleSelector(Ensemble):
    """Ranks run over all the pools of a query together, as in the papers."""

    def select(self, query: Query) -> list[Selection]:
        turns = _dialogue(query)
        pools = [tuple(snippet.text for snippet in pool.snippets) for pool in query.pools]
        scores = np.array(
            [
                [p for texts in pools if texts for p in self.panel.relevance(name, turns, texts)]
                for name in self.experts
            ],
            np.float32,
        )
        ends = np.cumsum([len(texts) for texts in pools])[:-1]
        means = np.split(np.array(self.rule.weights, np.float32) @ scores, ends)
        chosen = np.split(self.rule.choose(scores), ends)
        return [Selection(p, np.flatnonzero(kept)) for p, kept in zip(means, chosen, strict=True)]


def _dialogue(query: Query) -> tuple[Turn, ...]:
    """The turns as they were said, unless the question is one topic of several or was resolved."""
    *earlier, last = query.plan.turns
    if len(query.plan.questions) == 1 and all(
        part in last.text for part in query.question.text.split(NAME_MASK)
    ):
        return query.plan.turns
    return *earlier, Turn("U", query.question.text.replace(NAME_MASK, "it"))


@lru_cache(1)
def _names_in(store: Store, generation: int) -> FuzzyNames:
    return FuzzyNames({entity.id: entity.name for entity in store.entities(store.entity_count())})
