"""Splitting a review into sentences, however it was punctuated.

Stored features depend on these rules: raise `features.SPLITTER_VERSION` with any change.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise

import sentencex

from wordofmouth.languages.vocabulary import words as listed
from wordofmouth.store.documents import ENGLISH, UNSPACED

MAX_WORDS = 60
MAX_UNPUNCTUATED_WORDS = 30
MAX_UNSPACED_CHARACTERS = 100

Span = tuple[int, int]

_ENDINGS = frozenset({"com", "net", "org", "edu", "gov", "html", "info", "pdf", "jpg", "png"})
_SHORT_FORM = re.compile(
    r"(?<![\w.'’])((?:[a-z]\.)?[a-z]{1,6})\.\)? ?$|(?<=\d)([ap]\.m)\. ?$", re.I
)
_ELLIPSIS = re.compile(r"(\w*)(?: ?\.){2,9} ?$|(\w*) ?… ?$")
_MISSED_STOP = re.compile(
    r"\b([^\W\d_]{3,30})\)?(?:\. ?|[!?]{1,9} ?| \. ?)(?=([^\W\d_]{2,}|I\b|i ))"
)
_WORD = re.compile(r"\S+")
_PUNCTUATION = re.compile(r"[.,;!?] ")
_EDGE = re.compile(r"(?:[\s•·]|[-*] )*")
_CLAUSE_STRENGTH = {"also": 2, "so": 1.5, "and": 1}
_SUBJECTS = frozenset({"i", "we", "the", "it", "there", "they"})
_UNSPACED = re.compile(f"[{UNSPACED}]")
_UNSPACED_LANGUAGES = frozenset({"zh", "ja", "th", "lo", "my", "km"})
_UNSPACED_STOP = re.compile(f"(?<=[{UNSPACED}])(?:[.…~～]+ ?| )(?=[{UNSPACED}])")
_UNSPACED_PAUSE = re.compile("[，、；,;] ?| ")
_FEWEST_UNSPACED = {"zh": 4, "ja": 6}


def sentence_spans(text: str, language: str = ENGLISH) -> list[Span]:
    """In order and without overlap. Together they hold every letter and digit of the text."""
    spans: list[Span] = []
    for line in re.finditer(r"[^\n]+", text):
        is_unspaced = language in _UNSPACED_LANGUAGES and _UNSPACED.search(line[0])
        for start, end in (_unspaced_spans if is_unspaced else _line_spans)(line[0], language):
            start, end = line.start() + start, line.start() + end
            piece = text[start:end].rstrip()
            if any(map(str.isalnum, piece)):
                edge = _EDGE.match(piece)
                spans.append((start + (edge.end() if edge else 0), start + len(piece)))
    return spans


def _starts(line: str, language: str) -> set[int]:
    return {found["start_index"] for found in sentencex.get_sentence_boundaries(language, line)}


def _unspaced_spans(line: str, language: str) -> Iterator[Span]:
    """A space ends a sentence in these scripts, unless what it parts is only a word or two."""
    fewest = _FEWEST_UNSPACED.get(language, 10)
    for start, end in _between(_starts(line, language), 0, len(line)):
        cuts = [start]
        for stop in _UNSPACED_STOP.finditer(line, start, end):
            if min(stop.start() - cuts[-1], end - stop.end()) >= fewest:
                cuts.append(stop.end())
        for first, last in _between(list(cuts), start, end):
            while last - first > MAX_UNSPACED_CHARACTERS:
                reach = first + MAX_UNSPACED_CHARACTERS
                pauses = _UNSPACED_PAUSE.finditer(line, first + fewest, min(reach, last - fewest))
                first = max((pause.end() for pause in pauses), default=reach)
                while first < last and unicodedata.category(line[first]).startswith("M"):
                    first += 1
                cuts.append(first)
        yield from _between(cuts, start, end)


def _line_spans(line: str, language: str) -> Iterator[Span]:
    starts = _starts(line, language)
    starts |= {
        stop.end() for stop in _MISSED_STOP.finditer(line) if stop[2].lower() not in _ENDINGS
    }
    starts = {start for start in starts if not _runs_on(line, start, language)}
    for start, end in _between(starts, 0, len(line)):
        words = list(_WORD.finditer(line, start, end))
        bare = not _PUNCTUATION.search(line[start:end] + " ")
        cuts = _capital_cuts(words, bare, language) if listed("sentences.opens", language) else []
        limit = MAX_UNPUNCTUATED_WORDS if bare else MAX_WORDS
        for first, last in _between(list(cuts), 0, len(words)):
            cuts += _clause_cuts(words, first, last, limit, language)
        yield from _between((words[cut].start() for cut in cuts), start, end)


def _runs_on(line: str, place: int, language: str) -> bool:
    """Whether the stop before `place` belongs to an abbreviation, or to a pause in a sentence."""
    first, second, *_ = *line[place : place + 60].split(), "", ""
    if pause := _ELLIPSIS.search(line, max(0, place - 40), place):
        is_last_word = not second or first.endswith((".", "!"))
        return (
            first[:1].islower()
            or is_last_word
            or (pause[1] or pause[2] or "").lower() in listed("sentences.continues", language)
        )
    found = _SHORT_FORM.search(line, max(0, place - 12), place)
    short = (found[1] or found[2]).lower() if found else ""
    if short in listed("sentences.leading", language) or (short == "no" and first[:1].isdigit()):
        return True
    if short in listed("sentences.trailing", language) and not first[:1].isupper():
        return True
    return short in ("a.m", "p.m") and (
        first.lower().strip(".,").partition("-")[0] in listed("sentences.after_times", language)
        or (len(first) > 1 and first.strip(".,").isupper())
        or second.startswith("time")
    )


def _between(cuts: Iterable[int], start: int, end: int) -> Iterator[Span]:
    return pairwise(sorted({start, end, *(cut for cut in cuts if start < cut < end)}))


def _capital_cuts(words: list[re.Match[str]], bare: bool, language: str) -> list[int]:
    """Where a capital letter is all that is left of a full stop."""
    texts = [word[0] for word in words]
    capitals = [place for place, text in enumerate(texts) if text[0].isupper()]
    if 2 * len(capitals) > len(texts) + 1:
        return []
    cuts, continues = [0], listed("sentences.continues", language)
    for place in capitals:
        if not 0 < place < len(texts) - 1:
            continue
        before, word, after = texts[place - 1 : place + 2]
        if not before[-1].isalnum() or before.lower() in continues or place - cuts[-1] < 2:
            continue
        in_name = after[0].isupper() and after != "I"
        if word in listed("sentences.opens", language):
            opens = not in_name or (bare and before.islower())
        else:
            opens = bare and word.istitle() and word != "I" and before.islower() and not in_name
        if opens:
            cuts.append(place)
    return cuts[1:]


def _clause_cuts(
    words: list[re.Match[str]], first: int, last: int, limit: int, language: str
) -> list[int]:
    """Cut an overlong stretch at its likeliest clause boundaries."""

    def strength(place: int) -> float:
        before, word, after = (found[0].lower() for found in words[place - 1 : place + 2])
        if before in listed("sentences.continues", language):
            return -1
        mark = 3 if before.endswith((";", "..", "…")) else 1.5 if before.endswith((",", "،")) else 0
        subject = 2.5 if word in ("i", "we") else 0.5 if word in _SUBJECTS else 0
        joint = (
            3 if word in listed("sentences.clauses", language) else _CLAUSE_STRENGTH.get(word, 0)
        )
        return mark + subject + joint * (1.5 if after in _SUBJECTS else 1)

    cuts = []
    while last - first > limit:
        places = range(first + 6, min(first + limit, last - 5))
        first = max(places, key=lambda place: (strength(place), place))
        cuts.append(first)
    return cuts
