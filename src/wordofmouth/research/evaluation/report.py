"""Several systems side by side."""

from collections.abc import Mapping, Sequence
from functools import cache
from statistics import fmean

import numpy as np

from wordofmouth.dialogue import Turn
from wordofmouth.errors import WomError
from wordofmouth.ingest.labels import Label, Reference
from wordofmouth.research.ensemble.similarities import SIMILARITIES, Matrix, Similarity
from wordofmouth.research.evaluation.combining import Systems, combine_responses
from wordofmouth.research.evaluation.saved import Saved, labels_of
from wordofmouth.research.evaluation.scores import Scorecard, Scores, score
from wordofmouth.research.evaluation.tables import (
    TITLES,
    Estimate,
    Row,
    Table,
    bootstrap_weights,
    titled,
)
from wordofmouth.research.evaluation.texts import Texts

Outputs = Mapping[str, Sequence[Label]]

_TASKS = ("detection", "selection", "generation")


def compare(
    labels: Sequence[Label], systems: Mapping[str, Sequence[Saved]], ablation: bool = True
) -> list[Table]:
    outputs = {name: labels_of(rows) for name, rows in systems.items()}
    cards = {name: score(labels, own) for name, own in outputs.items()}
    tables = score_tables(cards, len(labels))
    if len(systems) > 1:
        tables += [reciprocal_ranks(cards), cross_exact_match(outputs)]
    tables += breakdowns(labels, cards)
    writers = [rows for name, rows in systems.items() if "generation" in cards[name].scores()]
    if ablation and len(writers) > 1:
        tables.append(similarity_ablation(labels, writers))
    return tables


def score_tables(cards: Mapping[str, Scorecard], turns: int) -> list[Table]:
    """A table for each task. All systems are scored on the same bootstrap samples."""
    weights = bootstrap_weights(turns)
    rows: dict[str, list[Row]] = {task: [] for task in _TASKS}
    for name, card in cards.items():
        samples = [card.scores(sample) for sample in weights]
        estimates: dict[str, Row] = {
            task: {
                TITLES[measure]: Estimate.of(value, [own[task][measure] for own in samples])
                for measure, value in scores.items()
            }
            for task, scores in card.scores().items()
        }
        estimates["selection"] |= estimates.pop("entities")
        for task, row in estimates.items():
            rows[task].append({"System": name} | row)
    method = f"With 95% intervals from {len(weights):,} resamplings of the {turns:,} turns."
    omissions = dict.fromkeys(text for card in cards.values() for text in card.omissions)
    notes = {"detection": method, "generation": " ".join(omissions)}
    return [Table(task.title(), own, notes.get(task, "")) for task, own in rows.items() if own]


def reciprocal_ranks(cards: Mapping[str, Scorecard]) -> Table:
    scores = {name: _by_measure(card.scores()) for name, card in cards.items()}
    measures = set.intersection(*map(set, scores.values()))

    def rank(name: str, measure: tuple[str, str]) -> int:
        return 1 + sum(other[measure] > scores[name][measure] for other in scores.values())

    means = {name: fmean(1 / rank(name, measure) for measure in measures) for name in scores}
    rows: list[Row] = [
        {"System": name, "Mean reciprocal rank": means[name]}
        for name in sorted(means, key=lambda name: -means[name])
    ]
    note = f"The track's overall score, over {len(measures)} measures. Ties share the better rank."
    return Table("Overall", rows, note)


def cross_exact_match(outputs: Outputs) -> Table:
    sets = {name: [frozenset(own.knowledge) for own in rows] for name, rows in outputs.items()}

    def agreement(first: str, second: str) -> float | None:
        same = [a == b for a, b in zip(sets[first], sets[second], strict=True) if a or b]
        return fmean(same) if same and first != second else None

    # The column of names has no title, which could clash with a system's name.
    rows: list[Row] = [{"": a} | {b: agreement(a, b) for b in sets} for a in sets]
    note = "How often two systems choose the same set. The lower, the more they add to each other."
    return Table("Cross exact match", rows, note, heat=True)


def breakdowns(labels: Sequence[Label], cards: Mapping[str, Scorecard]) -> list[Table]:
    domains = [" and ".join(sorted({r.domain for r in label.knowledge})) for label in labels]
    sizes = [("", "one", "several")[min(len(label.entities), 2)] for label in labels]
    tables = [_breakdown("Domain", domains, cards), _breakdown("Entities", sizes, cards)]
    return [table for table in tables if table.rows]


def similarity_ablation(labels: Sequence[Label], systems: Systems) -> Table:
    """Consensus over the systems with each similarity alone, with the four BLEUs and with all."""
    similarities, note = {name: _memoised(near) for name, near in SIMILARITIES.items()}, ""
    try:
        similarities["meteor"](["quiet"], ["quiet"])
    except WomError as error:
        del similarities["meteor"]
        note = f" METEOR is left out. {error}"
    mixes = {name: [name] for name in similarities}
    mixes["bleu_1 to bleu_4"] = [name for name in similarities if name.startswith("bleu")]
    mixes["all"] = list(similarities)
    rows: list[Row] = []
    for title, names in mixes.items():
        agreed = combine_responses(systems, [(similarities[name], 1.0) for name in names])
        generation = score(labels, agreed).scores().get("generation", {})
        rows.append({"Similarity": title} | titled(generation))
    return Table("Consensus by similarity", rows, f"Over {len(systems)} outputs.{note}")


def worst_errors(
    labels: Sequence[Label],
    outputs: Outputs,
    count: int,
    dialogues: Sequence[Sequence[Turn]] | None,
    texts: Texts | None,
) -> list[Table]:
    """For each system, the turns with the most snippets missed or wrongly chosen."""
    tables = []
    for name, own in outputs.items():
        wrong = [len({*a.knowledge} ^ {*b.knowledge}) for a, b in zip(labels, own, strict=True)]
        rows: list[Row] = []
        for turn in sorted(np.flatnonzero(wrong).tolist(), key=lambda turn: -wrong[turn])[:count]:
            gold, output = labels[turn], own[turn]
            question = dialogues[turn][-1].text if dialogues else None
            said = {"Asked": question, "Response": output.response, "Reference": gold.response}
            rows.append(
                {
                    "Turn": turn + 1,
                    "Dialogue": "\n".join(f"{role}: {text}" for role, text in said.items() if text),
                    "Missed": _listed(gold.knowledge, output.knowledge, texts),
                    "Wrongly chosen": _listed(output.knowledge, gold.knowledge, texts),
                }
            )
        if rows:
            tables.append(Table(f"Worst errors of {name}", rows))
    return tables


def _listed(references: Sequence[Reference], less: Sequence[Reference], texts: Texts | None) -> str:
    line = texts.line if texts else str
    return "\n".join(line(reference) for reference in references if reference not in less)


def _breakdown(heading: str, groups: list[str], cards: Mapping[str, Scorecard]) -> Table:
    rows: list[Row] = []
    for group in sorted(set(groups) - {""}):
        members = np.array(groups) == group
        for name, card in cards.items():
            scores = card.scores(members)
            shown = {key: scores["selection"][key] for key in ("f1", "em_acc")}
            if "generation" in scores:
                shown["rouge_l"] = scores["generation"]["rouge_l"]
            rows.append({heading: group, "Turns": groups.count(group), "System": name})
            rows[-1] |= titled(shown)
    return Table(f"By {heading.lower()}", rows, "Grouped by the labels' knowledge.")


def _by_measure(scores: Scores) -> dict[tuple[str, str], float]:
    return {(task, name): x for task in _TASKS for name, x in scores.get(task, {}).items()}


def _memoised(similarity: Similarity) -> Similarity:
    remembered = cache(similarity)

    def near(candidates: Sequence[str], references: Sequence[str]) -> Matrix:
        return remembered(tuple(candidates), tuple(references))

    return near
