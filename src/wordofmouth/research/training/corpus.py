"""The track's data as the trainers see it, with the validation dialogues cut into parts."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from wordofmouth.dialogue import Turn
from wordofmouth.errors import WomError
from wordofmouth.ingest.labels import Label, Reference, read_split
from wordofmouth.research.evaluation.texts import Texts
from wordofmouth.research.experts.fuzzy import FuzzyNames
from wordofmouth.research.training.settings import Validation
from wordofmouth.research.training.workspace import digest
from wordofmouth.training.data import DSTC11_CLONE, track_folder


class Example(NamedTuple):
    """A labelled turn. Version 0 of a text is the original, and the others are noisy."""

    turns: tuple[Turn, ...]
    label: Label
    dialogue_version: int = 0
    knowledge_version: int = 0


class Knowledge(Texts):
    @cached_property
    def fuzzy(self) -> FuzzyNames:
        return FuzzyNames(self.names)

    def named(self, references: Iterable[Reference]) -> list[tuple[str, str]]:
        return [(self.names[reference.entity], self.text(reference)) for reference in references]


@dataclass(frozen=True)
class Corpus:
    """`parts` has "train" and "val" to learn from, "tune" to fit rules on, and "report"."""

    knowledge: Knowledge
    parts: dict[str, list[Example]]
    fingerprint: str

    @classmethod
    def read(cls, data: Path, validation: Validation) -> "Corpus":
        if not (folder := track_folder(data)):
            raise WomError(f"{data} has no knowledge.json of DSTC11. Run `{DSTC11_CLONE}`.")
        knowledge = Knowledge(folder / "knowledge.json")
        parts = {
            "train": _examples(folder / "train", knowledge),
            "val": [],
            "tune": [],
            "report": [],
        }
        for example in _examples(folder / "val", knowledge):
            parts[_part(example, validation)].append(example)
        if validation.report is not None:
            parts["report"] = _examples(folder / validation.report, knowledge)
        for part in ("tune", "report"):
            if not any(example.label.knowledge for example in parts[part]):
                raise WomError(
                    f"The `{part}` part has no knowledge-seeking turn. "
                    "Change the shares under [validation], or add dialogues."
                )
        learnt_from = [
            [([turn.text for turn in example.turns], example.label.to_json()) for example in part]
            for part in (parts["train"], parts["val"], parts["tune"])
        ]
        texts = [list(pool.values()) for pool in knowledge.pools.values()]
        return cls(knowledge, parts, digest(knowledge.names, texts, learnt_from))

    def examples(self, parts: Iterable[str]) -> list[Example]:
        return [example for part in parts for example in self.parts[part]]


def _part(example: Example, validation: Validation) -> str:
    # Every turn of a dialogue has the same first turn, so a dialogue is never split.
    lot = int(digest(example.turns[0].text)[:8], 16) / 16**8
    if lot < validation.train:
        return "val"
    return "tune" if lot < validation.train + validation.tune else "report"


def _examples(folder: Path, knowledge: Knowledge) -> list[Example]:
    dialogues, labels = read_split(folder)
    for number, label in enumerate(labels, 1):
        for reference in label.knowledge:
            if reference not in knowledge:
                raise WomError(
                    f"{folder / 'labels.json'}, item {number}, cites {reference.to_json()}, "
                    "which knowledge.json lacks. Use the files of one release."
                )
    return [Example(turns, label) for turns, label in zip(dialogues, labels, strict=True)]
