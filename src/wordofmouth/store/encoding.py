"""Giving stored documents a model's features, a batch to a transaction, so that it can resume."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from wordofmouth.cluster import ordered_map
from wordofmouth.errors import WomError
from wordofmouth.progress import progress_bar
from wordofmouth.store import inventory, writing
from wordofmouth.store.database import Database, StoreError
from wordofmouth.store.documents import Document
from wordofmouth.store.features import Features, SnippetEncoder, encode_documents, model_key

BATCH_DOCUMENTS = 64

Load = Callable[[], SnippetEncoder]


def encode_now(
    database: Database, encoder: SnippetEncoder, documents: Sequence[Document], label: str
) -> list[Features]:
    """The features that a turn is waiting for. A store that cannot keep them still answers."""
    features: list[Features] = []
    writable = True
    with progress_bar(len(documents), label) as progress:
        for batch in _batches([documents]):
            features += (made := encode_documents(encoder, batch))
            try:
                if writable:
                    writing.put_features(database, batch, made, model_key(encoder))
            except StoreError:
                writable = False
            progress(len(batch))
    return features


def encode_ahead(database: Database, load: Load, ray_address: str | None = None) -> int:
    """Encode all that lacks this model's features, and return for how many documents."""
    encoder, waiting = load(), deque[Sequence[Document]]()
    model = model_key(encoder)
    if not (total := inventory.count_lacking(database, encoder)):
        return 0

    def queued() -> Iterator[Sequence[Document]]:
        for batch in _batches(inventory.documents(database, lacking=encoder)):
            waiting.append(batch)
            yield batch

    start, done = partial(_start, load if ray_address else lambda: encoder, model), 0
    with progress_bar(total, "Encoding") as progress:
        for features in ordered_map(start, queued(), ray_address):
            writing.put_features(database, waiting.popleft(), features, model)
            done += len(features)
            progress(len(features))
    return done


def _batches(pages: Iterable[Sequence[Document]]) -> Iterator[Sequence[Document]]:
    for page in pages:
        for start in range(0, len(page), BATCH_DOCUMENTS):
            yield page[start : start + BATCH_DOCUMENTS]


def _start(load: Load, model: str) -> Callable[[Sequence[Document]], list[Features]]:
    encoder = load()
    if model_key(encoder) != model:
        raise WomError("The model here is not the one being imported with. Copy it to every node.")
    return partial(encode_documents, encoder)
