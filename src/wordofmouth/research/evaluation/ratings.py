"""A blind sheet for people to rate responses on the track's two scales, and its aggregate.

An item is named by a hash of its turn and text. The sheet therefore needs no key, and a response
that several systems gave is rated once.
"""

import csv
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from random import Random

import numpy as np

from wordofmouth.dialogue import Turn
from wordofmouth.errors import WomError
from wordofmouth.files import atomic_text
from wordofmouth.ingest.exports.delimited import delimited_grid
from wordofmouth.ingest.exports.streams import detect_encoding
from wordofmouth.ingest.labels import Label
from wordofmouth.research.evaluation.report import Outputs
from wordofmouth.research.evaluation.tables import Estimate, Row, Table, bootstrap_weights
from wordofmouth.research.evaluation.texts import Texts
from wordofmouth.store.documents import content_hash

SCALES = {
    "Accuracy": "accuracy: how true to the knowledge (1 to 5)",
    "Appropriateness": "appropriateness: how well it fits the dialogue (1 to 5)",
}
_REFERENCE = "(reference responses)"
_SPEAKERS = {"U": "User", "S": "System"}


def write_sheet(
    path: Path,
    labels: Sequence[Label],
    outputs: Outputs,
    dialogues: Sequence[Sequence[Turn]],
    texts: Texts,
    turns: int,
) -> None:
    """A sample of turns, each with every system's response and the labels', in a shuffled order."""
    ratable = [turn for turn, label in enumerate(labels) if label.knowledge]
    with atomic_text(path) as file:
        file.write("\ufeff")
        writer = csv.writer(file)
        writer.writerow(["item", "dialogue", "knowledge", "response", *SCALES.values()])
        for turn in Random(0).sample(ratable, min(turns, len(ratable))):
            # Each cell starts with a word of ours, so a spreadsheet takes none for a formula.
            dialogue = "\n".join(f"{_SPEAKERS[t.speaker]}: {t.text}" for t in dialogues[turn])
            knowledge = "\n".join(f"On {texts.line(cited)}" for cited in labels[turn].knowledge)
            responses = {own[turn].response for own in (labels, *outputs.values())}
            for item, text in sorted((_item(turn, text), text) for text in responses if text):
                writer.writerow([item, dialogue, knowledge, f"System: {text}", "", ""])


def aggregate(sheets: Sequence[Path], labels: Sequence[Label], outputs: Outputs) -> Table:
    """Each item's mean over its raters, then each system's mean over its items."""
    items = {
        name: [_item(turn, label.response) for turn, label in enumerate(own) if label.response]
        for name, own in {**outputs, _REFERENCE: labels}.items()
    }
    ratings: dict[str, list[list[float]]] = defaultdict(list)
    for sheet in sheets:
        for item, marks in _read_sheet(sheet):
            ratings[item].append(marks)
    rows: list[Row] = []
    for name, own in items.items():
        if marks := [np.mean(ratings[item], 0).tolist() for item in own if item in ratings]:
            columns = np.column_stack([marks, np.mean(marks, 1)]).T
            weights = bootstrap_weights(len(marks)) / len(marks)
            estimates = (Estimate.of(column.mean(), weights @ column) for column in columns)
            rows.append({"System": name, "Rated": len(marks)})
            rows[-1] |= dict(zip([*SCALES, "Average"], estimates, strict=True))
    if not rows:
        raise WomError("No rated item is among these outputs. Give the files that made the sheet.")
    return Table("Ratings", rows, "From 1 to 5, with 95% intervals from resampling the items.")


def _item(turn: int, response: str) -> str:
    return f"r{content_hash(turn, response)}"


def _read_sheet(path: Path) -> Iterator[tuple[str, list[float]]]:
    """The rows that have been rated."""
    encoding = detect_encoding(path)
    grid = delimited_grid(path, encoding, None)() if encoding else iter(())
    _, header = next(grid, (0, []))
    if not {"item", *SCALES.values()} <= set(header):
        raise WomError(f"{path} lacks the rating sheet's header. Save the whole sheet as CSV.")
    for line, row in grid:
        cells = dict(zip(header, row, strict=False))
        marks = [cells.get(column, "") for column in SCALES.values()]
        if any(marks):
            yield cells.get("item", ""), [_mark(mark, f"{path}, line {line}") for mark in marks]


def _mark(cell: str, place: str) -> float:
    with suppress(ValueError):
        if 1 <= (mark := float(cell.replace(",", "."))) <= 5:
            return mark
    raise WomError(f"{place}: {cell!r:.30} is not a rating. Give both scales a number from 1 to 5.")
