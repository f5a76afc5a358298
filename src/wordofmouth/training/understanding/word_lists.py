"""Building the word lists that tell names from ordinary words."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from wordofmouth.files import atomic_text
from wordofmouth.store.lexicon import LANGUAGE, WORD, stem

_EVERYDAY_USES = 4


def build_wordlists(scowl: Path, reviews: Iterable[str], out: Path = LANGUAGE) -> None:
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


def _scowl(folder: Path, *levels: int) -> set[str]:
    return {
        stem(word)
        for level in levels
        for spelling in ("english", "american", "british")
        for word in (folder / f"{spelling}-words.{level}").read_text(encoding="utf-8").split()
    }
