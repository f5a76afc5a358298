"""One turn on its way through the stages, with the work that they share."""

from dataclasses import dataclass, field
from functools import cached_property

from wordofmouth.dialogue import Turn
from wordofmouth.knowledge.filters import Filters
from wordofmouth.knowledge.shelf import Entity, Shelf
from wordofmouth.knowledge.store import Store
from wordofmouth.models.encoder import Encoder
from wordofmouth.models.reading import Floats, Reading
from wordofmouth.stages.tracking.mentions import Mention, MentionFinder, mask_names


@dataclass(eq=False)
class Inquiry:
    """`entity` is the one that the caller already knows, such as the page the user is on.

    `position` is the dialogue's place in its batch.
    """

    turns: tuple[Turn, ...]
    entity: Entity | None
    filters: Filters
    store: Store
    finder: MentionFinder
    encoder: Encoder
    position: int = 0
    _mentions: dict[int, list[Mention]] = field(default_factory=dict)
    _readings: dict[str, Reading] = field(default_factory=dict)
    _logits: dict[tuple[str, Shelf], Floats] = field(default_factory=dict)
    _shelves: dict[str, Shelf] = field(default_factory=dict)

    @cached_property
    def question(self) -> str:
        """The last turn, with names masked."""
        return self.masked(len(self.turns) - 1)

    def mentions(self, turn: int) -> list[Mention]:
        if turn not in self._mentions:
            self._mentions[turn] = self.finder.find(self.turns[turn].text)
        return self._mentions[turn]

    def masked(self, turn: int) -> str:
        return mask_names(self.turns[turn].text, self.mentions(turn))

    def read(self, question: str) -> Reading:
        """The encoder's one pass over a question, whichever stage asks first."""
        if question not in self._readings:
            self._readings[question] = self.encoder.read(question)
        return self._readings[question]

    def logits(self, question: str, shelf: Shelf) -> Floats:
        if (question, shelf) not in self._logits:
            self._logits[question, shelf] = self.read(question).logits(shelf)
        return self._logits[question, shelf]

    def shelf(self, entity: Entity) -> Shelf:
        if entity.id not in self._shelves:
            self._shelves[entity.id] = self.store.shelf(entity.id, self.filters)
        return self._shelves[entity.id]
