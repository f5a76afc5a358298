"""The rows chosen from one pool: each one's polarity on the topic asked, and which to quote."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from wordofmouth.answer import Evidence, Polarity
from wordofmouth.models.reading import POLARITIES, SERIOUS, Floats, Reading
from wordofmouth.stages.protocols import Selection
from wordofmouth.stages.read.serious import is_serious
from wordofmouth.stages.understand.detect import intent_of
from wordofmouth.store.pool import Pool, Snippet

# What a liked or disliked column, and a top or bottom rating, add to the logit of their side.
# The encoder's own seldom differ by more than 4, so only its surest readings overrule a column,
# and a rating decides only the doubtful ones.
_COLUMN_LOGIT, _RATING_LOGIT = 3.5, 1.5
_SIDES = {None: 0, "liked": 1, "disliked": 2}
_TOWARDS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]], np.float32)
_FEWEST_CHARACTERS, _MOST_CHARACTERS = 25, 120
_AWKWARD = re.compile(r'\A(?:and|but|so|or)\b|"|\?\Z')


class Findings:
    """`leads` are the places of the items to quote, and `rest` the others', the best first."""

    def __init__(self, reading: Reading, pool: Pool, selection: Selection) -> None:
        rows = selection.rows[np.argsort(-selection.scores[selection.rows], kind="stable")]
        features, scores = pool.features[rows], selection.scores[rows]
        self._entity, self._scores = pool.entity.id, scores.tolist()
        self._snippets = snippets = [pool.snippets[row] for row in rows.tolist()]
        logits = reading.polarity_logits(features)
        columns = _TOWARDS[[_SIDES[snippet.side] for snippet in snippets]]
        ratings = _TOWARDS[[_SIDES[snippet.verdict] for snippet in snippets]]
        sides = (logits + _COLUMN_LOGIT * columns + _RATING_LOGIT * ratings).argmax(1)
        self._polarities: list[Polarity | None] = [
            POLARITIES[side] if snippet.kind == "review" else None
            for snippet, side in zip(snippets, sides.tolist(), strict=True)
        ]
        gravity = features[:, SERIOUS].tolist()
        self._serious = [
            polarity == "negative" and is_serious(snippet.text, logit)
            for snippet, polarity, logit in zip(snippets, self._polarities, gravity, strict=True)
        ]
        own = np.arange(len(rows)), sides
        against_rating = ratings.any(1) & (ratings[own] == 0)
        certainty = 1 / np.exp(logits - logits[own][:, None]).sum(1) * (1 - 0.4 * against_rating)
        merit = scores * np.where(pool.is_faq[rows], 1, certainty * _readability(snippets))
        self.leads = self._leads(merit, faqs_first=intent_of(reading) != "opinion")
        self.rest = [index for index in range(len(rows)) if index not in self.leads]

    def evidence(self, index: int, citation: int) -> Evidence:
        snippet = self._snippets[index]
        return Evidence(
            self._entity,
            snippet.kind,
            snippet.doc_id,
            snippet.text,
            round(self._scores[index], 4),
            citation,
            snippet.sentence,
            snippet.span,
            self._polarities[index],
            self._serious[index],
            snippet.details.uid,
        )

    def _leads(self, merit: Floats, faqs_first: bool) -> list[int]:
        """The best of each polarity, larger side first, and last the best serious report."""
        best: dict[tuple[bool, Polarity | None], int] = {}
        for index in np.argsort(-merit, kind="stable").tolist():
            best.setdefault((self._serious[index], self._polarities[index]), index)
        taken = set(zip(self._polarities, (s.document for s in self._snippets), strict=True))
        reviews = Counter(side for side, _ in taken)
        sides = ["positive", "negative"][:: -1 if reviews["negative"] > reviews["positive"] else 1]
        order = [None, *sides, "neutral"] if faqs_first else [*sides, "neutral", None]
        return [best[key] for key in sorted(best, key=lambda key: (key[0], order.index(key[1])))]


def _readability(snippets: Sequence[Snippet]) -> Floats:
    """A good quote is a whole, short statement: not one word, a question or half a sentence."""
    lengths = np.array([len(snippet.text) for snippet in snippets], np.float32)
    shares = np.minimum(lengths / _FEWEST_CHARACTERS, _MOST_CHARACTERS / lengths.clip(min=1))
    awkward = np.array([bool(_AWKWARD.search(snippet.text)) for snippet in snippets], np.float32)
    return np.sqrt(shares.clip(max=1)) * (1 - 0.3 * awkward)
