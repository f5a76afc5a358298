"""One turn on its way through the stages, with the work that they share."""

from dataclasses import dataclass, field
from functools import cached_property

from wordofmouth.dialogue import Turn
from wordofmouth.models.encoder import Encoder
from wordofmouth.models.reading import Floats, Reading
from wordofmouth.stages.understand.tracking.mentions import Mention, MentionFinder, mask_names
from wordofmouth.store.filters import Filters
from wordofmouth.store.pool import Entity, Pool
from wordofmouth.store.store import Store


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
    _logits: dict[tuple[str, Pool], Floats] = field(default_factory=dict)
    _pools: dict[str, Pool] = field(default_factory=dict)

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

    def logits(self, question: str, pool: Pool) -> Floats:
        if (question, pool) not in self._logits:
            self._logits[question, pool] = self.read(question).logits(pool)
        return self._logits[question, pool]

    def pool(self, entity: Entity) -> Pool:
        if entity.id not in self._pools:
            self._pools[entity.id] = self.store.pool(entity.id, self.filters)
        return self._pools[entity.id]
