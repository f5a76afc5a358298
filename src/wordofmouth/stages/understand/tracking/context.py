"""Whether a phrase is used as a name, judged by the words around it."""

import re
from itertools import pairwise

from wordofmouth.stages.understand.tracking.phrases import Sense
from wordofmouth.stages.understand.tracking.words import Words
from wordofmouth.store.lexicon import (
    COINED,
    EVERYDAY,
    TYPE_WORDS,
    VARIANTS,
    rarity,
    stem_set,
    topic_words,
)

FAINT, FIRM = 2.25, 3.5

NAMING = stem_set("called named")
INDEFINITE = stem_set("""
    a an any some no their its my our your serve serves serving sell good great nice best decent
    very really quality
""")
LOCATING = stem_set("in near nearby to from around visiting")
OWNER_VERBS = stem_set("has have is offer offers provide provides serve serves")
HERE = stem_set("it its they their there here")
_POSSESSIVES = stem_set("its their")
_ANAPHORS = stem_set("it its they their there this that")
_AUXILIARIES = stem_set("are can do does if is was whether will would hows")
LANDMARKS = stem_set("""
    abbey airport area avenue ave beach bridge castle cathedral center church college district drive
    gallery lane market museum neighborhood neighbourhood park rd road square st station theater
    theatre terrace way yard county country
""")
_BEFORE_A_NAME = stem_set("about and at does is or than") | {""}
_BEFORE_A_SUBJECT = _BEFORE_A_NAME | stem_set("are book hows if is recommend suggest was whether")
_BEFORE_AN_ID = stem_set("about at id is item listing number of product sku than")
_TOPICS_TOO = stem_set("bar cafe group guest gym net room shop spa store suite restaurant")
_CLAUSE_BREAK = re.compile(r"[,;?!\n]|\.\s")


def in_context(sense: Sense, words: Words, first: int, stop: int) -> float:
    """The strength of words `first` to `stop` as a mention; 0 if they cannot be one."""
    single = stop - first == 1
    if not single and _crosses_clauses(sense, words, first, stop):
        return 0.0
    before, after = words.before(first), words.after(stop)
    if single and words.stems[first].isdigit():
        known = before in _BEFORE_AN_ID or before == sense.entities[0].kind
        is_id = len(words.stems[first]) > 4 or known or words.gaps[first].endswith("#")
        return FIRM if sense.whole and is_id and after not in ("star", "review") else 0.0
    if _is_part_of_another_name(sense, words, first, stop):
        return 0.0

    capitals = any(map(words.is_capitalised, range(first, stop)))
    strength = sense.strength + (1.25 if capitals else 0.5 * words.written[first][0].isupper())
    if before in NAMING:
        return strength + 2.0
    if before in _POSSESSIVES and not sense.whole:
        return 0.0
    definite = before == "the"
    governor = words.before(first - 1) if definite else before
    typed = with_type_words(words, stop) > stop or (not single and _has_type(words, stop))
    acts = after in OWNER_VERBS and governor in ("does", "") and (sense.has_core or not single)
    strength += 0.5 * (definite or before == "at") + 0.75 * acts
    strength += 0.5 * typed * (sense.leading + (definite or capitals))
    branch = before in ("a", "an") and capitals and sense.whole and not single
    is_word = single and not capitals and rarity(words.stems[first]) < COINED
    if (
        before in INDEFINITE
        and not branch
        and (sense.plain or is_word or (single and not sense.whole))
    ):
        strength -= 2.0
    if governor in LOCATING and not (sense.leading or typed or _is_model(words.stems[stop - 1])):
        strength = min(strength - 1.0, FAINT)
    ordinary = sense.plain or (is_word and not definite and before not in _BEFORE_A_NAME)
    ends_here = not capitals and sense.respaced and words.stems[-1] in HERE
    if ordinary and not typed and (ends_here or asks_about_something_else(words, first)):
        strength -= 1.0
    is_subject = governor in _BEFORE_A_SUBJECT or typed or (sense.has_core and not single)
    if not (capitals or sense.whole or is_subject or _has_a_coined_word(words, first, stop)):
        strength = min(strength, FAINT)
    if not sense.plain and sense.leading and definite and governor in ("at", "about", "than"):
        strength += 0.5
    if sense.plain and not capitals:
        if (single or sense.respaced) and not (
            definite or acts or typed or before in _BEFORE_A_NAME
        ):
            return 0.0
        if not sense.whole and not (sense.leading and (definite or before in _BEFORE_A_NAME)):
            return min(strength, FAINT)
    return strength


def asks_about_something_else(words: Words, index: int) -> bool:
    """Whether the sentence has had its subject, as in "does it have ..." and "is their ..."."""
    earlier = words.earlier_in_sentence(index)
    return any(a in _AUXILIARIES and b in _ANAPHORS for a, b in pairwise(earlier))


def _has_a_coined_word(words: Words, first: int, stop: int) -> bool:
    return any(rarity(word) == COINED or _is_model(word) for word in words.stems[first:stop])


def _is_model(word: str) -> bool:
    return word in VARIANTS or not word.isalpha()


def with_type_words(words: Words, stop: int) -> int:
    """The end of a mention that goes on "... hotel" or "... guest house"."""
    if words.after(stop) == "guest" and words.after(stop + 1) == "house":
        return stop + 2
    after = words.after(stop)
    goes_on = after in TYPE_WORDS and (after not in _TOPICS_TOO or words.is_capitalised(stop))
    return stop + goes_on


def _has_type(words: Words, stop: int) -> bool:
    return words.stems[stop - 1] in TYPE_WORDS - _TOPICS_TOO


def _crosses_clauses(sense: Sense, words: Words, first: int, stop: int) -> bool:
    """ "Golden. House rules" is no name, but a listing's title may hold any punctuation."""
    for index in range(first + 1, stop):
        if (gap := words.gaps[index]) != " " and (found := _CLAUSE_BREAK.search(gap)):
            mark = found[0][0]
            forgiven = (mark == "," and sense.whole) or (
                mark == "." and len(words.stems[index - 1]) < 3
            )
            if not forgiven and not any(mark in spelling for spelling in sense.spellings):
                return True
    return False


def _is_part_of_another_name(sense: Sense, words: Words, first: int, stop: int) -> bool:
    """As "Golden" is of "Golden Dragon", "Acorn" of "Acorn Road" and "Pixel 8" of "Pixel 8 Pro"."""
    after, last = words.after(stop), words.stems[stop - 1]
    if (
        words.gaps[stop] == "-"
        and not sense.whole
        and any(map(_is_model, words.stems[stop : stop + 1]))
    ):
        return True
    if after in VARIANTS and (last[-1].isdigit() or words.is_capitalised(stop)):
        return True
    if after[:1].isdigit() and words.written[stop][0].isdigit() and not last[-1].isdigit():
        counted = words.after(stop + 1) in ("star", "night", "people", "minute", "bedroom", "year")
        next_item = sense.has_core and words.gaps[stop + 1][:2] in (". ", ") ")
        if (
            not counted
            and not next_item
            and last not in TYPE_WORDS
            and (not sense.whole or stop - first == 1)
        ):
            return True
    if sense.whole and stop - first > 1:
        return False
    if after in LANDMARKS and (stop - first == 1 or not sense.has_core):
        return True
    if after and after not in TYPE_WORDS and words.is_capitalised(stop):
        is_topic = after in topic_words() or (
            rarity(after) <= EVERYDAY and (sense.whole or not words.after(stop + 1))
        )
        return not sense.has_core or sense.plain or (stop - first == 1 and not is_topic)
    before = words.before(first)
    led = bool(before) and before not in TYPE_WORDS and words.is_capitalised(first - 1)
    return led and (sense.plain or not sense.leading)
