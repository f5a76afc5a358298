"""What is derived from a document's text: its snippets, and the encoder's row for each."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from wordofmouth.knowledge.documents import Document, Side

SPLITTER_VERSION = 1

# A layout has a row of four integers for each snippet: start, end, sentence and side.
LAYOUT_TYPE, VECTOR_TYPE = np.dtype("<i4"), np.dtype("<f2")
SIDES: tuple[Side | None, ...] = (None, "liked", "disliked")
NO_SENTENCE = -1


class SnippetEncoder(Protocol):
    fingerprint: str
    width: int

    def encode(self, texts: Sequence[str]) -> NDArray[np.float16]:
        """A row of `width` features for each text, which depends on that text alone."""


class Features(NamedTuple):
    layout: bytes
    vectors: bytes


def model_key(encoder: SnippetEncoder) -> str:
    """Features are stored under this, so that those of other models and splitters coexist."""
    return f"{encoder.fingerprint}/{SPLITTER_VERSION}"


def encode_documents(encoder: SnippetEncoder, documents: Sequence[Document]) -> list[Features]:
    layouts = [_layout(document) for document in documents]
    distinct: dict[str, int] = {}
    rows = [
        [distinct.setdefault(text, len(distinct)) for text in _texts(document, layout)]
        for document, layout in zip(documents, layouts, strict=True)
    ]
    vectors = encoder.encode(list(distinct)).astype(VECTOR_TYPE, copy=False)
    return [
        Features(np.array(layout, LAYOUT_TYPE).tobytes(), vectors[own].tobytes())
        for layout, own in zip(layouts, rows, strict=True)
    ]


def _texts(document: Document, layout: list[tuple[int, int, int, int]]) -> list[str]:
    if document.kind == "faq":
        return [document.text]
    return [document.text[start:end] for start, end, _, _ in layout]


def _layout(document: Document) -> list[tuple[int, int, int, int]]:
    from wordofmouth.knowledge.sentences import sentence_spans

    layout: list[tuple[int, int, int, int]] = []
    for start, end, side, sentence in document.parts:
        if document.kind == "faq":
            layout.append((start, end, NO_SENTENCE, 0))
        elif sentence is not None:
            layout.append((start, end, sentence, SIDES.index(side)))
        else:
            for first, last in sentence_spans(document.text[start:end]):
                layout.append((start + first, start + last, len(layout), SIDES.index(side)))
    return layout
