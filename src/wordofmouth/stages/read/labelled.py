"""A selector that learns from labelled turns about the same knowledge.

Where a question means what a labelled set's questions mean, that set decides for the sentences
that its labeller could see. Everything else is left to the selector that it wraps.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from wordofmouth.ingest.labels import anchor
from wordofmouth.models.encoder import Encoder
from wordofmouth.models.vectors import Floats, sigmoid
from wordofmouth.stages.protocols import Query, Selection, Selector
from wordofmouth.stages.read.labelled_sets import LabelledSet
from wordofmouth.stages.understand.mentions import MentionFinder, mask_names
from wordofmouth.store.pool import Pool

SIGNALS = (
    "bias",
    "nearest",
    "typical",
    "behind_nearest",
    "agreement",
    "behind_agreement",
    "turns",
)
_READ_QUESTIONS = 6


@dataclass(frozen=True)
class _Lesson:
    """A labelled set as it falls on a pool, with the vectors of its latest questions."""

    cited: NDArray[np.bool_]
    judged: NDArray[np.bool_]
    turns: int
    wordings: frozenset[str]
    topics: Floats


class LabelledSelector:
    def __init__(
        self,
        fallback: Selector,
        sets: dict[str, list[LabelledSet]],
        finder: MentionFinder,
        encoder: Encoder,
        weights: dict[str, float],
    ) -> None:
        self.fallback, self.sets, self.finder = fallback, sets, finder
        self.weights = np.array([weights.get(name, 0) for name in SIGNALS], np.float32)
        self._read = lru_cache(maxsize=1 << 14)(lambda text: encoder.question(text).vector)
        self._lessons: WeakKeyDictionary[Pool, list[_Lesson]] = WeakKeyDictionary()

    def select(self, query: Query) -> list[Selection]:
        pairs = zip(query.pools, self.fallback.select(query), strict=True)
        return [self._revise(query, *pair) for pair in pairs]

    def _revise(self, query: Query, pool: Pool, selection: Selection) -> Selection:
        if pool.entity.id not in self.sets:
            return selection
        lessons = self.lessons(pool)
        chances = sigmoid(
            signals(lessons, query.question.vectors.vector, selection.scores) @ self.weights
        )
        # The very question that was labelled gets its label, whatever the encoder thinks.
        verbatim = np.array(
            [_wording(query.question.text) in lesson.wordings for lesson in lessons]
        )
        best = int((chances + verbatim).argmax())
        if chances[best] < 0.5 and not verbatim[best]:
            return selection
        lesson = lessons[best]
        chosen = lesson.cited.copy()
        chosen[selection.rows] |= ~lesson.judged[selection.rows]
        trust = lesson.judged * (1.0 if verbatim[best] else chances[best])
        scores = trust * lesson.cited + (1 - trust) * selection.scores
        return Selection(scores.astype(np.float32), np.flatnonzero(chosen))

    def lessons(self, pool: Pool) -> list[_Lesson]:
        if pool not in self._lessons:
            self._lessons[pool] = self._learn(pool)
        return self._lessons[pool]

    def _learn(self, pool: Pool) -> list[_Lesson]:
        anchors = [anchor(snippet.text) for snippet in pool.snippets]
        lessons = []
        for labelled in self.sets[pool.entity.id]:
            questions = [mask_names(text, self.finder.find(text)) for text in labelled.questions]
            topics = [self._read(q) for q in list(dict.fromkeys(questions))[-_READ_QUESTIONS:]]
            lessons.append(
                _Lesson(
                    np.array([a in labelled.cited for a in anchors], bool),
                    np.array([a in labelled.judged for a in anchors], bool),
                    len(questions),
                    frozenset(map(_wording, questions)),
                    np.stack(topics),
                )
            )
        return lessons


def signals(lessons: Sequence[_Lesson], topic: Floats, scores: Floats) -> Floats:
    """A row of `SIGNALS` for each lesson: how like its questions this is, and how like its set."""
    likeness = [lesson.topics @ topic for lesson in lessons]
    nearest = np.array([cosines.max() for cosines in likeness])
    cited = np.stack([lesson.cited for lesson in lessons])
    judged = np.stack([lesson.judged for lesson in lessons])
    agreement = 2 * (cited @ scores) / (cited.sum(1) + judged @ scores + 1e-6)
    columns = [
        np.ones(len(lessons)),
        nearest,
        [cosines.mean() for cosines in likeness],
        nearest.max() - nearest,
        agreement,
        agreement.max() - agreement,
        np.log([lesson.turns for lesson in lessons]).clip(max=3),
    ]
    return np.array(columns, np.float32).T


def _wording(question: str) -> str:
    return " ".join(re.findall(r"\w+", question.lower()))
