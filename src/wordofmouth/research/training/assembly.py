"""Fitting a system's rules on the tuning part, and saving what its experts say for study."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from wordofmouth.ingest.labels import Label, write_labels
from wordofmouth.research.ensemble.fitting import fit
from wordofmouth.research.ensemble.rules import Rule
from wordofmouth.research.evaluation.combining import (
    combine,
    trials_of,
    unseen_turns,
    with_unseen_share,
)
from wordofmouth.research.evaluation.saved import Saved, Stage, labels_of, write_saved
from wordofmouth.research.training.corpus import Corpus, Example
from wordofmouth.research.training.outputs import Examiner
from wordofmouth.research.training.settings import Ensemble, Recipe, Responding

_PARTS = ("tune", "report")
_STAGES: tuple[Stage, ...] = ("detect", "track", "select")


class Assembly:
    """Writes a folder for each of "tune", "report" and "generation" under `study`."""

    def __init__(self, recipe: Recipe, corpus: Corpus, examiner: Examiner, study: Path) -> None:
        self._recipe, self._corpus, self._examiner, self._study = recipe, corpus, examiner, study
        self._outputs: dict[str, dict[str, list[Saved]]] = {part: {} for part in _PARTS}
        self._chosen: dict[tuple[str, Stage], list[Saved]] = {}
        self._thresholds: dict[str, float] = {}
        self._labels = {part: [example.label for example in corpus.parts[part]] for part in _PARTS}
        sources = {part for name in recipe.serving("select") for part in recipe.experts[name].data}
        trained_on = [example.label for example in corpus.examples(sources or ["train"])]
        self._unseen = {part: unseen_turns(self._labels[part], trained_on) for part in _PARTS}

    def stages(self) -> dict[str, Any]:
        """The manifest's plan of each stage."""
        plans: dict[str, Any] = {}
        for stage in _STAGES:
            for name in self._recipe.serving(stage):
                self._examine(name, stage)
            if ensemble := getattr(self._recipe, stage):
                rule = self._fit(ensemble, stage)
                self._chosen |= {(p, stage): self._apply(rule, ensemble, stage, p) for p in _PARTS}
                plans[stage] = {"experts": ensemble.experts, "rule": asdict(rule)}
        for part in _PARTS:
            folder = self._folder(part, self._corpus.parts[part])
            (folder / "is_unseen.json").write_text(json.dumps(self._unseen[part].tolist()))
            for name, rows in self._outputs[part].items():
                write_saved(folder / f"{name}.json", rows)
        if plan := self._recipe.respond:
            own = plan.model_dump(exclude={"ensemble", "objectives"})
            plans["respond"] = own if plan.sampling else own | self._respond(plan)
        return plans

    def _examine(self, name: str, stage: Stage) -> None:
        for part, outputs in self._outputs.items():
            tracked = [self._chosen[part, "track"]] if stage == "select" else []
            outputs[name] = getattr(self._examiner, stage)(name, self._corpus.parts[part], *tracked)
        if stage != "select":
            return
        trials = trials_of(self._labels["tune"], [self._outputs["tune"][name]], stage)
        rule = fit(trials, "average", "sum")
        self._thresholds[name] = rule.cut
        for outputs in self._outputs.values():
            pairs = zip(outputs[name], combine([outputs[name]], stage, rule), strict=True)
            outputs[name] = [replace(row, label=chosen.label) for row, chosen in pairs]

    def _fit(self, ensemble: Ensemble, stage: Stage) -> Rule:
        labels, turns = self._labels["tune"], None
        if ensemble.unseen_share is not None:
            turns = with_unseen_share(labels, self._unseen["tune"], ensemble.unseen_share)
        members = [self._outputs["tune"][name] for name in ensemble.experts]
        trials = trials_of(labels, members, stage, turns)
        return fit(trials, ensemble.method, ensemble.objective, ensemble.learn_cut)

    def _apply(self, rule: Rule, ensemble: Ensemble, stage: Stage, part: str) -> list[Saved]:
        return combine([self._outputs[part][name] for name in ensemble.experts], stage, rule)

    def _respond(self, plan: Responding) -> dict[str, Any]:
        select = self._recipe.select
        selectors = select.experts if select and plan.ensemble == "post" else []
        answered = [i for i, label in enumerate(self._labels["report"]) if label.response]
        turns = answered[: self._recipe.validation.generated_turns]
        examples = [self._corpus.parts["report"][i] for i in turns]
        sources, compared = {"gold": self._labels["report"]}, {}
        if select:
            shared = sources["ensemble"] = labels_of(self._chosen["report", "select"])
            for name in selectors:
                pairs = zip(labels_of(self._outputs["report"][name]), shared, strict=True)
                sources[name] = [own if own.knowledge else common for own, common in pairs]
            for objective in plan.objectives:
                rule = self._fit(select.model_copy(update={"objective": objective}), "select")
                source = compared[f"the selection for {objective}"] = f"for_{objective}"
                sources[source] = labels_of(self._apply(rule, select, "select", "report"))
        folder = self._folder("generation", examples)
        for name in self._recipe.serving("respond"):
            for source in sources if name in plan.experts else ["gold", *compared.values()]:
                selections: list[Label] = [sources[source][i] for i in turns]
                rows = self._examiner.respond(name, examples, selections, plan.beams)
                write_saved(folder / f"{name}+{source}.json", rows)
        thresholds = {name: self._thresholds[name] for name in selectors}
        return {"selectors": thresholds, "compared": compared}

    def _folder(self, part: str, examples: Sequence[Example]) -> Path:
        folder = self._study / part
        folder.mkdir(parents=True)
        write_labels(folder / "labels.json", (example.label for example in examples))
        logs = [list(map(asdict, example.turns)) for example in examples]
        (folder / "logs.json").write_text(json.dumps(logs))
        return folder
