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


def objective_value(objective: Objective, hits: Any, chosen: Any, wanted: Any, em: Any) -> Any:
    """`em` is the share of turns whose set is exactly right."""
    precision, recall, f1 = precision_recall_f1(hits, chosen, wanted).values()
    values = {"precision": precision, "recall": recall, "f1": f1, "em": em}
    return sum(values.values()) if objective == "sum" else values[objective]
