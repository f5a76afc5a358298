"""The rules' part of a reworded answer: the verdict, the amounts, and who says each reason.

A reason is always one reviewer's, and cited. Doubtful sentences are often near misses. So a verdict
needs a sure one, and a number is given only where it counts few others.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from wordofmouth.answer import Evidence, Tally, Topic
from wordofmouth.languages.replies import ENGLISH, fluent_replies
from wordofmouth.stages.plan import Question
from wordofmouth.stages.wording import counted
from wordofmouth.stages.wording.quotes import marked, quote
from wordofmouth.stages.wording.retelling import grammar

# Gives a sentence's checked clause, if it has one.
Tell = Callable[[Evidence], str | None]

_TRIES, _FIGURES_SHOWN, _FRESH_WORDS = 4, 4, 2
_SHORT = 120  # Characters. Longer sentences are retold less well.
_SURE, _CERTAIN, _NEARLY_ALL, _MOST = 0.7, 0.93, 0.8, 2 / 3
# A smaller minority of stances is most often a misreading, unless a clause of it reads the same.
_STRAY = 0.25
_say = fluent_replies("en")


@dataclass(frozen=True)
class Part:
    """What one entity's reviews say on one topic. It is `brief` in an answer with several."""

    topic: Topic
    question: Question
    tally: Tally
    brief: bool

    @cached_property
    def candidates(self) -> list[list[Evidence]]:
        """For each side, the sentences to try as its reason. A serious report is only quoted."""
        valued = {value.citation for value in self.topic.values}
        sides = self._sure_sides or [self._sure or self._reviews[:1]]
        mild = ([item for item in side if not item.serious] for side in sides)

        def order(item: Evidence) -> tuple[bool, bool]:
            return item.citation not in valued, len(item.text) > _SHORT

        return [sorted(side, key=order)[:_TRIES] for side in mild]

    def text(self, tell: Tell) -> str:
        tally, named = self.tally, len(self.topic.entities) > 1
        faqs = [e for e in self.topic.evidence if e.entity == tally.id and e.kind == "faq"]
        if not tally.mentions or (faqs and self.question.factual):
            sentences = [counted.verdict_text(tally, named)]
            for faq in faqs[:1]:
                words = quote(faq, self.topic.question)
                sentences.append(ENGLISH("topic.faq", name=tally.name, quote=words))
            if not tally.mentions:
                sentences.append(ENGLISH("topic.unmentioned", name=tally.name))
        else:
            opening = self._opening("" if named else _say("opening.of", name=tally.name), tell)
            opening = _say("opening.named", name=tally.name, text=opening) if named else opening
            sentences = [f"{counted.capitalized(opening)}."]
        return " ".join(filter(None, [*sentences, self._reasons(tell), self._serious()]))

    @cached_property
    def _reviews(self) -> list[Evidence]:
        return [e for e in self.topic.evidence if e.entity == self.tally.id and e.kind == "review"]

    @cached_property
    def _sure(self) -> list[Evidence]:
        return [item for item in self._reviews if item.score >= _SURE]

    @cached_property
    def _counts(self) -> dict[str, int]:
        """The reviews on each side that has any, the larger side first."""
        tally, counts = self.tally, {}
        if self.question.form == "yes_no":
            counts = {"yes": tally.yes or 0, "no": tally.no or 0}
        elif self.question.form == "open" and not self.question.factual:
            counts = {side: getattr(tally, side) + tally.mixed for side in ("positive", "negative")}
        return {side: n for side, n in sorted(counts.items(), key=lambda own: -own[1]) if n}

    @cached_property
    def _sure_sides(self) -> list[list[Evidence]]:
        """Those sides' sure sentences, or nothing unless the larger side has one."""
        sides = [[e for e in self._sure if own in (e.stance, e.polarity)] for own in self._counts]
        return list(filter(None, sides)) if sides and sides[0] else []

    def _opening(self, of: str, tell: Tell) -> str:
        tally, form, side = self.tally, self.question.form, next(iter(self._counts), "")
        if not self._sure:
            return _say("opening.unclear", of=of)
        if form == "figure":
            return self._figures(of)
        n, sure = getattr(tally, side, 0), _reviews_in(self._sure)
        amounts = "exact" if sure >= _NEARLY_ALL * tally.mentions else "rough"
        is_led = tally.verdict == side if form == "yes_no" else n >= _MOST * tally.mentions
        if not is_led and len(self._sure_sides) > 1 and tally.mentions > 1:
            shown = self._counts if form == "yes_no" else ("positive", "negative", "mixed")
            sides = [_say(f"side.{own}", n=k) for own in shown if (k := getattr(tally, own))]
            return _say(f"{amounts}.divided", of=of, sides=ENGLISH.listed(sides))
        backing = _reviews_in(self._sure_sides[0]) if is_led and self._sure_sides else 0
        is_all = n == tally.mentions
        if form != "yes_no":
            key = "mentioned" if backing < 2 else "all" if is_all else "most"
        elif not self._stands(backing, tell):
            return _say("opening.unclear", of=of)
        else:
            key = f"lone_{side}" if backing == 1 else "unanimous" if is_all else "verdict"
            side = ENGLISH(f"verdict.{'mostly_' * (len(self._counts) > 1)}{side}")
        return _say(f"{amounts}.{key}", of=of, side=side, n=n, mentions=tally.mentions, sure=sure)

    def _stands(self, backing: int, tell: Tell) -> bool:
        """A thin verdict needs a checked clause, and one review's must be certain and unopposed."""
        if not 0 < backing <= counted.THIN_EVIDENCE:
            return backing > 0
        clear = (e for e in self.candidates[0] if backing > 1 or e.score >= _CERTAIN)
        return (backing > 1 or len(self._counts) == 1) and any(map(tell, clear))

    def _figures(self, of: str) -> str:
        sure = {item.citation: item for item in self._sure}
        firsts = {v.text.lower(): v for v in reversed(self.topic.values) if v.citation in sure}
        shown = sorted(firsts.values(), key=lambda value: value.citation)[:_FIGURES_SHOWN]
        if not shown:
            return _say("opening.no_figure", of=of)
        figures = ENGLISH.listed([f"{value.text} [{value.citation}]" for value in shown])
        reviews = _reviews_in([sure[value.citation] for value in shown])
        return _say("opening.figures", n=reviews, of=of, figures=figures)

    def _reasons(self, tell: Tell) -> str:
        """A reason from each side, or a second from the only one if it has something to add."""
        chosen: list[Evidence] = []
        for side, count in zip(self.candidates, [*self._counts.values(), 0], strict=False):
            is_stray = self.question.form == "yes_no" and count <= _STRAY * self.tally.mentions
            quoted = [] if is_stray and chosen else side[:1]
            chosen += list(islice(filter(tell, side), 1)) or quoted
        if not chosen:
            return ""
        turn, first = "but", chosen[0]
        if len(chosen) == 1 and not self.brief:
            turn, chosen = "and", [first, *islice(self._further(first, tell), 1)]
        key = "reason.first" if self._sure else "reason.closest"
        text = _say(key, words=self._words(first, tell))
        for other in chosen[1:]:
            who = "also" if other.document == first.document else "another"
            text = _say(f"reason.{turn}_{who}", first=text, words=self._words(other, tell))
        return f"{text}."

    def _further(self, first: Evidence, tell: Tell) -> Iterator[Evidence]:
        content = grammar("en").content
        known = set(content(f"{tell(first)} {self.topic.question}"))

        def is_fresh(text: str | None) -> bool:
            return len(set(content(text or "")) - known) >= _FRESH_WORDS

        for item in self.candidates[0] if tell(first) and first in self.candidates[0] else ():
            if item.document != first.document and is_fresh(item.text) and is_fresh(tell(item)):
                yield item

    def _words(self, item: Evidence, tell: Tell) -> str:
        if not (clause := tell(item)):
            return f" {quote(item, self.topic.question)}"
        return marked(f"{_say('clause.reported', clause=clause)} [{item.citation}]", item)

    def _serious(self) -> str:
        if not (serious := [item for item in self._reviews if item.serious]):
            return ""
        words = quote(serious[0], self.topic.question)
        return _say("reason.serious", n=_reviews_in(serious), quote=words)


def _reviews_in(evidence: Sequence[Evidence]) -> int:
    return len({item.document for item in evidence})


def topic_text(parts: Sequence[Part], tell: Tell, labelled: bool) -> str:
    """`parts` are the entities of one topic. `labelled` puts its question first."""
    topic, question = parts[0].topic, parts[0].question
    sentences = [counted.capitalized(topic.question) * labelled]
    sentences += [part.text(tell) for part in parts]
    if not question.factual and question.form != "figure":
        sentences.append(counted.comparison(topic.entities))
    return " ".join(filter(None, sentences))
