"""This user's cached stores of plain files, and the removals that they must all respect.

A cache is made again whenever its files change, so removals are also listed outside it.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from wordofmouth.errors import WomError
from wordofmouth.files import atomic_text, cache_root
from wordofmouth.store import traces, writing
from wordofmouth.store.database import Database, StoreError, connect, each
from wordofmouth.store.documents import content_hash
from wordofmouth.store.migrations import prepare
from wordofmouth.store.schema import announce_change, read_state, write_state
from wordofmouth.store.traces import Removed, Trace

_NAME = "[0-9a-f]" * 16


class _Listed(NamedTuple):
    """Reviews that went from a cache of `files`. `direct` says that it was asked of that cache."""

    files: list[str]
    direct: bool
    traces: list[Trace]


def cache_folder() -> Path:
    return cache_root() / "stores"


def cache_path(files: Sequence[Path]) -> Path:
    # The 1 is part of the names that every release has given, so that an upgrade finds them.
    return cache_folder() / f"{content_hash(1, sorted(str(f.resolve()) for f in files))}.db"


def draft_of(cache: Path) -> Path:
    return cache.with_suffix(".part")


def locked(path: Path) -> AbstractContextManager[object]:
    from filelock import FileLock

    return FileLock(path.with_suffix(".lock"))


def discard(path: Path) -> None:
    for file in (path, path.with_name(f"{path.name}-journal")):
        file.unlink(missing_ok=True)


def file_keys(files: Sequence[Path]) -> list[str]:
    return [content_hash(str(file.resolve())) for file in files]


def barred(files: Sequence[Path], from_cache: bool) -> list[Trace]:
    """What must stay out of a cache of these files, or out of a store that imports them.

    A cache respects what was removed from any store that shared a review with its files, or from
    any file. A store respects only what was removed from these very files.
    """
    keys, found = set(file_keys(files)), []
    for listed in _read_list():
        reasons = listed.direct, not keys.isdisjoint(listed.files)
        if all(reasons) or (from_cache and any(reasons)):
            how = Removed.ALONE if all(reasons) else Removed.ELSEWHERE
            found += [t._replace(uid=content_hash(t.uid, how), removed=how) for t in listed.traces]
    return found


def note_removal(cache: Database, gone: list[Trace], direct: bool) -> None:
    listed = _Listed(json.loads(read_state(cache, "paths") or "[]"), direct, gone)
    with _editing_list() as entries:
        entries.append(listed)


def purge(gone: Sequence[Trace]) -> None:
    """Remove every cache's copies of these reviews."""
    for cache in _caches():
        with cache.transaction():
            if copies := _copies(cache, gone, "removed = 0"):
                note_removal(cache, writing.remove(cache, copies, Removed.ELSEWHERE), direct=False)


def lift(gone: Sequence[Trace]) -> None:
    """Let these reviews back into every cache, which then reads its files again."""
    words = {trace.words for trace in gone}
    if _read_list():
        with _editing_list() as entries:
            kept = [
                e._replace(traces=[t for t in e.traces if t.words not in words]) for e in entries
            ]
            entries[:] = [entry for entry in kept if entry.traces]
    for cache in _caches():
        with cache.transaction():
            if copies := _copies(cache, gone, "removed > 0"):
                cache.run("DELETE FROM wom_traces WHERE uid {listed}", each(copies))
                expire(cache)


def expire(cache: Database) -> None:
    write_state(cache, "files", "")
    announce_change(cache)


def _copies(cache: Database, gone: Sequence[Trace], condition: str) -> list[str]:
    """A cache's only entity may be named after its file, so it may be any."""
    by_words: dict[str, list[Trace]] = {}
    for trace in gone:
        by_words.setdefault(trace.words, []).append(trace)
    by_words.pop("", None)
    is_about_one = len(cache.run("SELECT 1 FROM wom_entities LIMIT 2")) == 1

    def is_copy(own: Trace, other: Trace) -> bool:
        same_entity = own.entity_id == other.entity_id
        same_row = (own.source, own.identity) == (other.source, other.identity)
        if own.repeats(other) or (same_entity and own.doc_id == other.doc_id):
            return True
        return is_about_one and same_row and (own.doc_id == other.doc_id or own.has_derived_id)

    found = traces.select(cache, f"{condition} AND words {{listed}}", each(by_words))
    return [own.uid for own in found if any(is_copy(own, other) for other in by_words[own.words])]


def _caches() -> Iterator[Database]:
    """Each in turn, once it is built. One that cannot be opened is deleted, with its text."""
    for name in sorted({path.stem for path in cache_folder().glob(f"{_NAME}.[dp]*")}):
        path = cache_folder() / f"{name}.db"
        with locked(path):
            discard(draft_of(path))
            if not path.exists():
                continue
            with closing(connect(path)) as cache:
                try:
                    prepare(cache)
                    cache.run("SELECT 1 FROM wom_traces WHERE words = ''")
                except WomError:
                    discard(path)
                else:
                    yield cache


def _list_path() -> Path:
    return cache_folder() / "removed.json"


def _read_list() -> list[_Listed]:
    try:
        return [
            _Listed(files, direct, list(map(Trace._make, found)))
            for files, direct, found in json.loads(_list_path().read_bytes())
        ]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except (OSError, ValueError, TypeError) as error:
        raise StoreError(
            f"Cannot read the list of removals {_list_path()}: {error}. Restore it, or delete it "
            "to let reviews that were removed from plain files come back."
        ) from error


@contextmanager
def _editing_list() -> Iterator[list[_Listed]]:
    with locked(_list_path()):
        yield (entries := _read_list())
        with atomic_text(_list_path()) as file:
            json.dump(entries, file)
