"""What an ensemble can be tuned for, from counts. Counts may be numbers or arrays."""

from typing import Any, Literal

import numpy as np

Objective = Literal["precision", "recall", "f1", "em", "sum"]


def ratio(part: Any, whole: Any) -> Any:
    """Zero where the whole is."""
    return part / np.where(whole == 0, 1, whole)


def precision_recall_f1(hits: Any, chosen: Any, wanted: Any) -> dict[str, Any]:
    return {
        "prec": ratio(hits, chosen),
        "rec": ratio(hits, wanted),
        "f1": ratio(2 * hits, chosen + wanted),
    }


def over_turns(objective: Objective, hits: Any, chosen: Any, wanted: Any) -> Any:
    """The mean of each turn's own score, as in Ke et al.'s algorithm 1. Counts have a row a turn.

    A turn with nothing to get wrong scores 1.
    """
    shares = {"precision": (hits, chosen), "recall": (hits, wanted)}
    shares["f1"] = 2 * hits, chosen + wanted
    shares["em"] = (hits == chosen) & (hits == wanted), 1
    asked = shares.values() if objective == "sum" else [shares[objective]]
    return sum((ratio(part, whole) + (whole == 0)).mean(0) for part, whole in asked)


def over_totals(objective: Objective, hits: Any, chosen: Any, wanted: Any) -> Any:
    """The track's micro-averaged score, for which Zhu et al. choose their thresholds."""
    precision, recall, f1 = precision_recall_f1(hits.sum(0), chosen.sum(0), wanted.sum()).values()
    em = over_turns("em", hits, chosen, wanted)
    values = {"precision": precision, "recall": recall, "f1": f1, "em": em}
    return sum(values.values()) if objective == "sum" else values[objective]
