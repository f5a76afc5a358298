"""The conversations in training-data/conversations. docs/conversations.md has the format."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

from wordofmouth.answer import Evidence, Tally, Topic
from wordofmouth.dialogue import Turn
from wordofmouth.models.encoder import Encoder
from wordofmouth.stages.plan import Question
from wordofmouth.stages.protocols import Focus
from wordofmouth.stages.understand.inquiry import Inquiry
from wordofmouth.stages.understand.tracking.mentions import MentionFinder
from wordofmouth.stages.wording.counted import clarify_text, counted_text
from wordofmouth.store import writing
from wordofmouth.store.documents import Document, Part
from wordofmouth.store.filters import NO_FILTERS
from wordofmouth.store.pool import Entity
from wordofmouth.store.store import Store


@dataclass(frozen=True, slots=True)
class Case:
    """A turn and its right focus. With no `entities` it needs `clarify`, offering `candidates`.

    `topic` is a piece of the question that must reach selection.
    The cases of one `dialogue` share a fold.
    """

    dialogue: str
    inquiry: Inquiry
    entities: frozenset[str]
    candidates: frozenset[str] = frozenset()
    topic: str = ""

    def is_met_by(self, focus: Focus) -> bool:
        return (
            {entity.id for entity in focus.entities} == self.entities
            and {entity.id for entity in focus.candidates} >= self.candidates
            and self.topic in focus.question
        )


def written_cases(folder: Path, part: str, encoder: Encoder) -> Iterator[Case]:
    """Each checked turn of `part`, with the assistant's replies in its history and without.

    A case's store is open only until the next catalogue's first case is asked for.
    """
    for path in sorted((folder / part).glob("*.txt")):
        with (
            TemporaryDirectory() as scratch,
            Store(Path(scratch) / "db", encoder, create=True) as store,
        ):
            fill_store(store, (folder / "catalogues" / path.name).read_text(encoding="utf-8"))
            finder = MentionFinder(store)
            for number, block in enumerate(path.read_text(encoding="utf-8").split("\n\n")):
                lines = [line for line in block.splitlines() if not line.startswith("#")]
                cases = (
                    case
                    for replies in (True, False)
                    for case in _cases(
                        f"{path.stem}/{number}", lines, replies, store, finder, encoder
                    )
                )
                yield from {case.inquiry.turns: case for case in cases}.values()


def fill_store(store: Store, catalogue: str) -> None:
    """Lines are "id | name | kind | alias; alias", or "> kind | review | review"."""
    rows = [[cell.strip() for cell in line.split("|")] for line in catalogue.strip().splitlines()]
    reviews = {row[0][1:].strip(): row[1:] for row in rows if row[0].startswith(">")}
    entities, documents = [], []
    for entity_id, name, kind, *aliases in (row for row in rows if not row[0].startswith(">")):
        entity = Entity(
            entity_id, name, kind, tuple(a for cell in aliases for a in cell.split("; "))
        )
        for number, text in enumerate(reviews[kind]):
            entities.append(entity)
            documents.append(
                Document(entity_id, "review", str(number), text, (Part(0, len(text)),))
            )
    writing.put(store.database, entities, documents)
    store.refresh()


def _cases(
    dialogue: str,
    lines: list[str],
    replies: bool,
    store: Store,
    finder: MentionFinder,
    encoder: Encoder,
) -> Iterator[Case]:
    turns: list[Turn] = []
    known, reply = None, ""
    for line in lines:
        text, _, expected = line[2:].replace("\\n", "\n").partition(" => ")
        if line[0] == "E":
            known = finder.resolve(text)
            continue
        if line[0] == "U" and replies and reply:
            turns.append(Turn("S", reply))
        turns.append(Turn("U" if line[0] == "U" else "S", text))
        reply = ""
        if expected:
            listed, _, topic = expected.partition(" / ")
            entities = tuple(map(finder.resolve, listed.removeprefix("?").split()))
            ids = frozenset(entity.id for entity in entities)
            inquiry = Inquiry(tuple(turns), known, NO_FILTERS, store, finder, encoder)
            if listed.startswith("?"):
                yield Case(dialogue, inquiry, frozenset(), ids)
                reply = clarify_text(Focus(text, (), entities))
            else:
                yield Case(dialogue, inquiry, ids, topic=topic)
                reply = _reply(entities, store.entities(1, len(turns) % store.entity_count())[0])


def _reply(entities: tuple[Entity, ...], quoted: Entity) -> str:
    """The assistant's own wording, quoting a review that names some other entity."""
    review = f"Far better than {quoted.name}, in my view."
    tallies = tuple(Tally(entity.id, entity.name, 9, 3, 3) for entity in entities)
    evidence = tuple(
        Evidence(entity.id, "review", "1", review, 1.0, number, 0, (0, len(review)), "positive")
        for number, entity in enumerate(entities, 1)
    )
    return counted_text([Topic("Is it good?", tallies, evidence)], [Question("", cast(Any, None))])
