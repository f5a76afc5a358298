"""Dialogues for the unseen expert: a real opening, then an entity's FAQs (Ke et al., 3.2)."""

from collections.abc import Sequence
from random import Random

from wordofmouth.dialogue import Turn
from wordofmouth.errors import WomError
from wordofmouth.ingest.labels import Label, Reference
from wordofmouth.research.training.corpus import Example, Knowledge

MAX_ENTITIES, MAX_TURNS = 3, 10
_OPENING_TURNS = 2
# The paper shifts topic where an answer names another entity. Few do, so some are made to.
_OFFER_CHANCE = 0.3


def synthesise(
    examples: Sequence[Example], knowledge: Knowledge, count: int, rng: Random
) -> list[Example]:
    """`count` dialogues that end in an FAQ's question, labelled with that FAQ."""
    faqs: dict[str, list[Reference]] = {}
    for reference in knowledge.faqs:
        faqs.setdefault(reference.entity, []).append(reference)
    openings = [
        (example.turns[:_OPENING_TURNS], entity)
        for example in examples
        for entity in example.label.entities[:1]
        if len(example.turns) > _OPENING_TURNS and entity in faqs
    ]
    if count and not openings:
        raise WomError("No training dialogue is about an entity with FAQs. Leave out `synthetic`.")
    return [_dialogue(*rng.choice(openings), faqs, knowledge, rng) for _ in range(count)]


def _dialogue(
    opening: Sequence[Turn],
    entity: str,
    faqs: dict[str, list[Reference]],
    knowledge: Knowledge,
    rng: Random,
) -> Example:
    turns, visited = list(opening), [entity]
    asked: list[Reference] = []
    for _ in range(rng.randint(1, (MAX_TURNS - _OPENING_TURNS) // 2)):
        if asked:
            answer = knowledge.faqs[asked[-1]][1]
            if len(visited) < MAX_ENTITIES:
                unvisited = [other for other in faqs if other not in visited]
                shifts = [other for other in knowledge.fuzzy.named_in(answer) if other in unvisited]
                if unvisited and not shifts and rng.random() < _OFFER_CHANCE:
                    shifts = [rng.choice(unvisited)]
                    answer += f" You might also like {knowledge.names[shifts[0]]}."
                visited += shifts[:1]
            turns.append(Turn("S", answer))
        own = faqs[visited[-1]]
        asked.append(rng.choice([faq for faq in own if faq not in asked] or own))
        turns.append(Turn("U", knowledge.faqs[asked[-1]][0]))
    return Example(tuple(turns), Label(True, (asked[-1],), knowledge.faqs[asked[-1]][1]))
