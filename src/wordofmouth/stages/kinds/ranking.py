"""Which entities are best, or worst, for some wishes."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from wordofmouth.answer import Answer
from wordofmouth.languages.replies import replies
from wordofmouth.stages.aggregate.ranking import Wanted, standings, wanted_by
from wordofmouth.stages.aggregate.topic import together, topic_of
from wordofmouth.stages.hits import Hits
from wordofmouth.stages.plan import Plan, Question
from wordofmouth.stages.read.catalogue import Catalogue
from wordofmouth.stages.read.overall import overall_question, read_or_overall, tone
from wordofmouth.stages.read.phrases import phrases
from wordofmouth.stages.read.reader import Reader
from wordofmouth.stages.wording.ranking import ranking_text, unranked_text
from wordofmouth.store.pool import Pool
from wordofmouth.store.store import Store

PLACES = 10


def ranking_answer(
    reader: Reader, plan: Plan, store: Store, catalogue: Callable[[], Catalogue]
) -> tuple[Answer, list[Pool]]:
    """With the pools that were read. Of a catalogue, only entities with evidence are listed."""
    wishes = plan.questions or (overall_question(reader),)
    is_taste = phrases(plan.language).is_taste
    wanted: list[Wanted] = ["yes" if is_taste(w.text) else wanted_by(w, plan.side) for w in wishes]
    wishes = tuple(
        _as_read(reader, *own, plan.language) for own in zip(wishes, wanted, strict=True)
    )
    reading = replace(plan, questions=wishes) if plan.questions else plan

    def read(ids: Sequence[str]) -> list[tuple[Hits, ...]]:
        pools = tuple(store.pool(entity_id, plan.filters) for entity_id in ids)
        return list(zip(*read_or_overall(reader, reading, pools), strict=True))

    if plan.entities:
        found, among = read([entity.id for entity in plan.entities]), len(plan.entities)
    else:
        every = catalogue()
        found = every.read(read, plan, wanted)
        among = len(every.members(plan.category))
    pools = [own[0].pool for own in found]
    tones = [tone(reader, pool) if plan.questions and "positive" in wanted else 0 for pool in pools]
    ranked = [own for own in standings(found, wanted, tones) if plan.entities or own.is_mentioned]
    say = replies(plan.language)
    answer = Answer(
        "no_evidence", unranked_text(len(found), among, say), plan.intent, kind="ranking"
    )
    if not ranked:
        return answer, pools
    listed = ranked[: plan.limit or len(plan.entities) or PLACES]
    by_wish = list(zip(*(own.found for own in listed), strict=True))
    topics = list(map(topic_of, wishes, by_wish))
    whole, parts = together(topics, by_wish)
    question = whole.question if plan.questions else None
    answer = replace(answer, entities=whole.entities, question=question)
    if whole.evidence:
        is_overall = not plan.questions
        text = ranking_text(parts or topics, wanted, ranked, is_overall, len(found), among, say)
        answer = replace(
            answer, status="answered", text=text, evidence=whole.evidence, topics=parts
        )
    return answer, pools


def _as_read(reader: Reader, wish: Question, wanted: Wanted, language: str) -> Question:
    if wanted != "yes":
        return replace(wish, form="open")
    if wish.form == "yes_no":
        return wish
    text = phrases(language).question("fact", wish.text.strip("¿? "))
    return replace(wish, form="yes_no", vectors=reader.encoder.question(text))
