"""Takes a plan through reading, aggregation and the `counted` wording."""

from collections.abc import Sequence
from dataclasses import replace

from wordofmouth.answer import Answer, Candidate
from wordofmouth.stages.aggregate.topic import together, topic_of
from wordofmouth.stages.plan import Plan
from wordofmouth.stages.protocols import Query
from wordofmouth.stages.read.nearby import nearby_question
from wordofmouth.stages.read.reader import Reader
from wordofmouth.stages.wording import counted


def unanswered(plan: Plan) -> Answer:
    """The reply to a turn that is about no entity."""
    if plan.intent in ("other", "database"):
        return Answer("not_needed", counted.NOT_NEEDED, plan.intent)
    candidates = tuple(Candidate(entity.id, entity.name) for entity in plan.candidates)
    return Answer("clarify", counted.clarify_text(plan), plan.intent, candidates=candidates)


def topic_answer(reader: Reader, queries: Sequence[Query]) -> Answer:
    plan, found = queries[0].plan, [reader.read(query) for query in queries]
    topics = list(map(topic_of, plan.questions, found))
    whole, parts = together(topics, found)
    answer = Answer("answered", "", plan.intent, whole.entities, question=whole.question)
    if whole.evidence:
        text = counted.counted_text(parts or topics, plan.questions)
        return replace(
            answer, text=text, evidence=whole.evidence, topics=parts, values=whole.values
        )
    nearby = nearby_question(reader, queries[0])
    text = counted.no_evidence_text(whole.entities, bool(plan.filters), nearby)
    if plan.intent == "database":
        return Answer("not_needed", text, plan.intent)
    return replace(answer, status="no_evidence", text=text, suggestions=(nearby,) if nearby else ())
