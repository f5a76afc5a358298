"""What is derived from a document's text: its snippets, and the encoder's row for each."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from wordofmouth.store.documents import ENGLISH, Document, Side

SPLITTER_VERSION = 2

# A layout has a row of four integers for each snippet: start, end, sentence and side.
LAYOUT_TYPE = np.dtype("<i4")
SIDES: tuple[Side | None, ...] = (None, "liked", "disliked")
NO_SENTENCE = -1


class SnippetEncoder(Protocol):
    fingerprint: str
    multilingual: bool

    def encode(self, reviews: Sequence[Sequence[str]]) -> list[bytes]:
        """The packed vectors of each review's sentences, which depend on that review alone."""

    def unpack(self, packed: Sequence[bytes]) -> Any:
        """The vectors of all these sentences in order, as something that has `nbytes`."""


class Features(NamedTuple):
    layout: bytes
    vectors: bytes


def model_key(encoder: SnippetEncoder) -> str:
    """Features are stored under this, so that those of other models and splitters coexist."""
    return f"{encoder.fingerprint}/{SPLITTER_VERSION}"


def encode_documents(encoder: SnippetEncoder, documents: Sequence[Document]) -> list[Features]:
    if not encoder.multilingual:
        documents = [document.in_english() for document in documents]
    layouts = [_layout(document) for document in documents]
    packed = encoder.encode(list(map(_texts, documents, layouts)))
    return [
        Features(np.array(layout, LAYOUT_TYPE).tobytes(), vectors)
        for layout, vectors in zip(layouts, packed, strict=True)
    ]


def _texts(document: Document, layout: list[tuple[int, int, int, int]]) -> list[str]:
    if document.kind == "faq":
        return [document.text]
    return [document.text[start:end] for start, end, _, _ in layout]


def _layout(document: Document) -> list[tuple[int, int, int, int]]:
    from wordofmouth.store.sentences import sentence_spans

    layout: list[tuple[int, int, int, int]] = []
    language = document.language or ENGLISH
    for start, end, side, sentence in document.parts:
        if document.kind == "faq":
            layout.append((start, end, NO_SENTENCE, 0))
        elif sentence is not None:
            layout.append((start, end, sentence, SIDES.index(side)))
        else:
            for first, last in sentence_spans(document.text[start:end], language):
                layout.append((start + first, start + last, len(layout), SIDES.index(side)))
    return layout
