"""NumPy's products here are small, and its idle threads spin on cores that the encoder needs."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import numpy  # noqa: F401  The controller finds only libraries that are loaded.
from threadpoolctl import ThreadpoolController

_BLAS = ThreadpoolController().select(user_api="blas")
_LOCK = threading.Lock()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Only the call that lowers the limit restores it, so a host program gets its own back."""
    with _LOCK:
        is_wide = any(library.num_threads > 1 for library in _BLAS.lib_controllers)
        limit = _BLAS.limit(limits=1) if is_wide else nullcontext()
    with limit:
        yield
