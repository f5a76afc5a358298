"""Reading a conversation's turns into its history. The encoder runs only on those that need it."""

import re
from collections import defaultdict
from functools import cache

from wordofmouth.dialogue import Turn
from wordofmouth.stages.understand.history import Entities, History, Step, distinct, kind_words
from wordofmouth.stages.understand.language import languages_of
from wordofmouth.stages.understand.mentions import MentionFinder
from wordofmouth.stages.understand.statements import named, stated_step
from wordofmouth.stages.understand.utterance import Model, Span, Utterance
from wordofmouth.store.lexicon import COINED, EVERYDAY
from wordofmouth.store.pool import Entity

_NAMING_TURNS, _READ_TURNS, _CHARACTERS = 12, 12, 40_000
_SURE_NAME, _ANY_KIND = 0.9, {"generic", "page", "pair", "all"}


class Conversation:
    def __init__(
        self, turns: tuple[Turn, ...], page: Entity | None, finder: MentionFinder, model: Model
    ) -> None:
        self.turns, self._page, self._finder = turns, page, finder
        self.multilingual = model[0].multilingual
        self.languages = spoken = languages_of(turns, finder, self.multilingual)
        self._mentions = found = cache(lambda at: finder.find(turns[at].text, spoken[at]))
        self._names = lambda at: any(not mention.faint for mention in found(at))
        self.utterance = cache(lambda at: Utterance(model, turns[at].text, found(at), spoken[at]))

    def reply_before(self, turn: int) -> str:
        return self.turns[turn - 1].text if turn and self.turns[turn - 1].speaker == "S" else ""

    def follows_which(self, turn: int) -> bool:
        """Whether the reply before a turn asks what was meant, outside any review it quotes."""
        text = self.reply_before(turn).partition('"')[0].lower()
        return any(phrase in text for phrase in self.languages[turn - 1].vocabulary["asks_which"])

    def history(self, last: int) -> History:
        """Up to and with turn `last`, which is the user's."""
        history, first, naming, size = History(), last, 0, 0
        while first and naming < _NAMING_TURNS and size < _CHARACTERS:
            first -= 1
            naming, size = naming + self._names(first), size + len(self.turns[first].text)
        given = next((own.entity for own in self.turns[first::-1] if own.entity), None)
        for turn, own in enumerate(self.turns[first : last + 1], first):
            given = own.entity or given
            history.turn, history.language = turn, self.languages[turn]
            if (page := self._finder.resolve(given) if given else self._page) != history.page:
                history.page = page
                history.steps.append(Step(turn - 1, True, distinct([page])))
            if turn == last or (last - turn <= _READ_TURNS and self._is_open(turn, history)):
                step = self._asked_step(self.utterance(turn), history)
            else:
                step = stated_step(own, self._mentions(turn), history, self.follows_which(turn + 1))
            history.steps += [step] if step else []
        return history

    def names_a_part(self, turn: int) -> bool:
        """As "the restaurant" does of a hotel, and "the camera" of a phone."""
        if len(spans := self.utterance(turn).labelled("pointer")) != 1:
            return False
        history, language = self.history(turn), self.languages[turn]
        words, is_idle = language.nouns(spans[0].text), history.steps and history.latest.turn < turn
        is_kind = any((kind_words(entity) or {"#0"}) & {*words} for entity in history.recent())
        return bool(is_idle) and not (is_kind or language.classes(words) & _ANY_KIND)

    def _is_open(self, turn: int, history: History) -> bool:
        """A reply that names an entity, or takes a turn in its stride, shows what that meant."""
        own, reply = self.turns[turn : turn + 2]
        if own.speaker == "S" or reply.speaker == "U" or self.follows_which(turn + 2):
            return own.speaker == "U"
        return bool(history.page and self._names(turn + 1)) or history.language.points(own.text)

    def _asked_step(self, utterance: Utterance, history: History) -> Step | None:
        """By the roles that the heads give to a turn's names and pointers."""
        step, act = Step(history.turn, True), utterance.labels["act"]
        focus, text = history.latest.entities, self.turns[history.turn].text
        roles, pointers = defaultdict[str, Entities](tuple), utterance.labelled("pointer")
        for span in utterance.labelled("name", "faint") + pointers:
            role = "asked" if span.role == "aside" and act in ("again", "pick") else span.role
            meant, is_wanted = None, role in ("asked", "rival")
            # "Both" and "the hotel" add nothing beside names, unless they are set against them.
            adds = not roles["asked"] or role == "rival" or history.language.points(span.text)
            if span.mention:
                is_name = span.label == "name" or utterance.is_bare
                meant = named(span.mention, text, history, is_name)
            elif span.label == "name" and is_wanted and not self._is_topic(span, history):
                step.choices, step.unknown = tuple(self._finder.search(span.text, 3)), span.text
                return step
            elif span.label == "pointer" and history.steps and adds:
                meant = history.resolve(span.text, roles["asked"] + roles["refused"] or focus)
            if meant and meant.unsure and (role == "asked" or (is_wanted and meant.entities)):
                step.choices, step.listed = meant.entities, meant.entities * bool(span.mention)
                return step
            roles[role] += meant.entities if meant else ()
        asked, rivals, refused = roles["asked"], roles["rival"], roles["refused"]
        step.said = dict.fromkeys(sum(roles.values(), ()), "")
        if not asked and (rivals or refused):
            asked = focus if set(focus) - {*rivals, *refused} else history.options()
        if act == "pick" and not step.said and len(history.latest.choices) == 1:
            asked = history.latest.choices  # "Yes", to "Do you mean X?"
        asked = (asked or roles["aside"] * (not focus)) + rivals
        step.entities = distinct(e for e in asked if e not in refused)
        step.listed = step.entities if step.entities[1:] and not pointers else ()
        return step if step.entities or refused else None

    def _is_topic(self, span: Span, history: History) -> bool:
        """What an entity's reviews speak of is its own. On its page, so are ordinary words."""
        own, turn = history.language, self.utterance(history.turn)
        is_plain = all(EVERYDAY <= own.rarity(w) < COINED for w in own.stems(span.text))
        is_aside = "page" in own.classes(own.stems(turn.vectors.text[: span.start]))
        is_aside |= is_plain and span.text.islower()
        if is_aside and history.page and turn.labels["act"] == "topic":
            return True
        store, written = self._finder.store, re.compile(rf"(?i)\b{re.escape(span.text)}")
        here = [e for mention in self._mentions(history.turn) for e in mention.entities[:1]]
        entities = [*here, *history.latest.entities] or store.entities(store.entity_count() == 1)
        texts = [own.text for entity in entities for own in store.pool(entity.id).snippets]
        least = 1 if span.naming < _SURE_NAME else 3 + len(texts) // 500
        return sum(bool(written.search(text)) for text in texts) >= least
