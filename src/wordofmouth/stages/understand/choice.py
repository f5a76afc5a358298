"""The learned choice among recent entities, for a question that names and points at none.

Each option has features, and the question has cues. An option's score is the sum of a weight for
every pair of the two.
"""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from wordofmouth.stages.understand.history import (
    Entities,
    History,
    Step,
    kind_words,
    nouns,
    same_kind,
)
from wordofmouth.store.lexicon import VOCABULARY, classes, stems
from wordofmouth.store.pool import Entity

Options = dict[Entities, list[str]]
WEIGHTS_FILE = Path(__file__).with_name("choice.json")
WEIGHTS: dict[str, float] = json.loads(WEIGHTS_FILE.read_bytes())
_CLOSE_TURNS = 5
_REMARKS = ("advised", "booked", "ruled_out", "added")
_CUES = ("which", "several", "they", "single", "ranked")


def options_of(
    history: History, texts: list[str], act: str, fit: Callable[[Entity], float]
) -> Options:
    """The keys of each option's weights. `fit` is how well an entity's reviews answer."""
    steps = [step for step in reversed(history.steps) if step.entities]
    latest, last = steps[0], len(texts) - 1
    other = next(
        (s.entities for s in steps if not same_kind(s.entities[0], latest.entities[0])), ()
    )
    sources: dict[frozenset[Entity], tuple[Entities, list[str]]] = {}
    for source, entities in _candidates(history, steps, other):
        sources.setdefault(frozenset(entities), (entities, []))[1].append(source)
    if len(sources) == 1:
        return {latest.entities: []}
    lately = {e for step in steps if step.turn > last - _CLOSE_TURNS for e in step.entities}
    setting = [f"by user {latest.by_user}", f"numbered {latest.numbered}"]
    setting += [f"just {last - latest.turn < 2}"]
    for when, said in {
        "then": [texts[latest.turn]],
        "since": texts[latest.turn + 1 : last][-2:],
    }.items():
        setting += [f"{when} several"] * ("several" in _cues(" ".join(said)))
    cues = ["any", act, *_cues(texts[last])]
    contenders, options = latest.entities + other, {}
    for own, (entities, found) in sources.items():
        rivals = [e for e in contenders if not same_kind(e, entities[0])]
        relation = f"{len(own) > 1} {own <= set(latest.entities)} {own >= set(latest.entities)}"
        role = relation if any(same_kind(entities[0], e) for e in latest.entities) else "other kind"
        details = [*found, *setting, f"lately {own <= lately}"]
        details += _traits(entities[0], steps) if own < set(latest.entities) else []
        features = [f"several {len(own) > 1}", role, *(f"{role}, {detail}" for detail in details)]
        features += ["mixed kinds"] * any(not same_kind(e, entities[0]) for e in entities)
        if rivals:
            features += ["kind named"] * bool(kind_words(entities[0]) & set(nouns(texts[last])))
        if rivals and own <= {*contenders}:
            lead = max(map(fit, entities)) - max(map(fit, rivals))
            features += [f"fits better by {step}" for step in (0.2, 0.4, 0.6) if lead > step]
        options[entities] = [f"{cue}|{feature}" for cue in cues for feature in features]
    return options


def best_option(options: Options) -> Entities:
    return max(options, key=lambda own: sum(WEIGHTS.get(key, 0.0) for key in options[own]))


def _cues(text: str) -> list[str]:
    """By words as they are written: "hotels" is a cue, and "hotel" is none."""
    words = set(re.findall(r"\w+", text.lower()))
    return [cue for cue in _CUES if words & {*VOCABULARY["classes"][cue].split()}]


def _candidates(
    history: History, steps: list[Step], other: Entities
) -> Iterator[tuple[str, Entities]]:
    yield "last turn", (latest := steps[0].entities)
    for rank, entity in enumerate(latest):
        yield f"rank {min(rank, 2)}", (entity,)
    if other:
        yield "last of its kind", other
    if listing := history.listing():
        yield f"list {min(sum(s.turn > listing.turn for s in steps), 3)} back", history.options()
    if len(latest) == 1:
        yield "last two", history.alike()[1::-1]


def _traits(entity: Entity, steps: list[Step]) -> list[str]:
    """What sets one entity apart from the others that were named with it."""
    latest, before = steps[0], steps[1].entities if steps[1:] else ()
    own = classes(stems(latest.said.get(entity, "")))
    others = classes(stems(" ".join(text for e, text in latest.said.items() if e != entity)))
    traits = [f"{remark} {remark in own} {remark in others}" for remark in _REMARKS]
    traits += [f"first {entity == latest.entities[0]} {latest.numbered}"]
    traits += [f"last {entity == latest.entities[-1]}"]
    return traits + [f"was the focus {entity in before}"] * (len(before) == 1)
