"""The `counted` wording: the verdict or the figures, the counts, and a quote from each side."""

from collections.abc import Iterator, Sequence

from wordofmouth.answer import Evidence, Tally, Topic, Value
from wordofmouth.languages.replies import ENGLISH, Replies
from wordofmouth.stages.aggregate.comparison import winner
from wordofmouth.stages.hits import Hits
from wordofmouth.stages.plan import Plan, Question
from wordofmouth.stages.wording.footing import Footing
from wordofmouth.stages.wording.quotes import quote

THIN_EVIDENCE = 2
_FIGURES_SHOWN = 6
_POLARITIES = "positive", "negative", "mixed", "neutral"
# A small minority is quoted only where the reader is sure that it speaks to the question.
_SURE, _SMALL_MINORITY = 0.7, 0.25
# Below this share, a yes or a no against the rest is most often a misreading.
_STRAY_STANCES = 0.14


def counted_text(
    topics: Sequence[Topic],
    questions: Sequence[Question],
    found: Sequence[Sequence[Hits]],
    say: Replies = ENGLISH,
) -> str:
    if len(topics) == 1:
        return topic_text(topics[0], questions[0], found[0], say)
    return " ".join(
        f"{capitalized(topic.question)} {topic_text(topic, question, hits, say)}"
        for topic, question, hits in zip(topics, questions, found, strict=True)
    )


def no_evidence_text(tallies: Sequence[Tally], nearby: str | None, say: Replies = ENGLISH) -> str:
    text = say("topic.nothing", names=say.listed([tally.name for tally in tallies], "or"))
    return f"{text} {say('topic.nearby', question=nearby)}" if nearby else text


def clarify_text(plan: Plan, say: Replies = ENGLISH) -> str:
    opening = f"{say('clarify.unknown', name=plan.unknown_name)} " if plan.unknown_name else ""
    names = [entity.name for entity in plan.candidates]
    labels = [
        f"{entity.name} ({entity.id})" if names.count(entity.name) > 1 else entity.name
        for entity in plan.candidates
    ]
    if not labels:
        return opening + say("clarify.unnamed")
    if len(labels) == 1:
        return opening + say("clarify.one", name=labels[0])
    return opening + say("clarify.several", names=say.listed(labels, "or"))


def topic_text(
    topic: Topic, question: Question, found: Sequence[Hits], say: Replies = ENGLISH
) -> str:
    sentences: list[str] = []
    for tally, hits in zip(topic.entities, found, strict=True):
        evidence = [item for item in topic.evidence if item.entity == tally.id]
        reviews = [item for item in evidence if item.kind == "review"]
        faq = next((item for item in evidence if item.kind == "faq"), None)
        faq = faq if question.factual or not tally.mentions else None
        sentences.append(verdict_text(tally, Footing(question, hits), len(topic.entities) > 1, say))
        if faq:
            sentences.append(
                say("topic.faq", name=tally.name, quote=quote(faq, topic.question, say))
            )
        if tally.mentions:
            cited = {item.citation for item in reviews}
            values = [value for value in topic.values if value.citation in cited]
            sentences.append(_counts(tally, question, values, say))
            sentences += _quotes(tally, reviews, topic.question, question, say)
        elif not (faq and question.factual):
            sentences.append(say("topic.unmentioned", name=tally.name))
    if not question.factual and question.form != "figure":
        sentences.append(comparison(topic.entities, say))
    return " ".join(filter(None, sentences))


def verdict_text(tally: Tally, footing: Footing, named: bool, say: Replies = ENGLISH) -> str:
    if tally.verdict is None:
        return ""
    is_split = tally.yes and tally.no
    if tally.verdict == "mixed":
        key = "disputed" if is_split else "against_faq"
        if not (footing.is_said("yes") and footing.is_said("no")):
            if footing.faq:
                return ""
            key = "unsettled"
    elif (firmness := footing.firmness(tally.verdict)) != "firm":
        key = f"{firmness}_{tally.verdict}"
    else:
        key = f"mostly_{tally.verdict}" if is_split else tally.verdict
    text = say(f"verdict.{key}")
    return say("verdict.named", name=tally.name, verdict=text) if named else f"{capitalized(text)}."


def comparison(tallies: Sequence[Tally], say: Replies = ENGLISH) -> str:
    """The verdict between entities, or "" unless two of them have reviews on the topic."""
    if sum(tally.mentions > 0 for tally in tallies) < 2:
        return ""
    best = winner(tallies)
    return say("topic.winner", name=best.name) if best else say("topic.no_winner")


def serious_report(evidence: Sequence[Evidence], question: str, say: Replies = ENGLISH) -> str:
    """Quotes the first report of something like bed bugs or theft, or gives "" if there is none."""
    serious = [item for item in evidence if item.serious]
    if not serious:
        return ""
    reports = len({(item.entity, item.document) for item in serious})
    return say("topic.serious", n=reports, quote=quote(serious[0], question, say))


def capitalized(text: str) -> str:
    at = text.startswith(("¿", "¡")) + 1
    return text[:at].upper() + text[at:]


def _counts(tally: Tally, question: Question, values: Sequence[Value], say: Replies) -> str:
    key = "share"
    if tally.mentions <= THIN_EVIDENCE:
        key = "few_reviews" if tally.mentions == tally.reviews else "few_mentions"
    share = say(f"topic.{key}", n=tally.mentions, reviews=tally.reviews, name=tally.name)
    if question.form == "figure":
        return f"{share}. {_figures(values, say)}"
    if tally.yes or tally.no:
        split = _split(tally, ("yes", "no"), say) if tally.mentions > 1 else ""
    else:
        split = "" if question.factual else _split(tally, _POLARITIES, say)
    return say("topic.split", share=share, split=split) if split else f"{share}."


def _figures(values: Sequence[Value], say: Replies) -> str:
    firsts: dict[str, Value] = {}
    for value in values:
        firsts.setdefault(value.text.lower(), value)
    cited = [f"{value.text} [{value.citation}]" for value in firsts.values()]
    if not cited:
        return say("figures.none")
    key = "figures.some" if len(cited) > _FIGURES_SHOWN else "figures.all"
    return say(key, n=len(cited), figures=say.listed(cited[:_FIGURES_SHOWN]))


def _split(tally: Tally, sides: Sequence[str], say: Replies) -> str:
    ranked = _ranked(tally, sides)
    if ranked[0][1] == tally.mentions:
        return say(f"all.{ranked[0][0]}", n=tally.mentions)
    return say.listed([say(f"some.{side}", n=count) for side, count in ranked])


def _ranked(tally: Tally, sides: Sequence[str]) -> list[tuple[str, int]]:
    counts = [(side, count) for side in sides if (count := getattr(tally, side))]
    return sorted(counts, key=lambda side: -side[1])


def _quotes(
    tally: Tally, reviews: Sequence[Evidence], asked: str, question: Question, say: Replies
) -> list[str]:
    """A serious report is always quoted. It stands for its side unless most complaints are mild."""
    grave = {item.document for item in reviews if item.serious}
    alone = grave and 2 * len(grave) >= tally.negative + tally.mixed
    mild = [e for e in reviews if not e.serious and not (alone and e.polarity == "negative")]
    field = "stance" if tally.yes or tally.no else "polarity"
    reports = field == "polarity" and (question.factual or question.form == "figure")
    chosen = list(_of_two_reviews(mild) if reports else _of_each_side(tally, mild, field))
    text = ""
    if chosen or not grave:
        first, *rest = chosen or mild[:1]
        text = say("topic.says", mentions=tally.mentions, quote=quote(first, asked, say))
        for other in rest:
            who = "also" if other.document == first.document else "another"
            key = f"topic.{'and' if reports else 'but'}_{who}"
            text = say(key, first=text, quote=quote(other, asked, say))
    return [text and f"{text}.", serious_report(reviews, asked, say)]


def _of_each_side(tally: Tally, evidence: Sequence[Evidence], field: str) -> Iterator[Evidence]:
    seen: set[str | None] = {None, "neutral"}
    for item in evidence:
        if (side := getattr(item, field)) not in seen:
            count = getattr(tally, side) + (tally.mixed if field == "polarity" else 0)
            share = count / tally.mentions
            is_sound = item.score >= _SURE and (field == "polarity" or share >= _STRAY_STANCES)
            if len(seen) == 2 or is_sound or share > _SMALL_MINORITY:
                yield item
            seen.add(side)


def _of_two_reviews(evidence: Sequence[Evidence]) -> Iterator[Evidence]:
    yield from evidence[:1]
    others = [e for e in evidence if e.document != evidence[0].document and e.score >= _SURE]
    yield from others[:1]
