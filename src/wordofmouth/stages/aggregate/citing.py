"""Narrowing and reordering an answer's evidence, with the citations numbered to match."""

from collections.abc import Iterable
from dataclasses import replace

from wordofmouth.answer import Answer, Evidence, Value


def cited_anew(answer: Answer, evidence: Iterable[Evidence]) -> Answer:
    """The answer with only this evidence, in this order. Its text is left to be written."""
    new = {item.citation: replace(item, citation=n) for n, item in enumerate(evidence, 1)}

    def kept(items: Iterable[Evidence]) -> tuple[Evidence, ...]:
        return tuple(new[item.citation] for item in items if item.citation in new)

    def figures(values: Iterable[Value]) -> tuple[Value, ...]:
        return tuple(
            replace(v, citation=new[v.citation].citation) for v in values if v.citation in new
        )

    return replace(
        answer,
        evidence=tuple(new.values()),
        values=figures(answer.values),
        topics=tuple(
            replace(own, evidence=kept(own.evidence), values=figures(own.values))
            for own in answer.topics
        ),
        themes=tuple(replace(own, evidence=kept(own.evidence)) for own in answer.themes),
    )
