"""Opening whatever the user points at: a store, or files by way of a cached store."""

import logging
import os
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from wordofmouth.errors import WomError
from wordofmouth.store import inventory, writing
from wordofmouth.store.database import Database, connect
from wordofmouth.store.documents import Key, content_hash
from wordofmouth.store.features import SnippetEncoder
from wordofmouth.store.schema import FORMAT_VERSION, is_blank, read_state, write_state
from wordofmouth.store.store import Store

# Raise this when the readers would make something else of the same file.
READER_VERSION = 2

Source = str | Path | Sequence[str | Path]

_log = logging.getLogger("wordofmouth")


def open_source(source: Source, encoder: SnippetEncoder | None = None) -> Store:
    given = [source] if isinstance(source, str | os.PathLike) else list(source)
    if not given:
        raise WomError("No source was given. Name a store, a knowledge.json or a review export.")
    if any("://" in str(one) for one in given) and len(given) > 1:
        raise WomError("A URL cannot be combined with files. Use `wom import FILE --into URL`.")
    if "://" in str(given[0]):
        return Store(given[0], encoder)
    paths = [Path(one).expanduser() for one in given]
    try:
        stamp = content_hash(READER_VERSION, sorted(map(_file_stamp, paths)))
        is_store = len(paths) == 1 and paths[0].is_file() and _is_database(paths[0])
    except (OSError, ValueError) as error:
        name, cause = getattr(error, "filename", source), getattr(error, "strerror", error)
        raise WomError(f"Cannot read {name}: {cause}. Check the path.") from error
    return Store(paths[0], encoder) if is_store else _open_cached(paths, stamp, encoder)


def cache_folder() -> Path:
    import platformdirs

    return (
        Path(os.environ.get("WOM_CACHE") or platformdirs.user_cache_dir("wordofmouth")) / "stores"
    )


def expire(database: Database) -> None:
    """Have a cache read its files again when it is next opened."""
    write_state(database, "files", "")


def purge_caches(removed: Sequence[tuple[Key, str]]) -> None:
    """Delete these documents, given with their digests, from every cached copy of a file."""
    for path in cache_folder().glob("*.db"):
        with closing(connect(path)) as cache:
            if is_blank(cache):
                continue
            stored = ((inventory.document(cache, key), digest) for key, digest in removed)
            if copies := [copy.key for copy, digest in stored if copy and copy.digest == digest]:
                expire(cache)
                writing.discard(cache, copies)


def _file_stamp(path: Path) -> tuple[str, int, int, int]:
    status = path.stat()
    return str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def _open_cached(paths: list[Path], stamp: str, encoder: SnippetEncoder | None) -> Store:
    folder = cache_folder()
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise WomError(
            f"Cannot make the cache {folder}: {error.strerror}. Set WOM_CACHE to a writable folder."
        ) from error
    name = content_hash(FORMAT_VERSION, sorted(str(path.resolve()) for path in paths))
    store = Store(folder / f"{name}.db", encoder, create=True)
    try:
        told = False
        if not _is_current(store, stamp):
            from filelock import FileLock

            with FileLock(folder / f"{name}.lock"):
                if told := not _is_current(store, stamp):
                    _mirror(paths, store, stamp)
        store.refresh()
        if not told and (notice := read_state(store.database, "notice")):
            _log.warning("%s", notice)
    except BaseException:
        store.close()
        raise
    return store


def _is_current(store: Store, stamp: str) -> bool:
    return read_state(store.database, "files") == stamp


def _mirror(paths: list[Path], store: Store, stamp: str) -> None:
    from wordofmouth.ingest.exports.inputs import ReadOptions, read_inputs
    from wordofmouth.ingest.importing import Importer
    from wordofmouth.progress import progress_bar

    inputs = read_inputs(paths, ReadOptions())
    expire(store.database)
    with progress_bar(sum(one.rows for one in inputs), "Importing") as progress:
        report = Importer(store.database, mirror=True, progress=progress).run(inputs)
    if notice := report.notice():
        _log.warning("%s", notice)
    with store.database.transaction():
        write_state(store.database, "notice", report.notice(lost_opinions_only=True))
        write_state(store.database, "files", stamp)
