"""Cuts a review into the runs of whole sentences that the encoder reads at once."""

from collections.abc import Iterable
from typing import NamedTuple

SENTENCE_TOKENS, WINDOW_TOKENS = 128, 192


class Window(NamedTuple):
    """`ids` has a special token at each end, and between them sentences of these `lengths`."""

    ids: list[int]
    lengths: list[int]


def windows_of(sentences: Iterable[list[int]]) -> list[Window]:
    """Each sentence is given as the tokenizer writes it, between its own two special tokens."""
    windows: list[Window] = []
    for first, *ids, last in sentences:
        ids = ids[:SENTENCE_TOKENS] or [last]
        if not windows or len(windows[-1].ids) + len(ids) > WINDOW_TOKENS:
            windows.append(Window([first, last], []))
        windows[-1].ids[-1:-1] = ids
        windows[-1].lengths.append(len(ids))
    return windows
