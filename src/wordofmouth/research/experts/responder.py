"""Several generators, and consensus among what they write."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from wordofmouth.answer import Answer
from wordofmouth.research.ensemble.consensus import Weighted, consensus
from wordofmouth.research.experts.panel import Panel
from wordofmouth.stages.protocols import Draft, Selector

Knowledge = frozenset[tuple[str, str]]


@dataclass(frozen=True)
class ConsensusResponder:
    """With `selectors`, each one's own set goes to each generator: the post-generation ensemble.

    Without them the generators read the draft's evidence, which is what is reported either way.
    """

    panel: Panel
    generators: Sequence[str]
    selectors: Sequence[Selector]
    beams: int
    similarities: Weighted

    def respond(self, draft: Draft, *_: object, **__: object) -> Answer:
        if not draft.plain:
            return replace(draft.answer, fallback="The generators word only answers on a topic.")
        names = {entity.id: entity.name for entity in draft.answer.entities}
        evidence = frozenset((names[item.entity], item.text) for item in draft.answer.evidence)
        sets = [_own_set(selector, draft) or evidence for selector in self.selectors] or [evidence]
        turns = draft.queries[0].plan.turns
        written = {
            (name, knowledge): self.panel.n_best(name, turns, list(knowledge), self.beams)
            for name in self.generators
            for knowledge in dict.fromkeys(sets)
        }
        n_best_lists = [
            texts
            for name in self.generators
            for knowledge in sets
            if (texts := list(filter(None, written[name, knowledge])))
        ]
        if not n_best_lists:
            return replace(draft.answer, fallback="The generators wrote nothing.")
        return replace(
            draft.answer, text=consensus(n_best_lists, self.similarities), style="fluent"
        )


def _own_set(selector: Selector, draft: Draft) -> Knowledge:
    return frozenset(
        (pool.entity.name, pool.snippets[row].text)
        for query in draft.queries
        for pool, selection in zip(query.pools, selector.select(query), strict=True)
        for row in selection.rows
    )
