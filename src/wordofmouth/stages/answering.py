"""Takes a plan to the kind of answer that it asks for, in the `counted` wording."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from wordofmouth.answer import Answer, Candidate, Topic
from wordofmouth.languages.replies import Replies, replies
from wordofmouth.stages.aggregate.citing import cited_anew
from wordofmouth.stages.aggregate.topic import together, topic_of
from wordofmouth.stages.hits import Hits
from wordofmouth.stages.kinds.help import help_answer
from wordofmouth.stages.kinds.ranking import ranking_answer
from wordofmouth.stages.kinds.themes import themes_answer
from wordofmouth.stages.kinds.trend import trend_answer
from wordofmouth.stages.plan import Plan
from wordofmouth.stages.protocols import Draft, Query
from wordofmouth.stages.read.catalogue import Catalogue
from wordofmouth.stages.read.nearby import nearby_question
from wordofmouth.stages.read.reader import Reader
from wordofmouth.stages.wording import counted, further, scope
from wordofmouth.store import inventory
from wordofmouth.store.pool import Pool
from wordofmouth.store.store import Store

if TYPE_CHECKING:
    from wordofmouth.stages.read.second import SecondReader

Reword = Callable[[Draft], Answer]


@dataclass(eq=False)
class Answerer:
    store: Store
    reader: Reader
    _catalogue: Catalogue | None = None

    def answer(
        self, plan: Plan, reword: Reword | None = None, second: "SecondReader | None" = None
    ) -> Answer:
        say = replies(plan.language)
        if plan.language != "en" and not self.reader.encoder.multilingual:
            return Answer("clarify", say("turn.only_english"), "other", language=say.language)
        if plan.kind == "help":
            answer = replace(help_answer(plan, self.store), language=say.language)
            return answer if answer.suggestions else self._with_left_out(answer, (), say)
        if not _is_answerable(plan):
            return unanswered(plan)
        answer, pools, found = self._first_answer(plan, second)
        answer = replace(answer, language=say.language)
        if plan.shown and answer.evidence:
            answer = _further(answer, plan.shown, say)
        if reword and answer.status == "answered":
            is_plain = plan.kind == "topic" and not plan.side and not plan.shown
            answer = reword(Draft(_queries(plan, pools), answer, is_plain, found))
        if plan.filters and answer.status != "not_needed":
            answer = self._scoped(answer, plan, pools, say)
        answer = self._with_left_out(answer, pools, say)
        if answer.reader_fallback:
            answer = replace(answer, text=f"{answer.text} {say('turn.read_once')}")
        return answer

    def catalogue(self) -> Catalogue:
        known = self._catalogue
        if known is None or known.generation != self.store.generation:
            known = self._catalogue = Catalogue(self.store)
        return known

    def _first_answer(
        self, plan: Plan, second: "SecondReader | None"
    ) -> tuple[Answer, Sequence[Pool], Sequence[list[Hits]]]:
        if plan.kind == "ranking":
            return *ranking_answer(self.reader, plan, self.store, self.catalogue), ()
        generation = self.store.generation
        pools = [self.store.pool(entity.id, plan.filters) for entity in plan.entities]
        if make := {"themes": themes_answer, "trend": trend_answer}.get(plan.kind):
            return make(self.reader, plan, pools), pools, ()
        queries = _queries(plan, pools)
        if not second:
            found = list(map(self.reader.read, queries))
            return topic_answer(self.reader, queries, found), pools, found
        reading = second.read(self.reader, queries, generation)
        answer = topic_answer(self.reader, queries, reading.found)
        answer = replace(answer, reader=reading.reader, reader_fallback=reading.failure)
        return answer, pools, reading.found

    def _with_left_out(self, answer: Answer, pools: Sequence[Pool], say: Replies) -> Answer:
        """Those of the pools, or of the whole store where there was none to read."""
        count = sum(pool.left_out for pool in pools)
        if not pools:
            count = inventory.count_unreadable(self.store.database, self.store.multilingual)
        return (
            replace(answer, text=f"{answer.text} {say('turn.left_out', n=count)}")
            if count
            else answer
        )

    def _scoped(self, answer: Answer, plan: Plan, pools: Sequence[Pool], say: Replies) -> Answer:
        coverages = [(pool.entity.name, self.store.coverage(pool.entity.id)) for pool in pools]
        lacking = scope.lacking_text(plan.filters, coverages, say)
        counted_any = any(pool.reviews for pool in pools)
        text = answer.text if counted_any or answer.evidence else ""
        text = scope.with_scope(text, plan.filters, lacking, counted_any, say)
        return replace(answer, text=text, filters=plan.filters.to_dict())


def unanswered(plan: Plan) -> Answer:
    """The reply to a turn that is about no entity."""
    is_for_reviews, say = plan.kind != "topic" or plan.unknown_name, replies(plan.language)
    if not is_for_reviews and plan.intent in ("other", "database"):
        return Answer("not_needed", say("turn.not_needed"), plan.intent, language=say.language)
    candidates = tuple(Candidate(entity.id, entity.name) for entity in plan.candidates)
    text = counted.clarify_text(plan, say)
    return Answer(
        "clarify", text, plan.intent, candidates=candidates, kind=plan.kind, language=say.language
    )


def topic_answer(reader: Reader, queries: Sequence[Query], found: Sequence[list[Hits]]) -> Answer:
    plan = queries[0].plan
    say = replies(plan.language)
    topics = [topic_of(*own, plan.language) for own in zip(plan.questions, found, strict=True)]
    whole, parts = together(topics, found)
    answer = Answer("answered", "", plan.intent, whole.entities, question=whole.question)
    if whole.evidence:
        answer = replace(answer, evidence=whole.evidence, topics=parts, values=whole.values)
        if not plan.side:
            text = counted.counted_text(parts or topics, plan.questions, found, say)
            return replace(answer, text=text)
        answer = cited_anew(answer, (e for e in whole.evidence if e.polarity == plan.side))
        own = answer.topics or [Topic(whole.question, answer.entities, answer.evidence)]
        text = further.side_text(own, plan.side, say)
        return replace(answer, text=text, status="answered" if answer.evidence else "no_evidence")
    nearby = nearby_question(reader, queries[0], say)
    text = counted.no_evidence_text(whole.entities, nearby, say)
    if plan.intent == "database":
        return Answer("not_needed", text, plan.intent)
    return replace(answer, status="no_evidence", text=text, suggestions=(nearby,) if nearby else ())


def _is_answerable(plan: Plan) -> bool:
    if plan.kind == "ranking" and not plan.entities:
        return not plan.candidates and not plan.unknown_name
    return bool(plan.entities and (plan.questions or plan.kind != "topic"))


def _queries(plan: Plan, pools: Sequence[Pool]) -> tuple[Query, ...]:
    return tuple(Query(plan, question, tuple(pools)) for question in plan.questions)


def _further(first: Answer, shown: int, say: Replies) -> Answer:
    """The evidence that no earlier reply quoted now comes first."""
    left = further.unquoted(first)[(shown - 1) * further.QUOTES :]
    if not left:
        return replace(first, text=say("further.exhausted", n=len(first.evidence)))
    fresh = {item.citation for item in left}
    answer = cited_anew(first, [*left, *(e for e in first.evidence if e.citation not in fresh)])
    quoted = min(further.QUOTES, len(left))
    return replace(answer, text=further.further_text(answer, quoted, len(left) - quoted, say))
