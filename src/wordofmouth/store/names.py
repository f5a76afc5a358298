"""An entity's names as words, and the keys under which the store indexes them."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise

from wordofmouth.store.lexicon import ELISION, ENGLISH, EVERYDAY, rarity, stems
from wordofmouth.store.pool import Entity

# Raise it with any change to the keys or the word lists: stores then index their names again.
VERSION = 7

MAX_NAME_WORDS = 64
_INDEXED_WORDS = 16
_KEY_LENGTH = 80
_MODEL_SUFFIX = re.compile(r"(?<=\d{3})(?=[a-z]{2,}\d+$)")  # "1000xm5" is also called "xm5".
_SILENT = re.compile(r"[aeiouyh]|(.)(?=\1)")


@dataclass(frozen=True, slots=True, eq=False)
class Name:
    """`joined` is the words run together, and `starts` each one's offset in it, then its length.

    `content` and `core` are bit sets of words: all but the function words, and of those all but
    the type words. The core of "The Acorn Guest House" is "acorn".
    """

    entity: Entity
    text: str
    words: tuple[str, ...]
    joined: str
    starts: tuple[int, ...]
    content: int
    core: int

    @property
    def joined_core(self) -> str:
        return "".join(word for index, word in enumerate(self.words) if self.core >> index & 1)

    def opens_at(self, index: int) -> bool:
        """Whether a short form can begin with this word."""
        return index == 0 or bool(self.core >> index & 1)


@lru_cache(maxsize=8_192)
def names_of(entity: Entity) -> tuple[Name, ...]:
    """Its name, its aliases, and its id where that is a code that people quote."""
    is_code = len(entity.id) >= 6 and entity.id.isalnum() and not entity.id.isalpha()
    written = [entity.name, *entity.aliases, *[entity.id] * is_code]
    # "L'Osteria" is also "L Osteria" and "Osteria", as it is after "dell'".
    bare = [text[2:] for text in written if ELISION.match(text, 1)]
    texts = dict.fromkeys([*written, *(ELISION.sub(" ", text) for text in written + bare)])
    return tuple(_parse(entity, text, words) for text in texts if (words := name_words(text)))


def name_words(text: str) -> tuple[str, ...]:
    words = [part for word in stems(text) for part in _MODEL_SUFFIX.split(word)]
    if len(words) > 1 and words[0] in ENGLISH.words["dropped"]:
        del words[0]
    return tuple(words[:MAX_NAME_WORDS])


def _parse(entity: Entity, text: str, words: tuple[str, ...]) -> Name:
    kind = stems(entity.kind)
    content = sum(1 << i for i, word in enumerate(words) if rarity(word))
    content = content or (1 << len(words)) - 1
    core = sum(1 << i for i, w in enumerate(words) if rarity(w) >= EVERYDAY and w not in kind)
    starts = tuple(accumulate(map(len, words), initial=0))
    return Name(entity, text, words, "".join(words), starts, content, core or content)


def name_keys(entity: Entity) -> set[str]:
    """Whole names, words, pairs of words, and the beginnings and sounds of words."""
    keys = set()
    for name in names_of(entity):
        words = name.words[:_INDEXED_WORDS]
        keys |= {whole_key(name.joined), whole_key(name.joined_core), word_key(name.joined)}
        keys |= {word_key(first + second) for first, second in pairwise(words)}
        keys |= {word_key("".join(stems(chunk))) for chunk in name.text.split()[:_INDEXED_WORDS]}
        keys |= {head_key(words[0][:length]) for length in (1, 2)}
        openers = [word for i, word in enumerate(words) if name.opens_at(i)]
        for position, word in enumerate(openers):
            keys.add(word_key(word))
            if position < 2 or rarity(word) > EVERYDAY:
                keys |= {head_key(word[:3]), head_key(word), *typo_keys(word)}
    return keys - {""}


def word_key(word: str) -> str:
    return word[:_KEY_LENGTH]


def whole_key(joined: str) -> str:
    return "=" + word_key(joined)


def head_key(beginning: str) -> str:
    return beginning[:4] + "-"


def typo_keys(word: str) -> list[str]:
    """Keys of which a slip of the hand or of spelling nearly always leaves one unchanged."""
    if len(word) < 4 or not word.isalpha():
        return []
    sound = word[0] + _SILENT.sub("", word[1:])
    return [f"{word[:3]}*{word[-1]}", f"{word[0]}*{word[-3:]}", "~" + word_key(sound)]
