"""How what reviews say has changed."""

from collections.abc import Sequence
from dataclasses import replace

from wordofmouth.answer import Answer, Evidence, Period, Polarity
from wordofmouth.languages.replies import replies
from wordofmouth.stages.aggregate.tally import tally
from wordofmouth.stages.aggregate.topic import unmasked
from wordofmouth.stages.aggregate.trend import contrast_of, newest_first, periods_of
from wordofmouth.stages.hits import Hits
from wordofmouth.stages.plan import Plan
from wordofmouth.stages.read.overall import read_or_overall
from wordofmouth.stages.read.reader import Reader
from wordofmouth.stages.wording.trend import trend_text
from wordofmouth.store.pool import Pool


def trend_answer(reader: Reader, plan: Plan, pools: Sequence[Pool]) -> Answer:
    """Only dated reviews count. Several questions are counted as one."""
    question = " ".join(unmasked(own.text, pools, plan.language) for own in plan.questions)
    tallies, texts = [], []
    periods: list[Period] = []
    evidence: list[Evidence] = []
    for pool, *found in zip(pools, *read_or_overall(reader, plan, tuple(pools)), strict=True):
        dated = {h.row: h for hits in found for h in hits.found if h.snippet.details.date}
        hits = Hits(pool, tuple(dated.values()))
        periods += (own := periods_of(hits))
        contrast = contrast_of(own)
        tallies.append(
            replace(tally(pool, hits.found), change=contrast.change if contrast else None)
        )
        evidence += (cited := _evidence(hits, plan.side, len(evidence) + 1))
        texts.append(
            trend_text(tallies[-1], own, contrast, cited, question, replies(plan.language))
        )
    return Answer(
        "answered" if evidence else "no_evidence",
        " ".join(texts),
        plan.intent,
        tuple(tallies),
        tuple(evidence),
        kind="trend",
        question=question or None,
        periods=tuple(periods),
    )


def _evidence(hits: Hits, side: Polarity | None, first: int) -> list[Evidence]:
    found = newest_first([hit for hit in hits.found if side in (None, hit.polarity)])
    return [
        replace(hit.evidence(hits.pool.entity.id, citation), date=hit.snippet.details.date)
        for citation, hit in enumerate(found, first)
    ]
