"""Dialogues with their right plans: the written ones, and DSTC11's."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from wordofmouth.assistant import Assistant
from wordofmouth.dialogue import Turn
from wordofmouth.files import read_json
from wordofmouth.ingest.labels import read_split
from wordofmouth.stages.plan import Plan
from wordofmouth.store import writing
from wordofmouth.store.documents import Document, Part
from wordofmouth.store.filters import NO_FILTERS
from wordofmouth.store.pool import Entity
from wordofmouth.store.store import Store

_NEWEST_REVIEW = "2024-06-15"


@dataclass(frozen=True, slots=True)
class Case:
    """`expected` is written as after "=>" in a conversation: see training-data/README.md."""

    assistant: Assistant
    turns: tuple[Turn, ...]
    page: Entity | None
    expected: str

    @property
    def entities(self) -> set[str]:
        return {word for word in self.expected.partition(" / ")[0].split() if "=" not in word}

    def plan(self) -> Plan:
        return self.assistant.planner.plan(self.turns, self.page, NO_FILTERS)

    def is_met_by(self, plan: Plan) -> bool:
        listed, _, topics = self.expected.partition(" / ")
        given = dict(word.split("=") for word in listed.split() if "=" in word)
        ids, asked = set(listed.split()) - {f"{k}={v}" for k, v in given.items()}, plan.questions
        rest = {"side": plan.side, "shown": plan.shown, "category": plan.category}
        found = {key: str(value) for key, value in (rest | plan.filters.to_dict()).items() if value}
        if ids == {"-"}:
            return plan.intent == "other" and plan.kind == given.get("kind", "topic")
        offered = {"?", *(entity.id for entity in plan.candidates)}
        if "?" in ids:
            return (
                not plan.entities
                and plan.intent != "other"
                and plan.kind != "ranking"
                and ids <= offered
            )
        return (
            {entity.id for entity in plan.entities} == ids
            and given.pop("kind", "topic" if topics else plan.kind) == plan.kind
            and found.keys() == given.keys()
            and all(found[key] == value or value == "*" for key, value in given.items())
            and all(any(t in q.text for q in asked) for t in topics.split(" + ") if t)
        )


def track_cases(folder: Path, model: str | None = None) -> Iterator[Case]:
    """The knowledge-seeking turns of a DSTC11 split, less those whose dialogue was made up."""
    with Assistant.open(folder.parent / "knowledge.json", model=model) as assistant:
        rows = read_json(folder / "labels.json")
        for turns, label, row in zip(*read_split(folder), rows, strict=True):
            if label.knowledge and row.get("original_dialogue", True):
                yield Case(assistant, turns, None, " ".join({k.entity for k in label.knowledge}))


def written_cases(written: Path, part: str, model: str | None = None) -> Iterator[Case]:
    """Each checked turn of the folder `part`, with the assistant's replies and without.

    A case's store is open only until the next catalogue's first case is asked for.
    """
    for path in sorted((written / part).glob("*.txt")):
        with TemporaryDirectory() as scratch:
            catalogue = (written / "conversations/catalogues" / path.name).read_text(
                encoding="utf-8"
            )
            fill_store(Path(scratch) / "db", catalogue)
            with Assistant.open(Path(scratch) / "db", model=model) as assistant:
                for block in path.read_text(encoding="utf-8").split("\n\n"):
                    lines = [line for line in block.splitlines() if not line.startswith("#")]
                    cases = (
                        c for replies in (True, False) for c in _cases(assistant, lines, replies)
                    )
                    yield from {case.turns: case for case in cases}.values()


def fill_store(path: Path, catalogue: str) -> None:
    """Lines are "id | name | kind | alias; alias", or "> kind | review | review"."""
    rows = [[cell.strip() for cell in line.split("|")] for line in catalogue.strip().splitlines()]
    reviews = {row[0][1:].strip(): row[1:] for row in rows if row[0].startswith(">")}
    entities = [
        Entity(entity_id, name, kind, tuple(a for cell in aliases for a in cell.split("; ")))
        for entity_id, name, kind, *aliases in (row for row in rows if not row[0].startswith(">"))
    ]
    documents = [
        Document(e.id, "review", str(number), text, (Part(0, len(text)),), date=_NEWEST_REVIEW)
        for e in entities
        for number, text in enumerate(reviews[e.kind])
    ]
    with Store(path, create=True) as store:
        writing.put(store.database, entities, documents)


def _cases(assistant: Assistant, lines: list[str], replies: bool) -> Iterator[Case]:
    turns: list[Turn] = []
    page = changed = None
    for line in lines:
        text, _, expected = line[2:].replace("\\n", "\n").partition(" => ")
        if line[0] == "E":
            page, changed = (page, text) if turns else (assistant.finder.resolve(text), None)
            continue
        if line[0] == "U" and replies and turns and turns[-1].speaker == "U":
            turns.append(Turn("S", assistant.answer(turns, page.id if page else None).text))
        turns.append(Turn("U" if line[0] == "U" else "S", text, changed))
        changed = None
        if expected:
            yield Case(assistant, tuple(turns), page, expected)
