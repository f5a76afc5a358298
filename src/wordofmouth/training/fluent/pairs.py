"""The track's responses, each with the material that it agrees with."""

import json
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer

from wordofmouth.answer import Answer
from wordofmouth.assistant import Assistant
from wordofmouth.dialogue import parse_dialogue
from wordofmouth.ingest.labels import Label, Reference, read_split
from wordofmouth.models.vectors import sigmoid
from wordofmouth.research.ensemble.consensus import agreement
from wordofmouth.research.evaluation.predict import predict
from wordofmouth.stages.protocols import Draft, Query
from wordofmouth.stages.read.signals import relevance
from wordofmouth.stages.understand.mentions import FIRM, MentionFinder, mask_names
from wordofmouth.stages.wording.checks import Checker
from wordofmouth.stages.wording.claims import statements, without_verdict
from wordofmouth.stages.wording.material import Material
from wordofmouth.store.pool import Entity

_ON_TOPIC = 0.3
_LEAST_LIKENESS = 0.1
_USUAL_AGREEMENT = 0.35


@dataclass(frozen=True)
class Case:
    """`query` is what a checker needs. The `response` to learn has its name masked."""

    material: Material
    query: Query
    response: str


@dataclass
class _DraftCollector:
    """A responder that changes nothing, and keeps what it is given."""

    drafts: list[Draft] = field(default_factory=list)

    def respond(self, draft: Draft, *_: object, **__: object) -> Answer:
        self.drafts.append(draft)
        return draft.answer


def is_held_out(label: Label, folds: int) -> bool:
    """Whether a turn is in the first fold. Turns with the same evidence share a fold."""
    return zlib.crc32(repr(sorted(map(str, label.knowledge))).encode()) % folds == 0


def labelled_turns(data: Path, folds: int) -> list[tuple[str, Label]]:
    """The question and label of every turn on one entity, less the first fold of val."""
    turns = []
    for split in ("train", "val"):
        for dialogue, label in zip(*read_split(data / split), strict=True):
            if len(label.entities) == 1 and not (split == "val" and is_held_out(label, folds)):
                turns.append((dialogue[-1].text, label))
    return turns


def response_cases(
    assistant: Assistant, turns: Sequence[tuple[str, Label]], responses_only: Path | None
) -> list[Case]:
    """A response that lacks evidence, or whose question is off its topic, borrows them."""
    by_evidence: dict[frozenset[Reference], list[Case]] = defaultdict(list)
    strays = []
    for question, label in turns:
        if case := _gold_case(assistant, question, label):
            by_evidence[frozenset(label.knowledge)].append(case)
        else:
            strays.append((label.entities[0], "", label.response or ""))
    cases = [case for alike in by_evidence.values() for case in alike]
    if responses_only:
        strays += _read_responses(responses_only)
    cases += _rehomed(strays, list(by_evidence.values()))
    return [
        replace(case, response=_masked(case.response, case.query.pools[0].entity, assistant.finder))
        for case in cases
    ]


def worth_learning(
    assistant: Assistant, cases: Sequence[Case], novelty: float, typical_share: float
) -> list[Case]:
    """The responses that pass the checks, less the least typical of the plentiful one-sided ones.

    A typical response is like the others that people wrote from the same evidence.
    """
    written = defaultdict(list)
    for case in cases:
        written[case.material.sentences].append(case.response)

    def typicality(case: Case) -> float:
        others = [text for text in written[case.material.sentences] if text != case.response]
        shared = agreement([case.response], others)[0] * len(others) if others else 0
        return (shared + _USUAL_AGREEMENT) / (len(others) + 1)

    def fault(case: Case) -> str | None:
        checker = Checker(case.material, case.query, assistant.encoder, assistant.finder, novelty)
        return checker.fault(case.response)

    sound = [case for case in cases if not fault(case)]
    plain = sorted((c for c in sound if len(c.material.sides) < 2), key=typicality, reverse=True)
    disputed = [case for case in sound if len(case.material.sides) == 2]
    return disputed + plain[: round(typical_share * len(plain))]


def _gold_case(assistant: Assistant, question: str, label: Label) -> Case | None:
    """What the pipeline makes of a label, if its reviews are on the one topic asked."""
    collector = _DraftCollector()
    asking = replace(assistant, responders={"fluent": collector})
    turn = parse_dialogue(question), label
    [answer] = predict(lambda: asking, [turn], "knowledge", style="fluent")
    if not collector.drafts or answer.topics or not answer.entities[0].mentions:
        return None
    [query] = collector.drafts[0].queries
    material = Material.of(query, assistant.finder, answer.entities[0], answer.evidence)
    return (
        Case(material, query, label.response or "")
        if _is_on_topic(assistant, query, label)
        else None
    )


def _is_on_topic(assistant: Assistant, query: Query, label: Label) -> bool:
    [pool] = query.pools
    rows = [Reference.of(pool.entity.id, s) in label.knowledge for s in pool.snippets]
    logits = relevance(assistant.encoder.matcher, query.question.vectors, pool)
    return sigmoid(logits)[rows].mean() > _ON_TOPIC


def _read_responses(path: Path) -> list[tuple[str, str, str]]:
    rows = map(json.loads, path.read_bytes().splitlines())
    return [
        ("{domain}/{entity_id}".format(**row["entities"][0]), row["aspect"] or "", row["response"])
        for row in rows
        if len(row["entities"]) == 1
    ]


def _rehomed(strays: Sequence[tuple[str, str, str]], groups: list[list[Case]]) -> Iterable[Case]:
    """Give each (entity, aspect, response) the likest evidence and question of its entity."""
    if not strays or not groups:
        return
    homes = [
        " ".join(
            [alike[0].material.prompt, *(f"{c.material.question} {c.response}" for c in alike)]
        )
        for alike in groups
    ]
    vectorizer = TfidfVectorizer(stop_words="english", sublinear_tf=True)
    home_vectors = vectorizer.fit_transform(homes)
    vectors = vectorizer.transform(f"{aspect} {aspect} {text}" for _, aspect, text in strays)
    questions = [vectorizer.transform(c.material.question for c in alike) for alike in groups]
    own_homes = defaultdict(list)
    for home, alike in enumerate(groups):
        own_homes[alike[0].material.tally.id].append(home)
    for (entity, _, text), vector in zip(strays, vectors, strict=True):
        if own := own_homes[entity]:
            likeness = (home_vectors[own] @ vector.T).toarray()
            if likeness.max() >= _LEAST_LIKENESS:
                home = own[likeness.argmax()]
                yield replace(groups[home][(questions[home] @ vector.T).argmax()], response=text)


def _masked(response: str, entity: Entity, finder: MentionFinder) -> str:
    text = without_verdict(statements(" ".join(response.split())))
    own = [
        mention._replace(strength=FIRM)
        for mention in finder.find(text)
        if entity in mention.entities and (not mention.faint or text[mention.start].isupper())
    ]
    return mask_names(text, own)
