"""The papers' tables for a trained bundle, from what its experts said on held-out turns.

Every rule is fitted on the tuning part, and every figure comes from the report part.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, get_args

import numpy as np

from wordofmouth.errors import WomError
from wordofmouth.files import read_json
from wordofmouth.ingest.labels import read_labels, read_split
from wordofmouth.models.bundle import Bundle
from wordofmouth.research.ensemble.fitting import Method, Trials, fit
from wordofmouth.research.ensemble.objectives import Objective, precision_recall_f1
from wordofmouth.research.ensemble.rules import Rule
from wordofmouth.research.ensemble.similarities import weighted
from wordofmouth.research.evaluation import report
from wordofmouth.research.evaluation.combining import (
    combine_responses,
    trials_of,
    with_unseen_share,
)
from wordofmouth.research.evaluation.saved import Saved, Stage, labels_of, read_saved
from wordofmouth.research.evaluation.scores import score
from wordofmouth.research.evaluation.tables import Estimate, Row, Table, bootstrap_weights, titled

STUDY_FOLDER = "study"


@dataclass(frozen=True)
class Variant:
    method: Method
    objective: Objective
    learn_cut: bool = False
    unseen_share: float | None = None

    def __str__(self) -> str:
        cut = ", learned cut" if self.learn_cut else ""
        share = f", {self.unseen_share:.0%} unseen" if self.unseen_share is not None else ""
        return f"{self.method} for {self.objective}{cut}{share}"


# Ke et al. count 1,449 of the test split's 2,798 knowledge-seeking turns as unseen.
_TEST_UNSEEN_SHARE = 0.52
_OBJECTIVES: tuple[Objective, ...] = get_args(Objective)
_VARIANTS: dict[Stage, list[Variant]] = {
    "detect": [Variant("vote", objective) for objective in _OBJECTIVES[:4]],
    "track": [
        Variant("ranks", "em"),
        Variant("ranks", "em", learn_cut=True),
        Variant("relevant-ranks", "em", learn_cut=True),
        Variant("relevance", "em"),
    ],
    "select": [
        *(Variant("relevance", objective) for objective in _OBJECTIVES),
        Variant("relevance", "em", unseen_share=_TEST_UNSEEN_SHARE),
        Variant("ranks", "em"),
        Variant("ranks", "em", learn_cut=True),
        Variant("relevant-ranks", "em"),
        Variant("relevant-ranks", "em", learn_cut=True),
        Variant("average", "sum"),
        Variant("average-thresholds", "sum"),
    ],
}
_TITLES = {"detect": "Detection", "track": "Entity tracking", "select": "Selection"}


class Study:
    def __init__(self, bundle: Bundle) -> None:
        self._folder = bundle.folder / STUDY_FOLDER
        if "studied" not in bundle.manifest or not self._folder.is_dir():
            raise WomError(
                f"{bundle.folder} has no saved outputs of experts. "
                'Give a bundle that `wom train` made from a recipe with system = "papers".'
            )
        self._experts: dict[str, list[str]] = bundle.manifest["studied"]
        self._stages: dict[str, Any] = bundle.manifest["stages"]
        self._tuning, self._labels = (
            read_labels(self._folder / part / "labels.json") for part in ("tune", "report")
        )

    def tables(self) -> Iterator[Table]:
        yield Table("Data", [self._statistics("tune"), self._statistics("report")])
        yield from (self._stage_table(stage) for stage in _VARIANTS if self._experts[stage])
        if names := self._experts["select"]:
            outputs = dict(zip(names, map(labels_of, self._saved("report", names)), strict=True))
            yield report.cross_exact_match(outputs)
            cards = {name: score(self._labels, own) for name, own in outputs.items()}
            yield from report.breakdowns(self._labels, cards)
        if (self._folder / "generation").is_dir():
            yield from self._generation_tables(self._stages["respond"])

    def _statistics(self, part: str) -> Row:
        dialogues, labels = read_split(self._folder / part)
        seeking = [turn for turn, label in enumerate(labels) if label.knowledge]
        return {
            "Part": part,
            "Turns": len(labels),
            "Knowledge-seeking": len(seeking),
            "Unseen": int(self._unseen(part).sum()),
            "Several entities": sum(len(label.entities) > 1 for label in labels),
            "Snippets a turn": fmean(len(labels[turn].knowledge) for turn in seeking),
            "Utterances a turn": fmean(len(dialogues[turn]) for turn in seeking),
        }

    def _stage_table(self, stage: Stage) -> Table:
        names = self._experts[stage]
        tuning = self._saved("tune", names)
        fitting = trials_of(self._tuning, tuning, stage)
        judging = trials_of(self._labels, self._saved("report", names), stage)
        rules, tuned_exact = {}, {}
        for expert, name in enumerate(names):
            own = fit(fitting.alone(expert), "vote" if stage == "detect" else "average", "sum")
            rules[name] = own, judging.alone(expert)
            tuned_exact[name] = _exact(own, fitting.alone(expert)).mean()
        unseen = self._unseen("tune")
        for variant in _VARIANTS[stage] if len(names) > 1 else ():
            trials = fitting
            if variant.unseen_share is not None:
                if not 0 < unseen.sum() < len(fitting.gold):
                    continue
                turns = with_unseen_share(self._tuning, unseen, variant.unseen_share)
                trials = trials_of(self._tuning, tuning, stage, turns)
            rule = fit(trials, variant.method, variant.objective, variant.learn_cut)
            rules[str(variant)] = rule, judging
        best = max(names, key=lambda name: tuned_exact[name])
        rows = [_row(title, *judged, _exact(*rules[best])) for title, judged in rules.items()]
        note = f"Gain is in exact match over {best}, the best expert on the tuning part."
        return Table(_TITLES[stage], rows, note)

    def _generation_tables(self, plan: dict[str, Any]) -> Iterator[Table]:
        labels = read_labels(self._folder / "generation" / "labels.json")
        if not labels:
            return
        members = plan["experts"]
        alone = {f"{name} on gold": f"{name}+gold" for name in self._experts["respond"]}
        pools = {"consensus on gold": [f"{name}+gold" for name in members]}
        if "select" in self._stages:
            alone |= {f"{name} on the selection": f"{name}+ensemble" for name in members}
            pools["pre-generation"] = [f"{name}+ensemble" for name in members]
            pools["post-generation"] = [f"{a}+{b}" for a in members for b in plan["selectors"]]
        for name in self._experts["respond"]:
            compared = plan.get("compared", {}).items()
            alone |= {f"{name} on {title}": f"{name}+{source}" for title, source in compared}
        singles = map(labels_of, self._saved("generation", list(alone.values())))
        outputs = dict(zip(alone, singles, strict=True))
        saved = {title: self._saved("generation", own) for title, own in pools.items() if own[1:]}
        for title, systems in saved.items():
            outputs[title] = combine_responses(systems, weighted(plan["similarities"]))
        cards = {title: score(labels, own) for title, own in outputs.items()}
        yield from (t for t in report.score_tables(cards, len(labels)) if t.title == "Generation")
        if saved:
            yield report.similarity_ablation(labels, max(saved.values(), key=len))

    def _saved(self, part: str, names: Sequence[str]) -> list[list[Saved]]:
        return read_saved([self._folder / part / f"{name}.json" for name in names])

    def _unseen(self, part: str) -> np.ndarray:
        return np.array(read_json(self._folder / part / "is_unseen.json"), bool)


def _exact(rule: Rule, trials: Trials) -> np.ndarray:
    return (rule.choose(trials.scores) == trials.gold).all(1) & (
        trials.gold.sum(1) == trials.wanted
    )


def _row(title: str, rule: Rule, trials: Trials, rival: np.ndarray) -> Row:
    chosen, exact = rule.choose(trials.scores), _exact(rule, trials)
    scores = precision_recall_f1((chosen & trials.gold).sum(), chosen.sum(), trials.wanted.sum())
    gains, sizes = exact.astype(int) - rival, chosen.sum(1)
    return {
        "System": title,
        **titled({name: float(x) for name, x in (scores | {"em_acc": exact.mean()}).items()}),
        "Gain": Estimate.of(gains.mean(), bootstrap_weights(len(gains)) @ gains / len(gains)),
        "Set size": f"{sizes.mean():.1f} ± {sizes.std():.1f}",
        "Rule": str(rule),
    }
