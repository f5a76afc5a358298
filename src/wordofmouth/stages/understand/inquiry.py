"""One turn on its way through the stages, with the work that they share."""

from dataclasses import dataclass, field
from functools import cached_property

from wordofmouth.dialogue import Turn
from wordofmouth.models.encoder import Encoder
from wordofmouth.models.old_encoder import OldEncoder
from wordofmouth.models.reading import Reading
from wordofmouth.models.vectors import Floats, QuestionVectors
from wordofmouth.stages.read.signals import relevance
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
    _vectors: dict[str, QuestionVectors] = field(default_factory=dict)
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
            self._readings[question] = OldEncoder().read(question)
        return self._readings[question]

    def vectors(self, question: str) -> QuestionVectors:
        if question not in self._vectors:
            self._vectors[question] = self.encoder.question(question)
        return self._vectors[question]

    def logits(self, question: str, pool: Pool) -> Floats:
        return relevance(self.encoder.matcher, self.vectors(question), pool)

    def pool(self, entity: Entity) -> Pool:
        if entity.id not in self._pools:
            self._pools[entity.id] = self.store.pool(entity.id, self.filters)
        return self._pools[entity.id]
