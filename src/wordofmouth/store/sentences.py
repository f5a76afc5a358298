"""Splitting a review into sentences, however it was punctuated.

Stored features depend on these rules: raise `features.SPLITTER_VERSION` with any change.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

import sentencex

from wordofmouth.languages import vocabulary

MAX_WORDS = 60
MAX_UNPUNCTUATED_WORDS = 30

Span = tuple[int, int]

_CONTINUES, _OPENS = vocabulary.words("sentences.continues"), vocabulary.words("sentences.opens")
_LEADING, _TRAILING = vocabulary.words("sentences.leading"), vocabulary.words("sentences.trailing")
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
_CLAUSE_STRENGTH = {"but": 3, "however": 3, "although": 3, "also": 2, "so": 1.5, "and": 1}
_SUBJECTS = frozenset({"i", "we", "the", "it", "there", "they"})


def sentence_spans(text: str) -> list[Span]:
    """In order and without overlap. Together they hold every letter and digit of the text."""
    spans: list[Span] = []
    for line in re.finditer(r"[^\n]+", text):
        for start, end in _line_spans(line[0]):
            start, end = line.start() + start, line.start() + end
            piece = text[start:end].rstrip()
            if any(map(str.isalnum, piece)):
                edge = _EDGE.match(piece)
                spans.append((start + (edge.end() if edge else 0), start + len(piece)))
    return spans


def _line_spans(line: str) -> Iterator[Span]:
    starts = {found["start_index"] for found in sentencex.get_sentence_boundaries("en", line)}
    starts |= {
        stop.end() for stop in _MISSED_STOP.finditer(line) if stop[2].lower() not in _ENDINGS
    }
    starts = {start for start in starts if not _runs_on(line, start)}
    for start, end in _between(starts, 0, len(line)):
        words = list(_WORD.finditer(line, start, end))
        bare = not _PUNCTUATION.search(line[start:end] + " ")
        cuts = _capital_cuts(words, bare)
        limit = MAX_UNPUNCTUATED_WORDS if bare else MAX_WORDS
        for first, last in _between(list(cuts), 0, len(words)):
            cuts += _clause_cuts(words, first, last, limit)
        yield from _between((words[cut].start() for cut in cuts), start, end)


def _runs_on(line: str, place: int) -> bool:
    """Whether the stop before `place` belongs to an abbreviation, or to a pause in a sentence."""
    first, second, *_ = *line[place : place + 60].split(), "", ""
    if pause := _ELLIPSIS.search(line, max(0, place - 40), place):
        is_last_word = not second or first.endswith((".", "!"))
        return (
            first[:1].islower()
            or is_last_word
            or (pause[1] or pause[2] or "").lower() in _CONTINUES
        )
    found = _SHORT_FORM.search(line, max(0, place - 12), place)
    short = (found[1] or found[2]).lower() if found else ""
    if short in _LEADING or (short == "no" and first[:1].isdigit()):
        return True
    if short in _TRAILING and not first[:1].isupper():
        return True
    return short in ("a.m", "p.m") and (
        first.lower().strip(".,").partition("-")[0] in vocabulary.words("sentences.after_times")
        or (len(first) > 1 and first.strip(".,").isupper())
        or second.startswith("time")
    )


def _between(cuts: Iterable[int], start: int, end: int) -> Iterator[Span]:
    return pairwise(sorted({start, end, *(cut for cut in cuts if start < cut < end)}))


def _capital_cuts(words: list[re.Match[str]], bare: bool) -> list[int]:
    """Where a capital letter is all that is left of a full stop."""
    texts = [word[0] for word in words]
    capitals = [place for place, text in enumerate(texts) if text[0].isupper()]
    if 2 * len(capitals) > len(texts) + 1:
        return []
    cuts = [0]
    for place in capitals:
        if not 0 < place < len(texts) - 1:
            continue
        before, word, after = texts[place - 1 : place + 2]
        if not before[-1].isalnum() or before.lower() in _CONTINUES or place - cuts[-1] < 2:
            continue
        in_name = after[0].isupper() and after != "I"
        if word in _OPENS:
            opens = not in_name or (bare and before.islower())
        else:
            opens = bare and word.istitle() and word != "I" and before.islower() and not in_name
        if opens:
            cuts.append(place)
    return cuts[1:]


def _clause_cuts(words: list[re.Match[str]], first: int, last: int, limit: int) -> list[int]:
    """Cut an overlong stretch at its likeliest clause boundaries."""

    def strength(place: int) -> float:
        before, word, after = (found[0].lower() for found in words[place - 1 : place + 2])
        if before in _CONTINUES:
            return -1
        mark = 3 if before.endswith((";", "..", "…")) else 1.5 if before.endswith(",") else 0
        subject = 2.5 if word in ("i", "we") else 0.5 if word in _SUBJECTS else 0
        return mark + subject + _CLAUSE_STRENGTH.get(word, 0) * (1.5 if after in _SUBJECTS else 1)

    cuts = []
    while last - first > limit:
        places = range(first + 6, min(first + limit, last - 5))
        first = max(places, key=lambda place: (strength(place), place))
        cuts.append(first)
    return cuts
