"""Reads labelled turns as sets of evidence, anchored to the text that they were about.

Labels cite sentences by number, and numbers shift when reviews are edited. So the first time
that a labels file is used with a source, the cache records a hash of each sentence's text.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from wordofmouth.errors import WomError
from wordofmouth.files import atomic_text, cache_root, read_json
from wordofmouth.ingest.labels import Label, Reference, anchor, read_split
from wordofmouth.store.documents import content_hash
from wordofmouth.store.store import Store

Anchors = dict[str, dict[str, str]]


@dataclass(eq=False)
class LabelledSet:
    """The evidence that some turns share for one entity, and all that it had to choose from."""

    cited: frozenset[str]
    judged: frozenset[str]
    questions: list[str] = field(default_factory=list)


def read_sets(folders: Iterable[Path], store: Store) -> dict[str, list[LabelledSet]]:
    sets: dict[str, dict[frozenset[str], LabelledSet]] = defaultdict(dict)
    for folder in folders:
        dialogues, labels = read_split(folder)
        anchors = _anchors(folder / "labels.json", labels, store)
        for turns, label in zip(dialogues, labels, strict=True):
            for entity in anchors.keys() & label.entities:
                places = (_place(r) for r in label.knowledge if r.entity == entity)
                if cited := frozenset(filter(None, map(anchors[entity].get, places))):
                    if cited not in sets[entity]:
                        judged = frozenset(anchors[entity].values())
                        sets[entity][cited] = LabelledSet(cited, judged)
                    sets[entity][cited].questions.append(turns[-1].text)
    return {entity: list(by_evidence.values()) for entity, by_evidence in sets.items()}


def _anchors(path: Path, labels: list[Label], store: Store) -> Anchors:
    name = content_hash(store.database.name, hashlib.sha256(path.read_bytes()).hexdigest())
    record = cache_root() / "anchors" / f"{name}.json"
    if record.is_file():
        return read_json(record)
    cited = {reference for label in labels for reference in label.knowledge}
    anchors = {
        entity: {
            _place(Reference.of(entity, s)): anchor(s.text) for s in store.pool(entity).snippets
        }
        for entity in {reference.entity for reference in cited}
        if store.entity(entity)
    }
    if cited and not any(_place(r) in anchors.get(r.entity, ()) for r in cited):
        raise WomError(
            f"{path} cites nothing that is in this knowledge. Give labels about the same reviews."
        )
    with suppress(OSError):  # Writing then gives the error.
        record.parent.mkdir(parents=True, exist_ok=True)
    with atomic_text(record) as file:
        json.dump(anchors, file)
    return anchors


def _place(reference: Reference) -> str:
    return f"{reference.kind}/{reference.doc_id}/{reference.sentence}"
