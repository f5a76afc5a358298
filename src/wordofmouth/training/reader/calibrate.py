"""Fits a reader's cuts on held-out pools, and the weights of `--labelled` on the benchmark."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from wordofmouth.ingest.labels import Reference, read_split
from wordofmouth.ingest.sources import open_source
from wordofmouth.models.encoder import Encoder
from wordofmouth.models.vectors import NAME_MASK, Floats, Rows
from wordofmouth.stages.read import labelled
from wordofmouth.stages.read.labelled_sets import read_sets
from wordofmouth.stages.read.select import Cuts, ReaderSelector
from wordofmouth.stages.read.signals import SIGNALS, signals
from wordofmouth.stages.understand.mentions import MentionFinder, mask_names
from wordofmouth.store.pool import Entity, Pool, Snippet
from wordofmouth.training.reader.pools import NAME, Ask, LabelledPool

# How much a question that is rightly left unanswered is worth, beside the F1 of the others.
_SILENCE_WEIGHT = 0.25
_FLOORS = 0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6


@dataclass(frozen=True)
class Case:
    """A held-out question, with the signals of its hopeful `rows` and each row's review."""

    ask: Ask
    rows: Rows
    table: Floats
    reviews: NDArray[np.intp]

    def f1(self, cuts: Cuts) -> float:
        """Of the reviews found, where borderline ones count neither way. 1 for a right silence."""
        gold = set(self.reviews[list(self.ask.marks)].tolist())
        unsure = set(self.reviews[list(self.ask.unsure)].tolist()) - gold
        chosen = self.rows[cuts.choose(cuts.chances(self.table)).rows]
        found = set(self.reviews[chosen].tolist()) - unsure
        return 2 * len(gold & found) / (len(gold) + len(found)) if gold or found else 1.0


def as_pool(labelled_pool: LabelledPool, encoder: Encoder) -> Pool:
    snippets = [
        Snippet("review", str(doc_id), text, (0, len(text)), number)
        for doc_id, review in enumerate(labelled_pool.reviews)
        for number, text in enumerate(review)
    ]
    return Pool(
        Entity("", ""),
        len(labelled_pool.reviews),
        snippets,
        encoder.sentences(labelled_pool.reviews),
        is_faq=np.zeros(len(snippets), bool),
        follows=np.array([bool(snippet.sentence) for snippet in snippets]),
    )


def cases_of(pools: Sequence[LabelledPool], encoder: Encoder) -> Iterator[Case]:
    for own in pools:
        pool = as_pool(own, encoder)
        for ask in own.asks:
            question = encoder.question(ask.questions[0].replace(NAME, NAME_MASK))
            yield Case(ask, *signals(encoder.matcher, question, pool), (~pool.follows).cumsum())


def fit_cuts(cases: Sequence[Case]) -> Cuts:
    tables, targets, weights = [], [], []
    for case in cases:
        sure = ~np.isin(case.rows, list(case.ask.unsure))
        tables.append(case.table[sure])
        targets += np.isin(case.rows[sure], list(case.ask.marks)).tolist()
        weights += [(len(case.ask.marks) + 2) ** -0.5] * int(sure.sum())
    fitted = _logistic(SIGNALS, np.concatenate(tables), targets, weights)

    def merit(cuts: Cuts) -> float:
        f1, silent = scores(cases, cuts)
        return f1 + _SILENCE_WEIGHT * silent

    return max((Cuts(fitted, floor=floor) for floor in _FLOORS), key=merit)


def scores(cases: Sequence[Case], cuts: Cuts) -> tuple[float, float]:
    """The mean F1 of the questions that have an answer, and the share of the others left so."""
    marks = np.array([case.f1(cuts) for case in cases])
    answered = np.array([bool(case.ask.marks) for case in cases])
    f1, silent = (float(marks[own].sum() / max(own.sum(), 1)) for own in (answered, ~answered))
    return f1, silent


def fit_labelled(dstc11: Path, encoder: Encoder, cuts: Cuts) -> dict[str, float]:
    """Learn when a set of train is a val turn's own, also with the turn's topic left out."""
    selector, tables, targets, asked = ReaderSelector(encoder, cuts), [], [], []
    with open_source(dstc11 / "knowledge.json", encoder) as store:
        finder, sets = MentionFinder(store), read_sets([dstc11 / "train"], store)
        learner = labelled.LabelledSelector(selector, sets, finder, encoder, {})
        for turns, label in zip(*read_split(dstc11 / "val"), strict=True):
            for entity in sorted(sets.keys() & label.entities):
                pool, text = store.pool(entity), turns[-1].text
                question = encoder.question(mask_names(text, finder.find(text)))
                gold = np.array([Reference.of(entity, s) in label.knowledge for s in pool.snippets])
                chances, lessons = selector.choose(question, pool).scores, learner.lessons(pool)
                others = [x for x in lessons if 2 * (x.cited & gold).sum() < x.cited.sum()]
                for offered in filter(None, (lessons, others)):
                    tables.append(labelled.signals(offered, question.vector, chances))
                    targets += [bool((lesson.cited == gold).all()) for lesson in offered]
                    asked += [hash((entity, gold.tobytes()))] * len(offered)
    _, sets_asked, counts = np.unique(asked, return_inverse=True, return_counts=True)
    weights = (counts.mean() / counts[sets_asked]) ** 0.5
    return _logistic(labelled.SIGNALS, np.concatenate(tables), targets, weights.tolist())


def _logistic(
    names: Sequence[str], table: Floats, targets: list[bool], weights: list[float]
) -> dict[str, float]:
    model = LogisticRegression(C=10, fit_intercept=False, max_iter=2000).fit(
        table, targets, weights
    )
    return dict(zip(names, model.coef_[0].astype(float).round(3).tolist(), strict=True))
