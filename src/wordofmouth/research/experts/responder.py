"""Several generators, and consensus among what they write."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from wordofmouth.answer import Answer
from wordofmouth.research.ensemble.composing import compose
from wordofmouth.research.ensemble.consensus import Weighted, consensus
from wordofmouth.research.experts.panel import Panel
from wordofmouth.stages.protocols import Draft, Selector

Knowledge = frozenset[tuple[str, str]]
_NOT_PLAIN = "The generators word only answers on a topic."
_SILENCE = "The generators wrote nothing."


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
            return replace(draft.answer, fallback=_NOT_PLAIN)
        evidence = _evidence(draft)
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
            return replace(draft.answer, fallback=_SILENCE)
        return replace(
            draft.answer, text=consensus(n_best_lists, self.similarities), style="fluent"
        )


@dataclass(frozen=True)
class SamplingResponder:
    """Samples and precedents all vote, and those on this evidence lend sentences."""

    panel: Panel
    generators: Sequence[str]
    samples: int
    precedents: int
    similarities: Weighted

    def respond(self, draft: Draft, *_: object, **__: object) -> Answer:
        if not draft.plain:
            return replace(draft.answer, fallback=_NOT_PLAIN)
        turn = draft.queries[0].plan.turns, sorted(_evidence(draft))
        drawn = (self.panel.samples(name, *turn, self.samples) for name in self.generators)
        if not (samples := [text for texts in drawn for text in texts if text]):
            return replace(draft.answer, fallback=_SILENCE)
        votes = self.panel.precedents(*turn, self.precedents) if self.precedents else []
        sources = samples + [vote.response for vote in votes if vote.applies]
        voters = samples + [vote.response for vote in votes]
        say = [1.0] * len(samples) + [vote.say for vote in votes]
        text = compose(sources, voters, say, self.similarities)
        return replace(draft.answer, text=text, style="fluent")


def _evidence(draft: Draft) -> Knowledge:
    names = {entity.id: entity.name for entity in draft.answer.entities}
    return frozenset((names[item.entity], item.text) for item in draft.answer.evidence)


def _own_set(selector: Selector, draft: Draft) -> Knowledge:
    return frozenset(
        (pool.entity.name, pool.snippets[row].text)
        for query in draft.queries
        for pool, selection in zip(query.pools, selector.select(query), strict=True)
        for row in selection.rows
    )
