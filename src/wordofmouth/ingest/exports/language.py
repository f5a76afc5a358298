"""Telling a review's language, in texts as short as one word.

Common words settle most texts without the identifier, which takes most of a second to load.
Otherwise its odds are weighed with those words, and with what the rest of the file is in.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

from wordofmouth.languages.codes import MAJOR
from wordofmouth.languages.vocabulary import any_of, by_language
from wordofmouth.store.documents import ENGLISH
from wordofmouth.store.lexicon import COINED, rarity, stem

Usual = frozenset[str]
ENGLISH_FILE: Usual = frozenset({ENGLISH})

_FREQUENT = "ca pl cs sv da no fi ro hu tr uk el he th vi id ja ko"
# How much likelier a language is thought, before the identifier has its say.
_PRIORS = dict.fromkeys(_FREQUENT.split(), 1.0) | dict.fromkeys(MAJOR, 3.0) | {"es": 5.0}
_RARE, _USUAL, _STATED, _COMMON_WORD, _ENGLISH_WORD = 0.1, 20, 1_000, 5, 4
_JUDGED_CHARACTERS, _JUDGED_TEXTS = 1_000, 60
_FEW_WORDS, _PLAIN_WORDS = 6, 4
_USUAL_SHARE = 0.1
_WORD = re.compile(r"[a-z\xdf-\xf6\xf8-\u024f]+|[^\W\d_]")
_SPELLING = re.compile(any_of("language.spellings", ENGLISH))
_NOT_LATIN = re.compile(r"[^\W\d_\x00-\u024f]")


def language_of(text: str, usual: Usual = ENGLISH_FILE, stated: str | None = None) -> str:
    """An ISO 639-1 code. What the export has `stated` may only be the reviewer's setting."""
    text = text[:_JUDGED_CHARACTERS].lower()
    words = _WORD.findall(text)
    votes = Counter(code for word in words for code in _speakers().get(word, ()))
    english, foreign = votes[ENGLISH], max((votes[c] for c in votes if c != ENGLISH), default=0)
    rivals = [votes[code] for code in usual - {ENGLISH}] if english == len(words) else [foreign]
    if english > max(rivals, default=0) and 6 * english >= len(words):
        return ENGLISH
    if len(usual) == 1 and _is_plainly(own := min(usual), words, votes):
        return own
    priors = dict.fromkeys(usual, float(_USUAL)) | ({stated: _STATED} if stated else {})
    if _is_short(text) and not foreign:
        known = [word for word in words if word.isascii() and rarity(stem(word)) < COINED]
        if priors.keys() == {ENGLISH} or (known == words and _look_english(words)):
            return ENGLISH
        if known == words:
            lean = max(priors.values(), default=1) / (1 if ENGLISH in usual else _USUAL)
            priors[ENGLISH] = lean * _ENGLISH_WORD ** len(words)
    odds = {
        code: chance
        * _PRIORS.get(code, _RARE)
        * priors.get(code, 1)
        * _COMMON_WORD ** min(votes[code], 3)
        for code, chance in _identifier().rank(text)
    }
    return max(odds, key=odds.__getitem__)


def usual_languages(texts: Sequence[str]) -> Usual:
    """Those of a tenth of a file, by the texts that are long enough to tell, or else by all."""
    long = [text for text in texts if not _is_short(text)] or [" ".join(texts)]
    found = Counter(map(language_of, long[:: -(-len(long) // _JUDGED_TEXTS)]))
    return frozenset(code for code in found if found[code] >= _USUAL_SHARE * found.total())


def _is_plainly(code: str, words: list[str], votes: Counter[str]) -> bool:
    distinct = sum(code in _speakers().get(word, ()) for word in set(words))
    return distinct >= _PLAIN_WORDS and all(votes[code] > votes[c] for c in votes if c != code)


def _look_english(words: list[str]) -> bool:
    """Of words that are all in the English dictionary, as "Hotel ideal" is too."""
    return sum(len(word) > 2 for word in words) > 2 or any(map(_SPELLING.fullmatch, words))


def _is_short(text: str) -> bool:
    return len(text.split()) <= _FEW_WORDS and not _NOT_LATIN.search(text)


@cache
def _speakers() -> dict[str, list[str]]:
    """The languages that each common word is of."""
    speakers: dict[str, list[str]] = {}
    for code, listed in by_language("language.common").items():
        for word in listed.split():
            speakers.setdefault(word, []).append(code)
    return speakers


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages([code for code in identifier.labels if len(code) == 2])
    return identifier
