"""One turn of the user's, read by itself: its labels, its references and its filters in words."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from wordofmouth.models.encoder import Encoder
from wordofmouth.models.heads import Heads
from wordofmouth.models.vectors import NAME_MASK
from wordofmouth.stages.understand.mentions import LIKELY, Mention, mask_names
from wordofmouth.store.lexicon import EVERYDAY, Language, word_list

_SHORT_NAME = 0.5  # How sure the heads must be of a faint mention. A fuller one needs less.
_NEW_NAME, _SURE_NAME = 0.75, 0.97  # The same for a name that the index lacks.
_LONG_TURN = 400  # Characters. A story before the question would drown it.
_FILTERS = ("period", "rating", "travellers")
Model = tuple[Encoder, Heads]


class Span(NamedTuple):
    """`naming` is its chance of being a name. One that the index has comes with its `mention`."""

    start: int
    end: int
    label: str
    text: str
    role: str
    naming: float
    mention: Mention | None = None


class Utterance:
    """`vectors` are of the turn with its plain names masked, and `spans` lie in their text."""

    def __init__(self, model: Model, text: str, mentions: list[Mention], language: Language):
        encoder, heads = model
        self.language, self.vectors = language, encoder.question(mask_names(text, mentions))
        self._heads = heads.label(self.vectors, language)
        self.labels, known = self._heads.turn, list(self._known(text, mentions))
        found = [span for span in self._runs("span") if span.label != "name" or self._tells(span)]
        known = [k for k in known if not any(s.start < k.end and s.end > k.start for s in found)]
        self.spans = sorted(known + found, key=lambda span: span.start)
        marked = (span.text.split() for span in self._runs("topic"))
        self.topics = [" ".join(map(language.plain_degree, words)) for words in marked]
        texts = {label: " ".join(span.text for span in self.labelled(label)) for label in _FILTERS}
        self.phrases = {label: (text, language) for label, text in texts.items() if text}
        named = {w for span in known for w in language.stems(span.text + NAME_MASK)}
        rest = set(language.stems(self.vectors.text)) - named - language.words["dropped"]
        self.is_bare = bool(named) and not rest  # It says nothing but a name that the index has.
        wanted = [span for span in self.labelled("name", "pointer") if span.role != "refused"]
        self.refers = self.is_bare or bool(wanted)

    def labelled(self, *labels: str) -> list[Span]:
        return [span for span in self.spans if span.label in labels]

    @property
    def question(self) -> str:
        """With the names masked that the heads found too, and without its filters."""
        text, anyone = self.vectors.text, (language := self.language).vocabulary["anyone"]
        for span in reversed(self.spans):
            words, new = language.terms(span.text), span.text * (span.label not in _FILTERS)
            describes = words[2:] and language.words["generic"] & {*words}
            if {"pointer": describes, "name": span.role != "aside"}.get(span.label):
                new = NAME_MASK
            elif span.label == "travellers" and not language.meant("languages", words):
                new = anyone if language.meant("travellers", words) else span.text
            text = (text[: span.start] + new).rstrip() + text[span.end :]
        sentences = re.split(r"(?<=[.!])\s+", text.strip(" ,"))
        return " ".join(sentences[-2:] if len(text) > _LONG_TURN else sentences)

    def _known(self, text: str, mentions: list[Mention]) -> Iterator[Span]:
        """A faint mention is a name only if the heads, which see a long turn's end, think so."""
        heads, shift = self._heads, 0
        for mention in mentions:
            start, written = mention.start - shift, text[mention.start : mention.end]
            end = start + len(written if mention.faint else NAME_MASK)
            shift += len(written) - (end - start)
            own = [at for at, (a, b) in enumerate(heads.spans) if a < end and b > start]
            doubts = (len(own) > 1 and mention.strength >= LIKELY) * (1 + mention.phrase.whole)
            least = 1 if word_list("topic") >= {*mention.phrase.words} else _SHORT_NAME / 5**doubts
            is_name = not mention.faint or any(heads.naming[own] > least)
            for at in own if is_name else ():
                heads.words["span"][at] = "none"
            role = heads.words["role"][own[-1]] if own else "asked"
            yield Span(start, end, "name" if is_name else "faint", written, role, 1, mention)

    def _runs(self, head: str) -> Iterator[Span]:
        heads, text = self._heads, self.vectors.text
        for label, run in groupby(range(len(heads.spans)), heads.words[head].__getitem__):
            if label not in ("none", "no") and (own := list(run)):
                start, end = heads.spans[own[0]][0], heads.spans[own[-1]][1]
                role, naming = heads.words["role"][own[-1]], heads.naming[own].max()
                yield Span(start, end, label, text[start:end], role, naming)

    def _tells(self, span: Span) -> bool:
        """Whether it could be a name. Without a language's words, by a capital or a type word."""
        language, words = self.language, self.language.stems(span.text)
        if not language.has_words and span.text == span.text.lower():
            return len(words) > 1 and not language.types.isdisjoint(words)
        least = _NEW_NAME * (self.labels["act"] == "topic") if language.has_words else _SURE_NAME
        words = [w for w in words if language.rarity(w) >= EVERYDAY and w not in word_list("topic")]
        return span.naming > least and not all(map(language.is_slip, words))
