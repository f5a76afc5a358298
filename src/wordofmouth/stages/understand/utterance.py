"""One turn of the user's, read by itself: its labels, its references and its filters in words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from wordofmouth.models.encoder import Encoder
from wordofmouth.models.heads import Heads, Labels
from wordofmouth.models.vectors import NAME_MASK, QuestionVectors
from wordofmouth.stages.understand.mentions import LIKELY, Mention, mask_names
from wordofmouth.store.lexicon import (
    EVERYDAY,
    VOCABULARY,
    WORDS,
    plain_degree,
    rarity,
    stems,
    word_list,
)

_SHORT_NAME = 0.5  # How sure the heads must be of a faint mention. A fuller one needs less.
_LONG_TURN = 400  # Characters. A story before the question would drown it.
_FILTERS = {"period": "", "rating": "", "travellers": VOCABULARY["anyone"]}


class Span(NamedTuple):
    """`naming` is its chance of being a name. One that the index has comes with its `mention`."""

    start: int
    end: int
    label: str
    text: str
    role: str
    naming: float
    mention: Mention | None = None


@dataclass(frozen=True, slots=True)
class Utterance:
    """`vectors` are of the turn with its plain names masked, and `spans` lie in their text."""

    vectors: QuestionVectors
    labels: dict[str, str]
    spans: list[Span]
    topics: list[str]

    def labelled(self, *labels: str) -> list[Span]:
        return [span for span in self.spans if span.label in labels]

    @property
    def phrases(self) -> dict[str, str]:
        return {k: " ".join(s.text for s in own) for k in _FILTERS if (own := self.labelled(k))}

    @property
    def refers(self) -> bool:
        return self.is_bare or any(s.role != "refused" for s in self.labelled("name", "pointer"))

    @property
    def chooses(self) -> bool:
        return not WORDS["choosing"].isdisjoint(stems(self.vectors.text)[:1])

    @property
    def is_bare(self) -> bool:
        """Whether it says nothing but a name that the index has."""
        named = {w for span in self.spans if span.mention for w in stems(span.text + NAME_MASK)}
        return bool(named) and set(stems(self.vectors.text)) <= named | WORDS["dropped"]

    @property
    def question(self) -> str:
        """With the names masked that the heads found too, and without its filters."""
        text = self.vectors.text
        for span in reversed(self.spans):
            words, new = stems(span.text), _FILTERS.get(span.label, span.text)
            describes = span.label == "pointer" and words[2:] and WORDS["generic"] & {*words}
            if describes or (span.label == "name" and span.role != "aside"):
                new = NAME_MASK
            text = (text[: span.start] + new).rstrip() + text[span.end :]
        sentences = re.split(r"(?<=[.!])\s+", text.strip(" ,"))
        return " ".join(sentences[-2:] if len(text) > _LONG_TURN else sentences)


def read_turn(text: str, mentions: list[Mention], encoder: Encoder, heads: Heads) -> Utterance:
    vectors = encoder.question(masked := mask_names(text, mentions))
    labels, shift, known = heads.label(vectors), 0, []
    for mention in mentions:
        start, written = mention.start - shift, text[mention.start : mention.end]
        end = start + len(written if mention.faint else NAME_MASK)
        shift += len(written) - (end - start)
        # The heads see only the end of a long turn.
        own = [at for at, (a, b) in enumerate(labels.spans) if a < end and b > start]
        is_name = not mention.faint or (bool(own) and _is_seen(mention, own, labels, masked))
        role = labels.words["role"][own[-1]] if own else "asked"
        known.append(Span(start, end, "name" if is_name else "faint", written, role, 1, mention))
        for at in own if is_name else ():
            labels.words["span"][at] = "none"
    # Words in lower case beside a known name make no new one: "the regular K8".
    edges = {edge for k in known if k.label == "name" for edge in (k.start - 1, k.end + 1)}
    found = []
    for span in (_span(labels, masked, *run) for run in _runs(labels.words["span"])):
        is_beside = span.text.islower() and edges & {span.start, span.end}
        is_idle = span.label == "name" and (is_beside or not _is_telling(span.text))
        found += [] if is_idle or span.label == "none" else [span]
    if WORDS["rated"].isdisjoint(stems(masked)) and not re.search(r"\d ?[/*★]", masked):
        found = [s for s in found if s.label != "rating" or not re.search(r"\d", s.text)]
    known = [k for k in known if not any(s.start < k.end and s.end > k.start for s in found)]
    marked = (_span(labels, masked, *run) for run in _runs(labels.words["topic"]))
    topics = [" ".join(map(plain_degree, s.text.split())) for s in marked if s.label == "yes"]
    return Utterance(vectors, labels.turn, sorted(known + found, key=lambda s: s.start), topics)


def _runs(labels: list[str]) -> Iterator[tuple[str, list[int]]]:
    return ((label, list(own)) for label, own in groupby(range(len(labels)), labels.__getitem__))


def _span(labels: Labels, text: str, label: str, words: list[int]) -> Span:
    start, end = labels.spans[words[0]][0], labels.spans[words[-1]][1]
    role, naming = labels.words["role"][words[-1]], labels.naming[words].max()
    return Span(start, end, label, text[start:end], role, naming)


def _is_telling(text: str) -> bool:
    return any(rarity(w) >= EVERYDAY and w not in word_list("topic") for w in stems(text))


def _is_seen(mention: Mention, own: list[int], labels: Labels, text: str) -> bool:
    """Whether the heads see a name in a faint mention, and not a longer one."""
    runs = [run for label, run in _runs(labels.words["span"]) if label == "name"]
    beyond = (at for run in runs if {*run} & {*own} for at in run if at not in own)
    is_longer = any(_is_telling(text[slice(*labels.spans[at])]) for at in beyond)
    is_full = len(own) > 1 and mention.strength >= LIKELY
    least = _SHORT_NAME / 5 ** (is_full * (1 + mention.phrase.whole))
    stands_out = mention.phrase.whole or _is_telling(" ".join(mention.phrase.words))
    return stands_out and labels.naming[own].max() > least and not is_longer
