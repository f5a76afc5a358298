"""Turning stored rows into pools, and keeping the latest in memory."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from typing import NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from wordofmouth.store.documents import Kind
from wordofmouth.store.features import LAYOUT_TYPE, NO_SENTENCE, SIDES, SnippetEncoder
from wordofmouth.store.pool import Details, Entity, Pool, Snippet

_POOL_OVERHEAD_BYTES = 2_000
_SNIPPET_BYTES = 400


class Pooled(NamedTuple):
    """What a pool needs of one document."""

    kind: Kind
    doc_id: str
    text: str
    details: Details
    layout: bytes
    vectors: bytes


class _Snippets(Sequence[Snippet]):
    """Makes a snippet when it is first asked for: a turn reads few of a pool's."""

    def __init__(self, documents: Sequence[Pooled], owners: NDArray, layout: NDArray) -> None:
        self._documents = [document[:4] for document in documents]
        self._owners = owners
        self._layout = layout
        self._made: list[Snippet | None] = [None] * len(layout)

    def __len__(self) -> int:
        return len(self._made)

    @overload
    def __getitem__(self, row: int) -> Snippet: ...
    @overload
    def __getitem__(self, row: slice) -> list[Snippet]: ...
    def __getitem__(self, row: int | slice) -> Snippet | list[Snippet]:
        if isinstance(row, slice):
            return [self[one] for one in range(len(self))[row]]
        snippet = self._made[row]
        if snippet is None:
            snippet = self._made[row] = self._make(row)
        return snippet

    def _make(self, row: int) -> Snippet:
        kind, doc_id, text, details = self._documents[self._owners[row]]
        start, end, sentence, side = self._layout[row].tolist()
        if kind == "faq":
            return Snippet(
                kind, doc_id, text, (start, end), details=Details(language=details.language)
            )
        return Snippet(kind, doc_id, text[start:end], (start, end), sentence, SIDES[side], details)


def build_pool(
    entity: Entity, documents: Sequence[Pooled], encoder: SnippetEncoder, left_out: int = 0
) -> Pool:
    layout = np.frombuffer(b"".join([d.layout for d in documents]), LAYOUT_TYPE).reshape(-1, 4)
    sizes = [len(document.layout) // (4 * LAYOUT_TYPE.itemsize) for document in documents]
    owners = np.arange(len(documents)).repeat(sizes)
    follows = np.zeros(len(layout), np.bool_)
    follows[1:] = (owners[1:] == owners[:-1]) & (layout[1:, 3] == layout[:-1, 3])
    return Pool(
        entity,
        reviews=sum(document.kind == "review" for document in documents),
        snippets=_Snippets(documents, owners, layout),
        features=encoder.unpack([document.vectors for document in documents]),
        is_faq=layout[:, 2] == NO_SENTENCE,
        follows=follows,
        details=[document.details for document in documents if document.kind == "review"],
        left_out=left_out,
    )


class PoolCache:
    """Drops the least recently used pools to stay within `limit` bytes, but never the newest."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._bytes = 0
        self._pools: OrderedDict[Hashable, Pool] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Pool | None:
        with self._lock:
            pool = self._pools.get(key)
            if pool is not None:
                self._pools.move_to_end(key)
            return pool

    def keep(self, key: Hashable, pool: Pool) -> Pool:
        """The pool now kept under `key`, which another thread may have put there first."""
        with self._lock:
            kept = self._pools.setdefault(key, pool)
            if kept is pool:
                self._bytes += _size(pool)
            while self._bytes > self._limit and len(self._pools) > 1:
                self._bytes -= _size(self._pools.popitem(last=False)[1])
            return kept


def _size(pool: Pool) -> int:
    return _POOL_OVERHEAD_BYTES + pool.features.nbytes + _SNIPPET_BYTES * len(pool.snippets)
