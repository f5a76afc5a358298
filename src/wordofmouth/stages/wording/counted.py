"""The `counted` wording: the verdict or the figures, the counts, and a quote from each side."""

from collections.abc import Iterator, Sequence

from wordofmouth.answer import Evidence, Tally, Topic, Value
from wordofmouth.stages.aggregate.comparison import winner
from wordofmouth.stages.plan import Plan, Question
from wordofmouth.stages.wording.quotes import quote

NOT_NEEDED = "That is not a question for the reviews."
THIN_EVIDENCE = 2
_FIGURES_SHOWN = 6
# A small minority is quoted only where the reader is sure that it speaks to the question.
_SURE, _SMALL_MINORITY = 0.7, 0.25
# Below this share, a yes or a no against the rest is most often a misreading.
_STRAY_STANCES = 0.14


def counted_text(topics: Sequence[Topic], questions: Sequence[Question]) -> str:
    if len(topics) == 1:
        return topic_text(topics[0], questions[0])
    return " ".join(
        f"{topic.question[0].upper()}{topic.question[1:]} {topic_text(topic, question)}"
        for topic, question in zip(topics, questions, strict=True)
    )


def no_evidence_text(tallies: Sequence[Tally], nearby: str | None) -> str:
    names = listed([tally.name for tally in tallies], "or")
    text = f"Nothing in the reviews or FAQs of {names} answers that."
    return f'{text} They do speak of something close: ask "{nearby}"' if nearby else text


def clarify_text(plan: Plan) -> str:
    opening = f"I have no reviews of {plan.unknown_name}. " if plan.unknown_name else ""
    names = [entity.name for entity in plan.candidates]
    labels = [
        f"{entity.name} ({entity.id})" if names.count(entity.name) > 1 else entity.name
        for entity in plan.candidates
    ]
    if not labels:
        return f"{opening}Which one do you mean? Please give its name."
    if len(labels) == 1:
        return f"{opening}Do you mean {labels[0]}?"
    return f"{opening}Which one do you mean: {listed(labels, 'or')}?"


def topic_text(topic: Topic, question: Question) -> str:
    sentences: list[str] = []
    for tally in topic.entities:
        evidence = [item for item in topic.evidence if item.entity == tally.id]
        reviews = [item for item in evidence if item.kind == "review"]
        faq = next((item for item in evidence if item.kind == "faq"), None)
        faq = faq if question.factual or not tally.mentions else None
        sentences.append(verdict_text(tally, named=len(topic.entities) > 1))
        if faq:
            sentences.append(f"The FAQ of {tally.name} says {quote(faq, topic.question)}.")
        if tally.mentions:
            cited = {item.citation for item in reviews}
            values = [value for value in topic.values if value.citation in cited]
            sentences.append(_counts(tally, question, values))
            sentences += _quotes(tally, reviews, topic.question, question)
        elif not (faq and question.factual):
            sentences.append(f"No review of {tally.name} mentions this.")
    if not question.factual and question.form != "figure":
        sentences.append(comparison(topic.entities))
    return " ".join(filter(None, sentences))


def verdict_text(tally: Tally, named: bool) -> str:
    if tally.verdict is None:
        return ""
    if tally.verdict != "mixed":
        text = f"mostly {tally.verdict}" if tally.yes and tally.no else tally.verdict
    else:
        text = "reviews disagree" if tally.yes and tally.no else "the FAQ and the reviews disagree"
    return f"For {tally.name}, {text}." if named else f"{text[0].upper()}{text[1:]}."


def comparison(tallies: Sequence[Tally]) -> str:
    """The verdict between entities, or "" unless two of them have reviews on the topic."""
    if sum(tally.mentions > 0 for tally in tallies) < 2:
        return ""
    best = winner(tallies)
    if best is None:
        return "The counts show no clear winner."
    return f"{best.name} has the better reviews on this."


def serious_report(evidence: Sequence[Evidence], question: str) -> str:
    """Quotes the first report of something like bed bugs or theft, or gives "" if there is none."""
    serious = [item for item in evidence if item.serious]
    if not serious:
        return ""
    reports = len({(item.entity, item.document) for item in serious})
    who = "One reports" if reports == 1 else f"{reports:,} report"
    return f"{who} something serious: {quote(serious[0], question)}."


def _counts(tally: Tally, question: Question, values: Sequence[Value]) -> str:
    verb = "mentions" if tally.mentions == 1 else "mention"
    share = f"{tally.mentions:,} of the {tally.reviews:,} reviews of {tally.name} {verb} this"
    if tally.mentions == tally.reviews <= THIN_EVIDENCE:
        noun = "review" if tally.reviews == 1 else "reviews"
        share = f"With only {tally.reviews} {noun} of {tally.name}, there is little to go on"
    elif tally.mentions <= THIN_EVIDENCE:
        share = f"Only {share}, so there is little to go on"
    if question.form == "figure":
        return f"{share}. {_figures(values)}"
    split = _stances(tally) if tally.yes or tally.no else "" if question.factual else _sides(tally)
    return f"{share}: {split}." if split else f"{share}."


def _figures(values: Sequence[Value]) -> str:
    firsts: dict[str, Value] = {}
    for value in values:
        firsts.setdefault(value.text.lower(), value)
    cited = [f"{value.text} [{value.citation}]" for value in firsts.values()]
    if len(cited) < 2:
        return f"The figure given is {cited[0]}." if cited else "No figure is given."
    opening = "The figures given " + ("include" if len(cited) > _FIGURES_SHOWN else "are")
    return f"{opening} {listed(cited[:_FIGURES_SHOWN], 'and')}."


def _stances(tally: Tally) -> str:
    sides = _ranked(tally, ("yes", "no"))
    if tally.mentions == sides[0][1]:
        subject = {1: "", 2: "both"}.get(tally.mentions, "all")
        return subject and f"{subject} say {sides[0][0]}"
    return listed([f"{n:,} {'says' if n == 1 else 'say'} {side}" for side, n in sides], "and")


def _sides(tally: Tally) -> str:
    sides = _ranked(tally, ("positive", "negative", "mixed", "neutral"))
    if len(sides) == 1:
        subject = {1: "it is", 2: "both are"}.get(tally.mentions, "all are")
        return f"{subject} {sides[0][0]}"
    return listed([f"{n:,} {'is' if n == 1 else 'are'} {side}" for side, n in sides], "and")


def _ranked(tally: Tally, sides: Sequence[str]) -> list[tuple[str, int]]:
    counts = [(side, count) for side in sides if (count := getattr(tally, side))]
    return sorted(counts, key=lambda side: -side[1])


def _quotes(tally: Tally, reviews: Sequence[Evidence], asked: str, question: Question) -> list[str]:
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
        text = f"{'It' if tally.mentions == 1 else 'One'} says {quote(first, asked)}"
        for other in rest:
            who = "also" if other.document == first.document else "another says"
            text += f", {'and' if reports else 'but'} {who} {quote(other, asked)}"
    return [text and f"{text}.", serious_report(reviews, asked)]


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


def listed(items: Sequence[str], conjunction: str) -> str:
    *most, last = items
    return f"{', '.join(most)} {conjunction} {last}" if most else last
