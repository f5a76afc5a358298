"""The learned choice among recent entities, for a question that names and points at none.

Each reading of the conversation has features, and the question has cues. A reading's score is
the sum of a weight for every pair of the two.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

from wordofmouth.stages.understand.inquiry import Inquiry
from wordofmouth.stages.understand.tracking.kinds import same_kind
from wordofmouth.stages.understand.tracking.steps import Entities, History, Step, said_of_each
from wordofmouth.store.pool import Entity

Weights = Mapping[str, Mapping[str, float]]

_RECENT_ENTITIES = 6
_CLOSE_TURNS = 5
_CUES = re.compile(
    r"""\b(?:
      (?P<which> which|they\ compare )
    | (?P<several> these|those|them|any\ of|one\ of|two|between|among
                 | places|options|ones|hotels|restaurants|models|products|locations )
    | (?P<they> they|their )
    | (?P<one> it|its|there|(?:this|that)\ \w+|the\ (?:place|hotel|restaurant) )
    | (?P<ranked> best|better|more|most|less|least|(?!gu|sugg|inter|requ|w|r\b)[a-z]{3,}est|compare
                | (?<=\bis\ )[a-z]{3,}er )
    )\b""",
    re.VERBOSE,
)
_REMARKS = re.compile(
    r"""\b(?:
      (?P<advised> recommend|suggest|favou?rite|how\ about|try|best )
    | (?P<booked> booked|reserved|reservation\ (?:at|for|is|was|has)|reference )
    | (?P<ruled_out> not|no\b|n't|unable|unfortunately|sorry|unavailable|full\b|closed )
    | (?P<added> also|another|other|instead )
    )""",
    re.VERBOSE,
)
_SENTENCE_BREAK = re.compile(r"[.!?]\s|\bbut\b")
_SPEAKS_OF_SEVERAL = re.compile(
    r"\b(?:both|either|all|which|two|these|those|them)\b", re.IGNORECASE
)


@dataclass(frozen=True, slots=True)
class Option:
    entities: Entities
    features: list[str]


def question_cues(question: str) -> list[str]:
    cues = {match.lastgroup or "" for match in _CUES.finditer(question.lower())}
    return ["any", *sorted(cues)]


def best_option(options: list[Option], cues: list[str], weights: Weights) -> Option:
    rows = [weights[cue] for cue in cues if cue in weights]
    return max(options, key=lambda o: sum(row.get(f, 0.0) for row in rows for f in o.features))


def options_of(inquiry: Inquiry, history: History, fits: Mapping[Entity, float]) -> list[Option]:
    """The sets that the question may be about. `fits` is how well each one's reviews match it."""
    steps = [step for step in reversed(history.steps) if step.entities]
    latest = steps[0]
    sources: dict[frozenset[Entity], tuple[Entities, list[str]]] = {}
    for source, entities in _candidate_sets(history, steps):
        sources.setdefault(frozenset(entities), (entities, []))[1].append(source)
    if len(sources) == 1:
        return [Option(latest.entities, [])]
    later = inquiry.turns[latest.turn + 1 : -1]
    plural_since = any(_SPEAKS_OF_SEVERAL.search(turn.text) for turn in later[-2:])
    said = said_of_each(latest) if len(latest.entities) > 1 else {}
    in_one_breath = any(
        not _SENTENCE_BREAK.search(latest.text, one.end, following.start)
        for one, following in pairwise(latest.references)
    )
    speaker = "user" if latest.by_user else "system"
    options = []
    for entities, found in sources.values():
        size = "several" if len(entities) > 1 else "one"
        if not any(same_kind(entities[0], entity) for entity in latest.entities):
            relation = "other kind"
        elif set(entities) == set(latest.entities):
            relation = "latest"
        elif set(entities) < set(latest.entities):
            relation = "part of latest"
        else:
            relation = "with latest" if set(entities) > set(latest.entities) else "earlier"
        role = f"{size}, {relation}"
        features = [size, role, f"{role}, after {speaker}", *(f"{role}, {s}" for s in found)]
        features += [f"{role}, plural since"] * plural_since
        features += [f"{role}, plural then"] * bool(_SPEAKS_OF_SEVERAL.search(latest.text))
        features += [f"{role}, in one breath"] * in_one_breath
        features += [f"{role}, just now"] * (len(later) == 0)
        features += ["mixed kinds"] * any(not same_kind(e, entities[0]) for e in entities)
        if relation == "with latest":
            lately = {
                e for s in steps if s.turn >= len(inquiry.turns) - _CLOSE_TURNS for e in s.entities
            }
            features += ["all came up lately"] * lately.issuperset(entities)
        elif relation == "part of latest":
            features += [f"{role}, {trait}" for trait in _traits(entities[0], steps, said)]
        if rivals := [fit for e, fit in fits.items() if not same_kind(e, entities[0])]:
            lead = max(fits.get(entity, 0.0) for entity in entities) - max(rivals)
            features += [f"fits better by {step}" for step in (0.2, 0.4, 0.6) if lead > step]
        options.append(Option(entities, features))
    return options


def _candidate_sets(history: History, steps: list[Step]) -> Iterator[tuple[str, Entities]]:
    latest = steps[0].entities
    yield "last turn", latest
    for rank, entity in enumerate(history.recent()[:_RECENT_ENTITIES]):
        if entity in latest or same_kind(entity, latest[0]):
            yield f"rank {min(rank, 2)}", (entity,)
    if other := next((s for s in steps if not same_kind(s.entities[0], latest[0])), None):
        yield "last of its kind", other.entities
    if listing := history.current_list():
        yield "list", history.options()
        yield (
            f"list {min(sum(step.turn > listing.turn for step in steps), 3)} back",
            history.options(),
        )
    if len(latest) == 1:
        yield "last two", history.last_two()


def _traits(entity: Entity, steps: list[Step], said: Mapping[Entity, str]) -> list[str]:
    """What sets one entity apart from the others that were named with it."""
    latest = steps[0]
    remarks = {m.lastgroup or "" for m in _REMARKS.finditer(said.get(entity, "").lower())}
    others = " ".join(text for other, text in said.items() if other != entity).lower()
    shared = {m.lastgroup or "" for m in _REMARKS.finditer(others)}
    traits = [*sorted(remarks - shared), *(f"another {r}" for r in sorted(shared - remarks))]
    traits += ["first"] * (entity == latest.entities[0])
    traits += ["last"] * (entity in latest.references[-1].entities)
    traits += ["repeated"] * (sum(entity in r.entities for r in latest.references) > 1)
    if len(steps) > 1 and len(steps[1].entities) == 1:
        traits.append("was the focus" if entity in steps[1].entities else "is new")
    return traits
