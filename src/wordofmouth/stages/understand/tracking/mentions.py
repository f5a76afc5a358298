"""Finding the names of entities in a text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from wordofmouth.models.vectors import NAME_MASK
from wordofmouth.stages.understand.tracking import lookup
from wordofmouth.stages.understand.tracking.context import FAINT, FIRM, in_context, with_type_words
from wordofmouth.stages.understand.tracking.phrases import Phrase, PhraseTree, Sense
from wordofmouth.stages.understand.tracking.words import words_of
from wordofmouth.store.pool import Entity
from wordofmouth.store.store import Store

# No context makes a mention of a weaker phrase.
_WEAKEST = 1.0


@dataclass(frozen=True, slots=True)
class Mention:
    """`text[start:end]` names one of `entities`; it is ambiguous if there are several.

    It is `crowded` if it may also name others, too many to list.

    A `faint` mention is as likely to be ordinary words ("the bridge"). It is never masked, and
    counts only where the conversation supports it.
    """

    start: int
    end: int
    entities: tuple[Entity, ...]
    strength: float = FIRM
    has_core: bool = True
    crowded: bool = False

    @property
    def ambiguous(self) -> bool:
        return self.crowded or len(self.entities) > 1

    @property
    def faint(self) -> bool:
        return self.strength < FIRM


class MentionFinder:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._tree = PhraseTree(store)

    def find(self, text: str) -> list[Mention]:
        """The longest names in `text`, in order and without overlaps."""
        tree = self._current_tree()
        words = words_of(text)
        mentions: list[Mention] = []
        free = 0
        for first, opening in enumerate(tree.openings(words.stems)):
            if opening is None or (first < free and not mentions[-1].faint):
                continue
            for phrase in _phrases(tree, opening, words.stems, first):
                if (sense := phrase.sense) is None or sense.strength < _WEAKEST:
                    continue
                stop = first + len(phrase.words)
                strength = in_context(sense, words, first, stop)
                if strength >= (FIRM if first < free else FAINT):
                    if first < free:
                        mentions.pop()
                    free = with_type_words(words, stop)
                    start, end = words.span(first, free)
                    end -= _possessive(words.written[free - 1], sense)
                    mentions.append(
                        Mention(start, end, sense.entities, strength, sense.has_core, sense.crowded)
                    )
                    break
        return mentions

    def in_a_name(self, stem: str) -> bool:
        [phrase] = self._current_tree().openings([stem])
        return phrase is not None and phrase.sense is not None

    def resolve(self, id_or_name: str) -> Entity:
        """The one entity that a caller means by an id, a name, an alias or a short form."""
        return lookup.resolve(self._store, self._current_tree(), id_or_name)

    def search(self, text: str, limit: int) -> list[Entity]:
        """The best entities for what has been typed so far."""
        return lookup.search(self._store, text, limit)

    def _current_tree(self) -> PhraseTree:
        if self._tree.full or self._tree.generation != self._store.generation:
            self._tree = PhraseTree(self._store)
        return self._tree


def _phrases(tree: PhraseTree, opening: Phrase, stems: list[str], at: int) -> list[Phrase]:
    """The phrases that begin at a word, longest first."""
    phrases = [opening]
    for following in range(at + 1, len(stems)):
        if (longer := tree.extended(phrases[0], stems[following])) is None:
            break
        phrases.insert(0, longer)
    return phrases


def _possessive(last_word: str, sense: Sense) -> int:
    """The length of a closing "'s" that is not part of the name."""
    if not last_word.endswith(("'s", "’s")):
        return 0
    own = re.compile(re.escape(last_word[:-2]) + "['’]?s", re.IGNORECASE)
    return 0 if any(map(own.search, sense.spellings)) else 2


def mask_names(text: str, mentions: Sequence[Mention]) -> str:
    pieces, done = [], 0
    for mention in mentions:
        if not mention.faint:
            pieces += [text[done : mention.start], NAME_MASK]
            done = mention.end
    return "".join([*pieces, text[done:]])
