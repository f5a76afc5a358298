"""The track's scores, computed from counts that add up over turns.

Any weighting of the turns can then be scored at once: a subset, or a bootstrap sample.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordofmouth.errors import WomError, needs_extra
from wordofmouth.ingest.labels import Label
from wordofmouth.research.ensemble.meteor import METEOR_COUNTS, meteor_counts, meteor_score
from wordofmouth.research.ensemble.objectives import precision_recall_f1, ratio

Scores = dict[str, dict[str, float]]
Counts = NDArray[np.float64]

_ROUGES = {"rouge_1": "rouge1", "rouge_2": "rouge2", "rouge_l": "rougeL"}


@dataclass(frozen=True)
class Scorecard:
    """One system's counts, a row for each turn. `omissions` says why a score is missing."""

    counts: dict[str, Counts]
    omissions: tuple[str, ...] = ()

    def scores(self, weights: NDArray[Any] | None = None) -> Scores:
        """In the shape of the official score file. `weights` says how often each turn counts."""
        if weights is None:
            weights = np.ones(len(self.counts["detection"]))
        totals = {name: weights @ counts for name, counts in self.counts.items()}
        *selection, exact, turns = totals["selection"]
        scores: dict[str, dict[str, Any]] = {
            "detection": precision_recall_f1(*totals["detection"]),
            "selection": precision_recall_f1(*selection) | {"em_acc": ratio(exact, turns)},
        }
        if "bleu" in totals:
            generation = _generation(totals).items()
            scores["generation"] = {name: x * scores["detection"]["f1"] for name, x in generation}
        scores["entities"] = {"accuracy": ratio(*totals["entities"])}
        return {task: {name: float(x) for name, x in row.items()} for task, row in scores.items()}


def score(labels: Sequence[Label], outputs: Sequence[Label], *, meteor: bool = True) -> Scorecard:
    """Compare a system's outputs with the labels. Responses count where the labels have them."""
    turns = list(zip(labels, outputs, strict=True))
    counts = {
        "detection": _table([_detection(*turn) for turn in turns], 3),
        "selection": _table([_selection(*turn) for turn in turns], 5),
        "entities": _table([_entities(*turn) for turn in turns], 2),
    }
    if not (_has_responses(labels) and _has_responses(outputs)):
        return Scorecard(counts)

    answered = [
        i for i, (gold, own) in enumerate(turns) if own.target and gold.response is not None
    ]
    pairs = [(outputs[i].response or "", labels[i].response or "") for i in answered]

    def spread(rows: Any, width: int) -> Counts:
        table = np.zeros((len(turns), width))
        table[answered] = _table(rows, width)
        return table

    counts["bleu"] = spread([_bleu_counts(*pair) for pair in pairs], 10)
    counts["rouge"] = spread([[*rouge(*pair), 1] for pair in pairs], 4)
    if meteor:
        try:
            counts["meteor"] = spread(meteor_counts(pairs), METEOR_COUNTS)
        except WomError as error:
            return Scorecard(counts, (f"METEOR is left out. {error}",))
    return Scorecard(counts)


def rouge(response: str, reference: str) -> list[float]:
    """The track's ROUGE-1, ROUGE-2 and ROUGE-L of one response."""
    scores = _scorers().rouge.score(reference, response)
    return [scores[name].fmeasure for name in _ROUGES.values()]


def _has_responses(labels: Sequence[Label]) -> bool:
    return any(label.response is not None for label in labels)


def _table(rows: Any, width: int) -> Counts:
    return np.array(rows, np.float64).reshape(-1, width)


def _detection(gold: Label, output: Label) -> tuple[int, ...]:
    return gold.target and output.target, output.target, gold.target


def _selection(gold: Label, output: Label) -> tuple[int, ...]:
    wanted, chosen = set(gold.knowledge), set(output.knowledge)
    scored = bool(wanted or chosen)
    return len(wanted & chosen), len(chosen), len(wanted), scored and wanted == chosen, scored


def _entities(gold: Label, output: Label) -> tuple[int, ...]:
    scored = bool(gold.knowledge)
    return scored and set(gold.entities) == set(output.entities), scored


def _bleu_counts(response: str, reference: str) -> list[int]:
    sentence = _scorers().bleu.corpus_score([response], [[reference]])
    return [*sentence.counts, *sentence.totals, sentence.sys_len, sentence.ref_len]


def _generation(totals: dict[str, Counts]) -> dict[str, Any]:
    *grams, length, reference_length = totals["bleu"].astype(int).tolist()
    bleu = _scorers().bleu.compute_bleu(grams[:4], grams[4:], length, reference_length, "exp")
    scores = {"bleu": bleu.score / 100}
    if "meteor" in totals:
        scores["meteor"] = meteor_score(totals["meteor"])
    *sums, turns = totals["rouge"]
    return scores | {name: ratio(total, turns) for name, total in zip(_ROUGES, sums, strict=True)}


@cache
def _scorers() -> SimpleNamespace:
    with needs_extra("research"):
        from nltk.stem.porter import PorterStemmer
        from rouge_score.rouge_scorer import RougeScorer
        from rouge_score.tokenize import tokenize
        from sacrebleu import BLEU

    # rouge-score's own stemmer, with each word stemmed once: stemming is most of its time.
    stemmer = SimpleNamespace(stem=cache(PorterStemmer().stem))
    tokenizer = SimpleNamespace(tokenize=lambda text: tokenize(text, stemmer))
    return SimpleNamespace(bleu=BLEU(), rouge=RougeScorer([*_ROUGES.values()], tokenizer=tokenizer))
