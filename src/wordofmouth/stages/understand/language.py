"""Which language a turn is in, by its words and by the turns before it."""

import re
from functools import lru_cache

from wordofmouth.dialogue import Turn
from wordofmouth.models.vectors import NAME_MASK
from wordofmouth.stages.understand.mentions import MentionFinder, mask_names
from wordofmouth.store.lexicon import COINED, ENGLISH, EVERYDAY, Language, codes, language, stem

_JUDGED = 400  # Characters.
_TELLING, _EVERYDAY, _RARER, _HABIT = 2.0, 1.5, 0.75, 1.9  # One telling word breaks a habit.
_CODES = re.compile(rf"{re.escape(NAME_MASK)}|[A-Za-z]*\d[A-Za-z]*")
_LETTERS = re.compile(r"[^\W\d_]+(?:['’](?:s|t|re|ve|ll|d|m)\b)?|[¿¡]")


def languages_of(turns: tuple[Turn, ...], finder: MentionFinder, is_open: bool) -> list[Language]:
    """Names and replies change nothing. Unless the bundle `is_open` to all, doubt means English."""
    own = [ENGLISH]
    for turn in turns:
        text = turn.text if turn.speaker == "U" or len(own) == 1 else ""
        earlier = own[-1] if is_open or not text or language_of(text) is not ENGLISH else ENGLISH
        is_new = language_of(text, earlier) is not earlier
        own.append(language_of(mask_names(text, finder.find(text)) if is_new else text, earlier))
    return own[1:]


@lru_cache(maxsize=1_024)
def language_of(text: str, earlier: Language = ENGLISH) -> Language:
    """Plain English is settled without another language's words, and the six without a model."""
    words = _LETTERS.findall(text := _CODES.sub(" ", text[-_JUDGED:]))
    if earlier is ENGLISH and sum(_weight(ENGLISH, w) > _RARER for w in words) >= 0.7 * len(words):
        return ENGLISH
    # Several capitals are likely a name's, and a name can be in any language.
    capital = 0.5 if sum(word[0].isupper() for word in words) > 1 else 1

    def score(own: Language) -> float:
        weights = (_weight(own, word) * (capital if word[0].isupper() else 1) for word in words)
        return sum(weights) + _HABIT * (own is earlier) + 0.01 * (own is ENGLISH)

    best = max(dict.fromkeys([earlier, *map(language, codes())]), key=score)
    strange = [word for word in words if not _weight(best, word)]
    is_odd = best is not earlier or len(strange) > 2 or not "".join(strange).isascii()
    is_most = 2 * len("".join(strange).encode()) > len("".join(words).encode())
    if not (is_most and is_odd and best.has_words) or score(best) > 3 * _TELLING:
        return best
    from wordofmouth.ingest.exports.language import language_of as identified

    other = language(identified(text, frozenset()))
    return earlier if other is ENGLISH else other


@lru_cache(maxsize=16_384)
def _weight(own: Language, written: str) -> float:
    word, is_marked = stem(written), bool(re.search(own.vocabulary["marks"], written.lower()))
    if word in own.words["function"] or word in own.words["telling"] or is_marked:
        return (_TELLING + _EVERYDAY * is_marked) * own.has_words
    is_word = 0 < own.rarity(word) < COINED and len(word) > 1 + (own.rarity(word) > EVERYDAY)
    is_word &= own.has_words and word.isascii()
    return (_RARER if own.rarity(word) > EVERYDAY else _EVERYDAY) * is_word
