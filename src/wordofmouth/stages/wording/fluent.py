"""The rules' part of a reworded answer: the verdict, the amounts, and who says each reason.

A reason is always one reviewer's, and cited. Doubtful sentences are often near misses. So a verdict
or a side rests on sure ones, and a number is given only where it counts no others.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from wordofmouth.answer import Evidence, Tally, Topic
from wordofmouth.languages.replies import ENGLISH, fluent_replies
from wordofmouth.stages.plan import Question
from wordofmouth.stages.wording import counted
from wordofmouth.stages.wording.footing import CERTAIN, LIKELY, SURE, Footing
from wordofmouth.stages.wording.quotes import marked, quote
from wordofmouth.stages.wording.retelling import grammar

# Gives a sentence's checked clause, if it has one.
Tell = Callable[[Evidence], str | None]

_TRIES, _CLOSEST, _FIGURES_SHOWN, _FRESH_WORDS = 4, 3, 4, 2
_SHORT = 120  # Characters. Longer sentences are retold less well.
_MOST, _MINORITY = 2 / 3, 1 / 3
# A smaller minority of stances is most often a misreading, unless a clause of it reads the same.
_STRAY = 0.25
_say = fluent_replies("en")


@dataclass(frozen=True)
class Part:
    """What one entity's reviews say on one topic. It is `brief` in an answer with several."""

    topic: Topic
    tally: Tally
    footing: Footing
    brief: bool

    @property
    def question(self) -> Question:
        return self.footing.question

    @cached_property
    def candidates(self) -> list[list[Evidence]]:
        """For each side, the sentences to try as its reason. A serious report is only quoted."""
        valued = {value.citation for value in self.topic.values}
        sides, larger = [*self._sides.values()], next(iter(self._counts), None)
        if not sides:
            sides = [self._sure(None, LIKELY) or self._reviews[:_CLOSEST]]
        elif larger not in self._sides and (likely := self._sure(larger, LIKELY)):
            sides = [likely, *sides]
        elif [*self._sides] == [larger] and not any(map(self._is_quotable, sides[0])):
            sides = [self._sure(larger, LIKELY)]
        mild = ([item for item in side if not item.serious] for side in sides)

        def order(item: Evidence) -> tuple[bool, ...]:
            is_named = self.footing.names(item.text)
            is_long, is_doubtful = len(item.text) > _SHORT, item.score < SURE
            return item.citation not in valued, is_doubtful, is_long, not is_named

        return [sorted(side, key=order)[:_TRIES] for side in mild]

    def text(self, tell: Tell) -> str:
        tally, named = self.tally, len(self.topic.entities) > 1
        faqs = [e for e in self.topic.evidence if e.entity == tally.id and e.kind == "faq"]
        if not tally.mentions or (faqs and self.question.factual):
            sentences = [counted.verdict_text(tally, self.footing, named)]
            for faq in faqs[:1]:
                words = quote(faq, self.topic.question)
                sentences.append(ENGLISH("topic.faq", name=tally.name, quote=words))
            if not tally.mentions:
                sentences.append(ENGLISH("topic.unmentioned", name=tally.name))
            sentences.append(self._reasons("", tell) if self._sure() else "")
        elif opening := self._opening("" if named else _say("opening.of", name=tally.name)):
            opening = _say("opening.named", name=tally.name, text=opening) if named else opening
            sentences = [f"{counted.capitalized(opening)}.", self._reasons("", tell)]
        else:
            reasons = self._reasons(_say("opening.of", name=tally.name), tell)
            sentences = [reasons or _say("opening.unclear", name=tally.name)]
        return " ".join(filter(None, [*sentences, self._serious()]))

    @cached_property
    def _reviews(self) -> list[Evidence]:
        return [e for e in self.topic.evidence if e.entity == self.tally.id and e.kind == "review"]

    def _is_quotable(self, item: Evidence) -> bool:
        return len(item.text) <= _SHORT and self.footing.names(item.text)

    def _sure(self, side: str | None = None, least: float = SURE) -> list[Evidence]:
        own = {(h.snippet.document, h.snippet.sentence) for h in self.footing.sure(side, least)}
        return [item for item in self._reviews if (item.document, item.sentence) in own]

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
    def _sides(self) -> dict[str, list[Evidence]]:
        """The sure sentences of each side that has any. A minority's must be beyond doubt."""
        sides: dict[str, list[Evidence]] = {}
        for side, count in self._counts.items():
            own = self._sure(side)
            if sides and count <= _MINORITY * self.tally.mentions:
                own = own if self.question.form == "yes_no" else self._sure(side, LIKELY)
                certain = {item.citation for item in self._sure(side, CERTAIN)}
                own = [e for e in own if e.citation in certain or self.footing.names(e.text)]
            if side == "no" and self.question.factual and len(self._counts) > 1:
                # A complaint about a thing is easily read as saying that there is none.
                own = [item for item in own if grammar("en").negates(item.text)]
            if own:
                sides[side] = own
        return sides

    def _opening(self, of: str) -> str:
        """It is empty where nothing is sure but what single reviewers say."""
        tally, form, side = self.tally, self.question.form, next(iter(self._counts), "")
        if form == "figure":
            return self._figures(of)
        certain = [self.footing.reviews(own, CERTAIN) for own in self._counts or [None]]
        is_exact = len(set().union(*certain)) == tally.mentions and (
            len(self._sides) == len(self._counts)
        )
        amounts, n = "exact" if is_exact else "rough", getattr(tally, side, 0)
        is_led = tally.verdict == side if form == "yes_no" else n >= _MOST * tally.mentions
        firmness = self.footing.firmness(side) if is_led and side else "possible"
        if firmness == "possible" and len(self._sides) > 1 and tally.mentions > 1:
            shown = self._counts if form == "yes_no" else ("positive", "negative", "mixed")
            sides = [_say(f"side.{own}", n=k) for own in shown if (k := getattr(tally, own))]
            return _say(f"{amounts}.divided", of=of, sides=ENGLISH.listed(sides)) if sides else ""
        is_all = n == tally.mentions
        if form != "yes_no" and firmness == "firm":
            key = f"{amounts}.{'all' if is_all else 'most'}"
        elif form != "yes_no":
            is_leaning = firmness == "probable" and n > 1
            key = "exact.mentioned" if is_exact else "rough.leaning" if is_leaning else ""
        elif firmness == "firm":
            is_alone = len(self._counts) > len(self._sides)
            key = f"{amounts}.{'unanimous' if is_all else 'overall' if is_alone else 'verdict'}"
            side = ENGLISH(f"verdict.{'mostly_' * (len(self._sides) > 1)}{side}")
        else:
            is_lone = is_exact and tally.mentions == 1
            key = f"{'exact.lone' if is_lone else 'rough.probable'}_{side}"
            key = key if firmness == "probable" else ""
        return key and _say(key, of=of, side=side, n=n, mentions=tally.mentions)

    def _figures(self, of: str) -> str:
        sure = {item.citation: item for item in self._sure()}
        firsts = {v.text.lower(): v for v in reversed(self.topic.values) if v.citation in sure}
        shown = sorted(firsts.values(), key=lambda value: value.citation)[:_FIGURES_SHOWN]
        if not shown:
            has_any = any(value.entity == self.tally.id for value in self.topic.values)
            return "" if has_any else _say("opening.no_figure", of=of)
        figures = ENGLISH.listed([f"{value.text} [{value.citation}]" for value in shown])
        reviews = _reviews_in([sure[value.citation] for value in shown])
        return _say("opening.figures", n=reviews, of=of, figures=figures)

    def _reasons(self, of: str, tell: Tell) -> str:
        """A reason from each side, or a second from the only one if it has something to add."""
        chosen: list[Evidence] = []
        for side, count in zip(self.candidates, [*self._counts.values(), 0], strict=False):
            is_stray = self.tally.verdict in ("yes", "no") and count <= _STRAY * self.tally.mentions
            quoted = [] if is_stray and chosen else side[:1]
            chosen += list(islice(filter(tell, side), 1)) or quoted
        if not chosen:
            return ""
        turn, first = "but", chosen[0]
        if len(chosen) == 1 and not self.brief:
            turn, chosen = "and", [first, *islice(self._further(first, tell), 1)]
        key = "reason.first" if first.score >= LIKELY else "reason.closest"
        text = _say(key, of=of, words=self._words(first, tell))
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
            is_clear = item.score >= CERTAIN and len(item.text) <= _SHORT
            is_other = is_clear and item.document != first.document
            if is_other and is_fresh(item.text) and is_fresh(tell(item)):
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
