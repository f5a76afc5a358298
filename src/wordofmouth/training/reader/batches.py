"""Draws what one step learns from: parts of pools, with their questions reworded and misspelt."""

import math
import random
import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordofmouth.errors import WomError
from wordofmouth.training.reader.corpus import Corpus
from wordofmouth.training.reader.pools import (
    NAME,
    POLARITY_MARKS,
    STANCE_MARKS,
    Ask,
    LabelledPool,
)
from wordofmouth.training.reader.settings import Draws
from wordofmouth.training.reader.swaps import Swaps

UNKNOWN = -100
TAUGHT_SOURCES = ("labelled", "unlabelled", "pools", "own", "paraphrases")
_BORROWED_QUESTIONS, _SWAPPED_SHARE, _CUT_SHARE = 20, 0.4, 0.25
_LEANS_BACK = re.compile(r"(?:it|they|this|that|he|she|but|and|so)\b", re.IGNORECASE)
_SUBJECT = re.compile(
    r"(?:(?<=^Is )|(?<=^Does ))(?:it|this)\b"
    r"|\b(?:this|the) (?:hotel|place|restaurant|product|game)\b"
)
_QUALITY = re.compile(r"(Is|Are) the ((?:[a-z]+ )?[a-z]+) ([a-z]+)\?")
_NO_QUALITY = re.compile(r".*(?:enough|included|ok|okay|there|much|work| too | a | any ).*")
_HAVING = "Does it have", "Do they have", "Has it got", "Does {} have"
_LONG_WORD = re.compile(r"[a-z]{5,}")


@dataclass
class Part:
    """`targets[question, sentence]` has relevance, polarity and stance, each perhaps `UNKNOWN`.

    `clean` has the questions before they were misspelt or given a name.
    """

    source: str
    reviews: list[list[str]]
    questions: list[str]
    clean: list[str]
    targets: NDArray[np.int64]
    serious: list[float] | None


class Batches:
    """A step's draw depends on its number alone, so a resumed run sees what a whole one would."""

    def __init__(self, corpus: Corpus, settings: Draws, taught: bool = False) -> None:
        self._corpus, self._settings, self._taught = corpus, settings, taught
        if unknown := (settings.shares | settings.extras).keys() - corpus.keys():
            raise WomError(f"There is no source {min(unknown)!r}. Use {', '.join(corpus)}.")
        if "own" in settings.shares | settings.extras and not corpus["own"]:
            raise WomError("The source 'own' has no pools. Set `pools` to their folders.")
        if not (names := [name for name in settings.shares if corpus[name]]):
            raise WomError("No source in `shares` has pools. Supply one, or add `pools = 1`.")
        shares = [settings.shares[name] for name in names]
        self._sources = random.Random(settings.seed).choices(names, shares, k=settings.steps)
        self._asked_of: dict[str, list[str]] = defaultdict(list)
        pools = [*corpus.get("labelled", ()), *corpus["pools"]]
        self._swaps = Swaps(sentence for pool in pools for sentence in pool.sentences)
        for pool in pools:
            self._asked_of[pool.about] += [ask.questions[0] for ask in pool.asks]

    def draw(self, step: int) -> list[Part]:
        rng, source = random.Random(f"{self._settings.seed}/{step}"), self._sources[step]
        pool = self._pool(source, self._sources[:step].count(source))
        borrowed = self._asked_of[pool.about] if self._taught and source in TAUGHT_SOURCES else []
        wanted = _BORROWED_QUESTIONS if pool.asks else self._settings.questions
        parts = [self._part(source, pool, rng, rng.sample(borrowed, min(len(borrowed), wanted)))]
        for source, count in self._settings.extras.items():
            places = range(count * step, count * (step + 1)) if self._corpus[source] else ()
            parts += [self._part(source, self._pool(source, at), rng, []) for at in places]
        return parts

    def _pool(self, source: str, drawn: int) -> LabelledPool:
        """None comes twice before all have come once."""
        epoch, place = divmod(drawn, len(pools := self._corpus[source]))
        return random.Random(f"{self._settings.seed}/{epoch}").sample(pools, len(pools))[place]

    def _part(self, source: str, pool: LabelledPool, rng: random.Random, more: list[str]) -> Part:
        ends = np.cumsum([len(review) for review in pool.reviews]).tolist()
        reviews, rows = list[list[str]](), list[int]()
        room = math.inf if source == "paraphrases" else self._settings.words
        for review, end in rng.sample(list(zip(pool.reviews, ends, strict=True)), len(ends)):
            if room > 0:
                reviews += [review] if source == "benchmark" else _perhaps_cut(review)
                rows += range(end - len(review), end)
                room -= sum(len(sentence.split()) for sentence in review)
        # Where there are too many questions, most of those dropped have no evidence here.
        asks = sorted(pool.asks, key=lambda a: rng.random() + 0.4 * a.marks.keys().isdisjoint(rows))
        worded = [_worded(ask, rows, rng) for ask in asks[: self._settings.questions]]
        shown = [sentence for review in reviews for sentence in review]
        swapped = round(_SWAPPED_SHARE * len(more))
        more = [self._swaps.within(own, shown, rng) for own in more[:swapped]] + more[swapped:]
        targets = np.full((len(worded) + len(more), len(rows), 3), UNKNOWN)
        for number, (_, own) in enumerate(worded):
            targets[number] = own
        clean = [question for question, _ in worded] + more
        questions = [roughened(question, pool.about, rng) for question in clean]
        serious = None if pool.serious is None else [float(row in pool.serious) for row in rows]
        return Part(source, reviews, questions, clean, targets, serious)


def _perhaps_cut(review: list[str]) -> list[list[str]]:
    """Real reviews are often one bare sentence. A review is always cut the same way, or never."""
    rng = random.Random(review[0])
    if rng.random() > _CUT_SHARE:
        return [review]
    pieces: list[list[str]] = []
    for sentence in review:
        pieces += [] if pieces and _LEANS_BACK.match(sentence) else [[]]
        pieces[-1].append(sentence.rstrip(".") if rng.random() < 0.3 else sentence)
    return pieces


def _worded(ask: Ask, rows: list[int], rng: random.Random) -> tuple[str, list[list[int]]]:
    question = rng.choice(ask.questions + ask.opposites)
    stances = STANCE_MARKS if question in ask.questions else "ny."

    def target(row: int) -> list[int]:
        if row not in ask.marks:
            return [UNKNOWN if row in ask.unsure else 0, UNKNOWN, UNKNOWN]
        known = map(str.index, (POLARITY_MARKS, stances), ask.marks[row])
        return [1, *known, UNKNOWN, UNKNOWN][:3]

    return question, list(map(target, rows))


def roughened(question: str, about: str, rng: random.Random) -> str:
    """As people type it: with a name in it, a slip of the hand, or no question mark."""
    question = as_a_possession(question, rng) if rng.random() < 0.3 else question
    if NAME in question and rng.random() < 0.3:
        question = question.replace(NAME, rng.choice(["it", f"the {about or 'place'}"]))
    elif NAME not in question and rng.random() < 0.2:
        name = rng.choice([NAME, f"the {NAME}"])
        question, named = _SUBJECT.subn(name, question, count=1)
        if not named:
            forms = "{0} at {1}?", "{0} with {1}?", "{0} for {1}?", "{1}: {0}?", "At {1}, {0}?"
            question = rng.choice(forms).format(question.rstrip("?."), name)
    if rng.random() < 0.08 and (words := list(_LONG_WORD.finditer(question))):
        word = rng.choice(words)
        at = rng.randrange(word.start() + 1, word.end() - 1)
        pair = question[at : at + 2]
        slip = rng.choice([pair[1], pair[::-1], pair[0] + pair])
        question = question[:at] + slip + question[at + 2 :]
    return question.rstrip("?") if rng.random() < 0.1 else question


def as_a_possession(question: str, rng: random.Random) -> str:
    """ "Does it have small rooms?" for "Are the rooms small?": not all that one has is good."""
    if not (found := _QUALITY.fullmatch(question)) or _NO_QUALITY.fullmatch(question):
        return question
    verb, thing, quality = found.groups()
    article = rng.choice(["a ", ""]) * (verb == "Is")
    return f"{rng.choice(_HAVING)} {article}{quality} {thing}?"
