"""Swapping words for their WordNet synonyms."""

import io
import re
import warnings
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

import nltk
from nltk.corpus.reader.wordnet import WordNetCorpusReader
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from wordofmouth.errors import WomError

_SWAPPED_SHARE = 0.25
_LEXICOGRAPHER_FILES = 45


class _Database(WordNetCorpusReader):
    """Reads WordNet as Debian ships it: with no `lexnames` file, and without NLTK's own copy."""

    def open(self, file: str) -> Any:
        if file == "lexnames":  # Only the count of these categories matters here.
            return io.StringIO("".join(f"{i} file{i} 0\n" for i in range(_LEXICOGRAPHER_FILES)))
        return super().open(file)

    def map_wn(self, version: str = "wordnet") -> None:
        return None


class Thesaurus:
    def __init__(self, folder: Path) -> None:
        if not (folder / "index.noun").is_file():
            raise WomError(
                f"There is no WordNet in {folder}. Install the packages wordnet-base and "
                "wordnet-sense-index, or set `noise.wordnet` to WordNet's dict folder."
            )
        nltk.data.path.append(str(folder.resolve()))  # NLTK reads only under the folders listed.
        with warnings.catch_warnings(action="ignore"):  # That other languages are missing.
            self._wordnet = _Database(str(folder.resolve()), None)
        self.synonyms = cache(self._synonyms)

    def reword(self, text: str, rng: Random) -> str:
        """Swap a quarter of the words that have synonyms, and at least one. Names stay."""
        pieces = re.split(r"([\w'’]+)", text)
        places = [place for place in range(1, len(pieces), 2) if self.synonyms(pieces[place])]
        count = min(len(places), max(1, round(_SWAPPED_SHARE * len(places))))
        for place in rng.sample(places, count):
            pieces[place] = rng.choice(self.synonyms(pieces[place]))
        return "".join(pieces)

    def _synonyms(self, word: str) -> list[str]:
        """Other words for the commonest sense of `word` that has any."""
        if not word.islower() or word in ENGLISH_STOP_WORDS:
            return []
        for lemma in sorted(self._wordnet.lemmas(word), key=lambda lemma: -lemma.count()):
            if others := [name for name in lemma.synset().lemma_names() if name.lower() != word]:
                return [name.replace("_", " ") for name in others]
        return []
