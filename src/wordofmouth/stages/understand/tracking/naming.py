"""Reading a turn's names in the light of the conversation so far."""

import re
from dataclasses import dataclass

from wordofmouth.stages.understand.inquiry import Inquiry
from wordofmouth.stages.understand.tracking import wording
from wordofmouth.stages.understand.tracking.alignment import fit_phrase
from wordofmouth.stages.understand.tracking.context import FAINT
from wordofmouth.stages.understand.tracking.kinds import best_described
from wordofmouth.stages.understand.tracking.mentions import Mention
from wordofmouth.stages.understand.tracking.steps import Entities, History, Reference, distinct
from wordofmouth.store.lexicon import TYPE_WORDS, VARIANTS, stems
from wordofmouth.store.names import name_words, names_of
from wordofmouth.store.pool import Entity

_QUOTED = re.compile(r'"[^"]*"|“[^”]*”')
_ROUND_A_NAME = 8  # Characters: quotation marks, "the" and a comma.
_SIMILAR_NAMES = 8
# Per cent alike that a garbled name must be to any entity's, and to one that has come up.
_ALIKE, _ALIKE_IF_RECENT = 88, 80


@dataclass(frozen=True, slots=True)
class Naming:
    inquiry: Inquiry
    history: History
    turn: int
    text: str

    def references(self) -> list[Reference]:
        mentions = self.inquiry.mentions(self.turn)
        if mentions and self.inquiry.turns[self.turn].speaker == "S" and is_quoting(self.text):
            mentions = self._unquoted(mentions)
        references = []
        for mention in mentions:
            entities = mention.entities
            known: Entities = ()
            if mention.faint or mention.ambiguous:
                known = self._known(mention)
                if mention.faint and not known and not self._is_believable(mention, mentions):
                    continue
                entities = self._narrowed(mention, known)
            masked = not mention.faint or self._ends_in_a_type_word(mention)
            unsure = len(entities) > 1 or (mention.crowded and not known)
            references.append(Reference(mention.start, mention.end, entities, unsure, True, masked))
        return references

    def sibling(self, description: tuple[str, ...]) -> Entities:
        """After "Room in Fairhaven (Blue)", "the red one" is "Room in Fairhaven (Red)"."""
        if len(self.history.focus) != 1:
            return ()
        [focus] = self.history.focus
        similar = self.inquiry.finder.search(" ".join(name_words(focus.name)[:2]), _SIMILAR_NAMES)
        fitting = [e for e in similar if set(description) <= set(name_words(e.name))]
        return () if focus in fitting else self._closest_to_focus(tuple(fitting))

    def garbled(self, name: str) -> Entities:
        """The entity whose name this all but is. Another model number is not a slip."""
        from rapidfuzz import fuzz

        typed = "".join(name_words(name))
        recent = self.history.recent()

        def likeness(entity: Entity) -> float:
            names = [own for own in names_of(entity) if _digits(own.joined) == _digits(typed)]
            if " " in name and any(own.joined_core == typed for own in names):
                return 100.0
            pairs = [(own.joined, typed) for own in names]
            pairs += [(own.text.casefold(), name.casefold()) for own in names]
            ratio = max((fuzz.ratio(*pair) for pair in pairs), default=0.0)
            return ratio - (_ALIKE_IF_RECENT if entity in recent else _ALIKE)

        best = max(
            [
                *recent,
                *self.inquiry.finder.search(name, 3),
                *self.inquiry.finder.search(name.split()[0], 3),
            ],
            key=likeness,
            default=None,
        )
        is_variant = not VARIANTS.isdisjoint(name_words(name))
        return (best,) if best and not is_variant and likeness(best) >= 0 else ()

    def _known(self, mention: Mention) -> Entities:
        """The entities that have come up and that a mention can name, the latest first."""
        if not mention.crowded:
            return tuple(entity for entity in self.history.recent() if entity in mention.entities)
        phrase = tuple(stems(self.text[mention.start : mention.end]))
        return tuple(
            entity
            for entity in self.history.recent()
            if any(not fit.open for name in names_of(entity) for fit in fit_phrase(name, phrase))
        )

    def _unquoted(self, mentions: list[Mention]) -> list[Mention]:
        """Names in a quoted review are the reviewer's, but a quoted name alone is the speaker's."""
        # A quotation mark inside a name, as in `Forge 15" Laptop`, opens nothing.
        text = self.text
        for mention in mentions:
            own = text[mention.start : mention.end + 1]
            if '"' in own and '"' in mention.entities[0].name:
                text = text[: mention.start] + own.replace('"', " ") + text[mention.end + 1 :]
        quotes = [quote.span() for quote in _QUOTED.finditer(text)]
        return [
            m
            for m in mentions
            if not any(
                a < m.start < b and b - a - (m.end - m.start) > _ROUND_A_NAME for a, b in quotes
            )
        ]

    def _is_believable(self, mention: Mention, others: list[Mention]) -> bool:
        """A faint name that is new counts in a list of names, or if nothing else has come up."""
        firm = [other for other in others if not other.faint]
        if mention.has_core and wording.is_list_item(self.text, mention):
            return True
        if mention.has_core and any(wording.are_listed(self.text, mention, o) for o in firm):
            return True
        if mention.strength <= FAINT:
            return False
        if self._is_variant(mention):
            return bool(self._closest_to_focus(mention.entities))
        return not firm and not self.history.steps and self.inquiry.store.entity_count() > 1

    def _ends_in_a_type_word(self, mention: Mention) -> bool:
        return stems(self.text[mention.start : mention.end])[-1] in TYPE_WORDS

    def _is_variant(self, mention: Mention) -> bool:
        """As "the Pro" is, after another model of the same line."""
        return VARIANTS.issuperset(stems(self.text[mention.start : mention.end]))

    def _closest_to_focus(self, entities: Entities) -> Entities:
        line = [word for entity in self.history.focus[:1] for word in name_words(entity.name)]
        fitting = best_described(line, entities, {})
        fewest = min((len(name_words(entity.name)) for entity in fitting), default=0)
        return tuple(entity for entity in fitting if len(name_words(entity.name)) == fewest)

    def _narrowed(self, mention: Mention, known: Entities) -> Entities:
        """Which of a short name's entities is meant: by the words beside it, or by what came up."""
        entities = distinct((*known, *mention.entities)) if mention.crowded else mention.entities
        if len(entities) == 1:
            return entities
        if tagged := tuple(e for e in entities if self.text.startswith(f" ({e.id})", mention.end)):
            return tagged
        verbatim = [e for e in entities if self.text.startswith(e.name, mention.start)]
        longest = max((len(entity.name) for entity in verbatim), default=0)
        entities = tuple(e for e in verbatim if len(e.name) == longest) or entities
        known = tuple(entity for entity in known if entity in entities)
        beside = best_described(wording.beside(self.text, mention), entities, {})
        if 0 < len(beside) < len(entities):
            return tuple(entity for entity in known if entity in beside)[:1] or beside
        if self._is_variant(mention):
            return self._closest_to_focus(entities) or entities
        if known:
            return tuple(entity for entity in self.history.focus if entity in known) or known
        if self.inquiry.turns[self.turn].speaker == "S":
            return best_described(stems(self.text), entities, {}) or entities
        return entities


def is_quoting(text: str) -> bool:
    return '"' in text or "“" in text


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))
