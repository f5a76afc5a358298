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
_USUAL_SHARE, _KNOWN_SHARE = 0.1, 0.85
_WORD = re.compile(r"[a-z\xdf-\xf6\xf8-\u024f]+|[^\W\d_]")
_SPELLING = re.compile(any_of("language.spellings", ENGLISH))
_NOT_LATIN = re.compile(r"[^\W\d_\x00-\u024f]")


def language_of(text: str, usual: Usual = ENGLISH_FILE, stated: str | None = None) -> str:
    """An ISO 639-1 code. What the export has `stated` may only be the reviewer's setting."""
    text = text[:_JUDGED_CHARACTERS].lower()
    words = _WORD.findall(text)
    votes = Counter(code for word in words for code in _claimants(word, usual))
    english, foreign = votes[ENGLISH], max((votes[c] for c in votes if c != ENGLISH), default=0)
    is_short = _is_short(text)
    if english > foreign and 6 * english >= len(words):
        # Other languages borrow words: "Bella location".
        may_borrow = is_short and ENGLISH not in usual and 3 * english < 2 * len(words)
        if not may_borrow or _are_known(words):
            return ENGLISH
    if english > foreign and not is_short and _are_known(words, _KNOWN_SHARE):
        return ENGLISH
    if len(usual) == 1 and _is_plainly(own := min(usual), words, votes):
        return own
    if english == len(words) > 0 and ENGLISH in usual:
        return ENGLISH
    priors = dict.fromkeys(usual, float(_USUAL)) | ({stated: _STATED} if stated else {})
    if is_short and not foreign:
        known = _are_known(words)
        if priors.keys() == {ENGLISH} or (known and _look_english(words)):
            return ENGLISH
        if known:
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
    """Those of a tenth of a file's texts that are long enough to tell, or else of all as one.

    English is also usual where half of the texts are in it, however short.
    """
    long = [text for text in texts if not _is_short(text)] or [
        " ".join(text for text in texts if not _are_known(_WORD.findall(text.lower())))
    ]
    found = Counter(map(language_of, _spread(long)))
    usual = frozenset(code for code in found if found[code] >= _USUAL_SHARE * found.total())
    if ENGLISH in usual:
        return usual
    is_english = [language_of(text, usual) == ENGLISH for text in _spread(texts)]
    return usual | ENGLISH_FILE if 2 * sum(is_english) >= len(is_english) else usual


def _spread(texts: Sequence[str]) -> Sequence[str]:
    return texts[:: -(-len(texts) // _JUDGED_TEXTS)]


def _claimants(word: str, usual: Usual) -> Sequence[str]:
    """ "Excellent" is French too only among French reviews."""
    codes = _speakers().get(word, ())
    if len(codes) > 1 and ENGLISH in codes:
        return [code for code in codes if code == ENGLISH or code in usual]
    return codes


def _is_plainly(code: str, words: list[str], votes: Counter[str]) -> bool:
    distinct = sum(code in _speakers().get(word, ()) for word in set(words))
    is_ahead = all(votes[code] > votes[other] for other in votes if other != code)
    return is_ahead and distinct >= _PLAIN_WORDS and 8 * votes[code] >= len(words)


def _are_known(words: list[str], share: float = 1) -> bool:
    return sum(w.isascii() and rarity(stem(w)) < COINED for w in words) >= share * len(words)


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
