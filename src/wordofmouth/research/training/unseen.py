"""Dialogues for the unseen expert: a real opening, then an entity's FAQs (Ke et al., 3.2)."""

from collections.abc import Sequence
from random import Random

from wordofmouth.dialogue import Turn
from wordofmouth.errors import WomError
from wordofmouth.ingest.labels import Label, Reference
from wordofmouth.research.training.corpus import Example, Knowledge

MAX_ENTITIES, MAX_TURNS = 3, 10
_OPENING_TURNS = 2


def synthesise(
    examples: Sequence[Example], knowledge: Knowledge, count: int, rng: Random
) -> list[Example]:
    """`count` dialogues that end in an FAQ's question, labelled with that FAQ.

    Each goes on about the entity that its opening names. The label of the dialogue that lent the
    opening is no guide, since that dialogue may have moved to another.
    """
    if not count:
        return []
    faqs: dict[str, list[Reference]] = {}
    for reference in knowledge.faqs:
        faqs.setdefault(reference.entity, []).append(reference)
    openings = []
    for turns in (own.turns[:_OPENING_TURNS] for own in examples if own.turns[_OPENING_TURNS:]):
        latest = [entity for entity, age in knowledge.fuzzy.recency(turns).items() if age == 1]
        if len(latest) == 1 and latest[0] in faqs:
            openings.append((turns, latest[0]))
    if not openings:
        raise WomError("No training dialogue opens on an entity with FAQs. Leave out `synthetic`.")
    return [_dialogue(*rng.choice(openings), faqs, knowledge, rng) for _ in range(count)]


def _dialogue(
    opening: Sequence[Turn],
    entity: str,
    faqs: dict[str, list[Reference]],
    knowledge: Knowledge,
    rng: Random,
) -> Example:
    """The topic shifts where an answer names another entity."""
    turns, visited = list(opening), [entity]
    asked: list[Reference] = []
    for _ in range(rng.randint(1, (MAX_TURNS - _OPENING_TURNS) // 2)):
        if asked:
            answer = knowledge.faqs[asked[-1]][1]
            others = [e for e in knowledge.fuzzy.named_in(answer) if e in faqs and e != visited[-1]]
            if others and len(visited) == MAX_ENTITIES:
                break
            visited += others[-1:]
            turns.append(Turn("S", answer))
        own = faqs[visited[-1]]
        asked.append(rng.choice([faq for faq in own if faq not in asked] or own))
        turns.append(Turn("U", knowledge.faqs[asked[-1]][0]))
    return Example(tuple(turns), Label(True, (asked[-1],), knowledge.faqs[asked[-1]][1]))
