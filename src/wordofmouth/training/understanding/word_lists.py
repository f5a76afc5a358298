"""Building the word lists that tell names from ordinary words."""

import gzip
import json
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from wordofmouth.files import atomic_text
from wordofmouth.languages.vocabulary import LANGUAGES
from wordofmouth.store.lexicon import ENGLISH, WORD, language, stem, stems
from wordofmouth.training.understanding.examples import pool_questions
from wordofmouth.training.understanding.markup import read_slots

_EVERYDAY_USES, _COMMONEST = 4, 9_000
_NAME_SLOTS = ("brand", "invented", "coinage", "city", "landmark", "local", "gadget", "misspelt")


def build_wordlists(scowl: Path, reviews: Iterable[str], out: Path = LANGUAGES / "en") -> None:
    """`scowl` is the folder of Debian's scowl package, usually /usr/share/dict/scowl.

    An everyday word is among the commonest in English, or a dictionary word that `reviews` use
    several times in lower case.
    """
    dictionary = _scowl(scowl, 10, 20, 35)
    uses = Counter(stem(word) for text in reviews for word in WORD.findall(text) if word.islower())
    reviewed = {word for word in _scowl(scowl, 20, 35, 40, 50) if uses[word] >= _EVERYDAY_USES}
    everyday = _scowl(scowl, 10) | reviewed
    for name, words in (("everyday", everyday), ("dictionary", dictionary - everyday)):
        with atomic_text(out / f"{name}-words.txt") as file:
            file.writelines(f"{word}\n" for word in sorted(words))


def build_everyday(code: str, counts: Path, data: Path, written: Path) -> None:
    """For a language other than English. `counts` is pyspellchecker's `resources/<code>.json.gz`.

    An everyday word is among its commonest, or in the training texts and no name.
    """
    uses, folder = Counter(json.loads(gzip.decompress(counts.read_bytes()))), written / "languages"
    slots = read_slots(folder / code / "slots.txt")
    texts = [template.text for own, template in pool_questions(data, written) if own == code]
    texts += [text for name, own in slots.items() if name not in _NAME_SLOTS for text in own]
    for path in [folder / code / "turns.txt", *folder.glob(f"{code}/pools.txt")]:
        texts += [line for line in path.read_text(encoding="utf-8").split("\n") if line[:1] != "#"]
    english = ENGLISH.function - language(code).function  # The pools have English questions too.
    texts = [re.sub(r"<\w+>", "", text) for text in texts if english.isdisjoint(stems(text))]
    own = WORD.findall(language(code).spaced(" ".join(texts)))
    own = [word for word in own if word.lower() in uses or word.islower()]
    words = {stem(word) for word in own + [word for word, _ in uses.most_common(_COMMONEST)]}
    with atomic_text(LANGUAGES / code / "everyday-words.txt") as file:
        file.writelines(f"{w}\n" for w in sorted(words - ENGLISH.function) if w.isalpha())


def _scowl(folder: Path, *levels: int) -> set[str]:
    return {
        stem(word)
        for level in levels
        for spelling in ("english", "american", "british")
        for word in (folder / f"{spelling}-words.{level}").read_text(encoding="utf-8").split()
    }
