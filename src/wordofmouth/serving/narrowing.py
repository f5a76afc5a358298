"""The evidence behind one of an answer's counts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from wordofmouth.answer import Answer, Evidence, Period
from wordofmouth.errors import WomError
from wordofmouth.serving.schemas import Narrowing


def narrowed(answer: Answer, to: Narrowing) -> Answer:
    """Each review's sentences come together. Counts and citations stay as they were."""
    if to.of_entity is None and to.of_part is None and to.of_side is None:
        return answer
    documents: dict[tuple[str, str, str], list[Evidence]] = defaultdict(list)
    for item in answer.evidence if to.of_part is None else _of_part(answer, to.of_part):
        if to.of_entity in (None, item.entity):
            documents[item.entity, item.kind, item.document].append(item)
    kept = (own for own in documents.values() if to.of_side in (None, *_sides(own)))
    return replace(answer, evidence=tuple(item for own in kept for item in own))


def _of_part(answer: Answer, index: int) -> Sequence[Evidence]:
    parts = answer.themes or answer.periods or answer.topics
    if index >= len(parts):
        raise WomError(f"of_part is {index}, and the answer has {len(parts)}. Count from 0.")
    part = parts[index]
    if not isinstance(part, Period):
        return part.evidence
    own = (item for item in answer.evidence if item.entity == part.entity)
    return [item for item in own if part.since <= (item.date or "") <= part.until]


def _sides(sentences: Sequence[Evidence]) -> list[str]:
    """The counts that a review with these sentences is in. An FAQ is in none."""
    if sentences[0].kind == "faq":
        return []
    leanings = [*{item.polarity or "neutral" for item in sentences} - {"neutral"}] or ["neutral"]
    stances = {item.stance for item in sentences if item.stance}
    return ["mixed" if leanings[1:] else leanings[0], *(stances if len(stances) == 1 else ())]
