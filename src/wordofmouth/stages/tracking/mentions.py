"""Finding the names of entities in a text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from wordofmouth.errors import UnknownEntityError
from wordofmouth.knowledge.shelf import Entity
from wordofmouth.knowledge.store import Store
from wordofmouth.models.reading import NAME_MASK


@dataclass(frozen=True, slots=True)
class Mention:
    start: int
    end: int
    entities: tuple[Entity, ...]


class MentionFinder:
    def __init__(self, store: Store) -> None:
        self._store = store

    def find(self, text: str) -> list[Mention]:
        words = list(re.finditer(r"\w+", text))
        spans = {
            (i, j): " ".join(word[0].casefold() for word in words[i:j])
            for i in range(len(words))
            for j in range(min(len(words), i + 6), i, -1)
        }
        found = self._store.entities_by_key(list(set(spans.values())), 8)
        mentions, free = [], 0
        for (i, j), key in spans.items():
            if i >= free and found.get(key):
                mentions.append(Mention(words[i].start(), words[j - 1].end(), tuple(found[key])))
                free = j
        return mentions

    def resolve(self, id_or_name: str) -> Entity:
        entity = self._store.entity(id_or_name) or next(iter(self.search(id_or_name, 1)), None)
        if entity is None:
            raise UnknownEntityError(f"No entity has the id or name {id_or_name!r}. Check it.")
        return entity

    def search(self, text: str, limit: int) -> list[Entity]:
        return [entity for mention in self.find(text) for entity in mention.entities][:limit]


def mask_names(text: str, mentions: Sequence[Mention]) -> str:
    for mention in reversed(mentions):
        text = text[: mention.start] + NAME_MASK + text[mention.end :]
    return text
