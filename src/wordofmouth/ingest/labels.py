"""The track's files: dialogues in a logs.json, and labels or a system's output in a labels.json."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Sized
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

from wordofmouth.answer import Evidence
from wordofmouth.dialogue import Turn, parse_dialogue
from wordofmouth.errors import WomError
from wordofmouth.files import atomic_text, read_json
from wordofmouth.store.pool import Snippet

Row = TypeVar("Row")

# Longer numbers stay strings: many JSON readers would round them.
_SAFE_INTEGER = re.compile("0|[1-9][0-9]{0,14}")


class Reference(NamedTuple):
    """Names a review sentence or an FAQ. `entity` is the store's id, such as "hotel/1"."""

    entity: str
    kind: Literal["review", "faq"]
    doc_id: str
    sentence: int | None = None

    @classmethod
    def of(cls, entity: str, snippet: Snippet | Evidence) -> "Reference":
        return cls(entity, snippet.kind, snippet.doc_id, snippet.sentence)

    @classmethod
    def from_json(cls, item: object) -> "Reference":
        if not isinstance(item, dict) or item.get("doc_type") not in ("review", "faq"):
            raise WomError('A knowledge item has no valid "doc_type". Use "review" or "faq".')
        entity, doc_id = _identifier(item, "entity_id"), _identifier(item, "doc_id")
        if domain := item.get("domain"):
            entity = f"{domain}/{entity}"
        if item["doc_type"] == "faq":
            return cls(entity, "faq", doc_id)
        if not _SAFE_INTEGER.fullmatch(sentence := _identifier(item, "sent_id")):
            raise WomError('A "sent_id" is not a whole number. Give the number of the sentence.')
        return cls(entity, "review", doc_id, int(sentence))

    def __str__(self) -> str:
        return " ".join(str(part) for part in self if part is not None)

    @property
    def domain(self) -> str:
        """What comes before the slash in the entity's id, or "" where there is none."""
        return self.entity.partition("/")[0] if "/" in self.entity else ""

    def to_json(self) -> dict[str, Any]:
        number = self.entity.partition("/")[2] if self.domain else self.entity
        item = {
            "domain": self.domain,
            "entity_id": _number_or_text(number),
            "doc_type": self.kind,
            "doc_id": _number_or_text(self.doc_id),
        }
        return item if self.sentence is None else item | {"sent_id": self.sentence}


@dataclass(frozen=True, slots=True)
class Label:
    """One turn of a labels file or of a system's output. `knowledge` has no repeats."""

    target: bool
    knowledge: tuple[Reference, ...] = ()
    response: str | None = None

    @property
    def entities(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(reference.entity for reference in self.knowledge))

    @classmethod
    def from_json(cls, row: object) -> "Label":
        if not isinstance(row, dict) or not isinstance(row.get("target"), bool):
            raise WomError('It has no "target". Write a turn as {"target": true, ...} or false.')
        if not row["target"]:
            return cls(False)
        knowledge, response = row.get("knowledge", []), row.get("response")
        if not isinstance(knowledge, list) or not isinstance(response, str | None):
            raise WomError('It has the wrong types. Make "knowledge" a list and "response" text.')
        # JSON can carry half of an emoji, which no page or terminal takes.
        response = response and response.encode(errors="replace").decode()
        return cls(True, tuple(dict.fromkeys(map(Reference.from_json, knowledge))), response)

    def to_json(self) -> dict[str, Any]:
        if not self.target:
            return {"target": False}
        row = {"target": True, "knowledge": [reference.to_json() for reference in self.knowledge]}
        return row if self.response is None else row | {"response": self.response}


def anchor(text: str) -> str:
    """What a label keeps of a sentence, to find it again under any number."""
    return hashlib.blake2b(" ".join(text.split()).encode(), digest_size=8).hexdigest()


def read_logs(path: Path) -> list[tuple[Turn, ...]]:
    return read_rows(path, parse_dialogue)


def read_labels(path: Path) -> list[Label]:
    return read_rows(path, Label.from_json)


def read_split(folder: Path) -> tuple[list[tuple[Turn, ...]], list[Label]]:
    """The logs.json and labels.json of one folder."""
    logs, labels = folder / "logs.json", folder / "labels.json"
    dialogues, gold = read_logs(logs), read_labels(labels)
    require_same_length(logs, dialogues, labels, gold)
    return dialogues, gold


def write_labels(path: Path, labels: Iterable[Label]) -> None:
    with atomic_text(path) as file:
        json.dump([label.to_json() for label in labels], file, indent=2)
        file.write("\n")


def require_same_length(path: Path, rows: Sized, other_path: Path, other_rows: Sized) -> None:
    if len(rows) != len(other_rows):
        raise WomError(
            f"{path} has {len(rows)} turns and {other_path} has {len(other_rows)}. "
            "Give files about the same dialogues, in the same order."
        )


def read_rows(path: Path, parse: Callable[[Any], Row]) -> list[Row]:
    """Parse a JSON list with an item for each turn. An error names the item."""
    rows = read_json(path)
    if not isinstance(rows, list):
        raise WomError(f"{path} is not a JSON list. Give a file with one item for each dialogue.")
    parsed = []
    for number, row in enumerate(rows, 1):
        try:
            parsed.append(parse(row))
        except WomError as error:
            raise WomError(f"{path}, item {number}: {error}") from error
    return parsed


def _identifier(item: dict[str, Any], key: str) -> str:
    if type(item.get(key)) not in (int, str):
        raise WomError(f'A knowledge item has no "{key}". Give it as a whole number or a string.')
    return str(item[key])


def _number_or_text(identifier: str) -> int | str:
    return int(identifier) if _SAFE_INTEGER.fullmatch(identifier) else identifier
