"""Reading a conversation's turns into its history. The encoder runs only on those that need it."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import cache

from wordofmouth.dialogue import Turn
from wordofmouth.stages.understand.history import (
    ORDINALS,
    History,
    Meant,
    Step,
    distinct,
    kind_words,
    nouns,
)
from wordofmouth.stages.understand.lookup import garbled
from wordofmouth.stages.understand.mentions import Mention, MentionFinder
from wordofmouth.stages.understand.statements import named, stated_step
from wordofmouth.stages.understand.utterance import Span, Utterance
from wordofmouth.store.lexicon import (
    COINED,
    EVERYDAY,
    KINDS,
    VOCABULARY,
    WORDS,
    classes,
    rarity,
    stems,
)
from wordofmouth.store.pool import Entity
from wordofmouth.store.store import Store

_NAMING_TURNS, _READ_TURNS, _CHARACTERS = 12, 12, 40_000
_SURE_NAME = 0.9
_POINTING = WORDS["other"] | {*ORDINALS}


class Conversation:
    def __init__(
        self,
        turns: tuple[Turn, ...],
        page: Entity | None,
        store: Store,
        finder: MentionFinder,
        read: Callable[[str, list[Mention]], Utterance],
    ) -> None:
        self.turns, self._page, self._store, self._finder = turns, page, store, finder
        self._mentions = mentions = cache(lambda turn: finder.find(turns[turn].text))
        self.utterance = cache(lambda turn: read(turns[turn].text, mentions(turn)))

    def reply_before(self, turn: int) -> str:
        return self.turns[turn - 1].text if turn and self.turns[turn - 1].speaker == "S" else ""

    def follows_which(self, turn: int) -> bool:
        """Whether the reply before a turn asks what was meant, outside any review it quotes."""
        text = self.reply_before(turn).partition('"')[0].lower()
        return any(phrase in text for phrase in VOCABULARY["asks_which"])

    def history(self, last: int) -> History:
        """Up to and with turn `last`, which is the user's."""
        history, first, naming, size, page = History(), last, 0, 0, None
        while first and naming < _NAMING_TURNS and size < _CHARACTERS:
            first -= 1
            naming, size = naming + self._names(first), size + len(self.turns[first].text)
        for turn, own in enumerate(self.turns[: last + 1]):
            page = own.entity or page
            if turn < first:
                continue
            history.turn_to(self._finder.resolve(page) if page else self._page, turn)
            if turn == last or (last - turn <= _READ_TURNS and self._is_open(turn, history)):
                step = self._asked_step(turn, history)
            else:
                step = stated_step(
                    turn, own, self._mentions(turn), history, self.follows_which(turn + 1)
                )
            history.steps += [step] if step else []
        return history

    def names_a_part(self, turn: int) -> bool:
        """As "the restaurant" does of a hotel, and "the camera" of a phone."""
        spans = self.utterance(turn).labelled("pointer", "name")
        if [span.label for span in spans] != ["pointer"] or len(words := nouns(spans[0].text)) != 2:
            return False
        kinds = [kind_words(entity) or KINDS[0] for entity in self.history(turn).recent()]
        points = classes(words) & {"generic", "page", "pair", "all", "counter", "previous"}
        return bool(kinds) and not points and _POINTING.union(*kinds).isdisjoint(words)

    def _names(self, turn: int) -> bool:
        return any(not mention.faint for mention in self._mentions(turn))

    def _is_open(self, turn: int, history: History) -> bool:
        """A reply that names an entity, or takes a turn in its stride, shows what that meant."""
        own, reply = self.turns[turn : turn + 2]
        if own.speaker == "S" or reply.speaker == "U" or self.follows_which(turn + 2):
            return own.speaker == "U"
        words = set(stems(own.text))
        if self._names(turn + 1):
            return bool(history.page or words & {*ORDINALS})
        return bool(words & _POINTING)

    def _asked_step(self, turn: int, history: History) -> Step | None:
        """By the roles that the heads give to a turn's names and pointers."""
        utterance, focus, step = self.utterance(turn), history.latest.entities, Step(turn, True)
        roles, is_open = defaultdict[str, tuple[Entity, ...]](tuple), False
        act = utterance.labels["act"]
        for span in utterance.labelled("name", "faint") + utterance.labelled("pointer"):
            meant = self._meant(span, turn, history, roles["asked"], roles["refused"])
            role = "asked" if span.role == "aside" and act in ("again", "pick") else span.role
            is_wanted = role in ("asked", "rival")
            if (
                not meant
                and is_wanted
                and span.label == "name"
                and not self._is_topic(span, utterance, history)
            ):
                return Step(turn, True, (), tuple(self._finder.search(span.text, 3)), span.text)
            if meant and meant.unsure and history.page and act == "topic" and span.text.islower():
                continue  # "The capitol" is in the names of two others, and no reason to leave.
            if meant and meant.unsure and (role == "asked" or (is_wanted and meant.entities)):
                step.choices, is_open = meant.entities, True
            elif meant:
                roles[role] += meant.entities
                step.said |= dict.fromkeys(meant.entities, "")
        asked, rivals, refused = roles["asked"], roles["rival"], roles["refused"]
        if not asked and (rivals or refused):
            asked = focus if set(focus) - {*rivals, *refused} else history.options()
        if act == "pick" and not step.said and len(history.latest.choices) == 1:
            asked = history.latest.choices  # "Yes", to "Do you mean X?"
        asked = (asked or roles["aside"] * (not focus)) + rivals
        step.entities = distinct(e for e in asked if e not in refused and not is_open)
        if not utterance.labelled("pointer") and len(step.entities + step.choices) > 1:
            step.listed = step.entities + step.choices
        return step if step.entities or is_open or refused else None

    def _meant(
        self,
        span: Span,
        turn: int,
        history: History,
        asked: tuple[Entity, ...],
        refused: tuple[Entity, ...],
    ) -> Meant | None:
        if span.mention:
            is_name = span.label == "name" or self.utterance(turn).is_bare
            return named(span.mention, self.turns[turn].text, history, is_name)
        if span.label == "name":
            own = garbled(span.text, [*history.recent(), *self._finder.search(span.text, 3)])
            return Meant(own) if own else None
        # "Both" and "the hotel" add nothing beside names, unless they are set against them.
        if not history.steps or (
            asked and span.role != "rival" and not _POINTING & {*stems(span.text)}
        ):
            return None
        meant = history.resolve(span.text, asked + refused or history.latest.entities)
        if not meant and span.text.count(" ") > 1 and self.utterance(turn).labels["act"] == "again":
            found = tuple(self._finder.search(span.text.rpartition(" ")[0], 3))
            return Meant(found, unsure=len(found) != 1)
        return meant

    def _is_topic(self, span: Span, utterance: Utterance, history: History) -> bool:
        """What an entity's own reviews speak of is its own. A plain name must come up often.

        On its page, so are ordinary words, and whatever a question about "this" goes on to name.
        """
        if history.page and utterance.labels["act"] == "topic":
            before = stems(utterance.vectors.text[: span.start])
            is_plain = all(EVERYDAY <= rarity(word) < COINED for word in stems(span.text))
            if (is_plain and span.text.islower()) or not WORDS["page"].isdisjoint(before):
                return True
        focus = history.latest.entities or self._store.entities(self._store.entity_count() == 1)
        written = re.compile(rf"(?i)\b{re.escape(span.text)}")
        texts = [own.text for entity in focus for own in self._store.pool(entity.id).snippets]
        least = 1 if span.naming < _SURE_NAME else 3 + len(texts) // 500
        return sum(bool(written.search(text)) for text in texts) >= least
