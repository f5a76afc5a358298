"""Opening whatever the user points at: a store, or files by way of a cached store."""

import json
import logging
import os
import threading
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path

from wordofmouth.errors import WomError
from wordofmouth.store import caches, catalogue, traces
from wordofmouth.store.choice import choose_once
from wordofmouth.store.database import Database, StoreError, connect
from wordofmouth.store.documents import content_hash
from wordofmouth.store.features import SnippetEncoder
from wordofmouth.store.filters import NO_FILTERS, Filters
from wordofmouth.store.migrations import prepare
from wordofmouth.store.pool import Pool
from wordofmouth.store.schema import FORMAT_VERSION, read_state, write_state
from wordofmouth.store.store import Store
from wordofmouth.store.traces import Removed

# Raise this when the readers would make something else of the same file.
READER_VERSION = 3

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
        _stamp(paths)
        is_store = len(paths) == 1 and paths[0].is_file() and _is_database(paths[0])
    except (OSError, ValueError) as error:
        name, cause = getattr(error, "filename", source), getattr(error, "strerror", error)
        raise WomError(f"Cannot read {name}: {cause}. Check the path.") from error
    return Store(paths[0], encoder) if is_store else CachedFiles(paths, encoder)


class CachedFiles(Store):
    """A store of some files, which is made again when they change or it is damaged."""

    def __init__(self, files: list[Path], encoder: SnippetEncoder | None) -> None:
        self._path = caches.cache_path(files)
        self._files, self._stamp = files, _stamp(files)
        self._following = threading.Lock()
        self.is_new = self._build()
        if not self.is_new and (notice := _read_cached(self._path, "notice")):
            _log.warning("%s", notice)
        self._files = [file.absolute() for file in files]
        super().__init__(self._path, encoder)

    def refresh(self) -> None:
        with self._following:
            before, generation = self._stamp, self.generation
            with suppress(OSError):  # A cache outlives its files.
                self._stamp = _stamp(self._files)
            if self._stamp == before and not self.database.damaged:
                try:
                    super().refresh()
                    if self.generation == generation or self._is_current():
                        return
                except StoreError:
                    if self._path.exists() and not self.database.damaged:
                        raise
            try:
                self._build(damaged=self.database.damaged)
            except WomError as error:
                self._stamp = ""
                raise StoreError(str(error)) from error
            self.database.damaged = False
            super().refresh()

    def pool(self, entity_id: str, filters: Filters = NO_FILTERS) -> Pool:
        try:
            return super().pool(entity_id, filters)
        except StoreError:
            if not self.database.damaged:
                raise
        self.refresh()
        return super().pool(entity_id, filters)

    def close(self) -> None:
        super().close()
        if self.database.damaged:
            caches.discard(self._path)

    def _is_current(self) -> bool:
        return read_state(self.database, "files") == self._stamp

    def _build(self, damaged: bool = False) -> bool:
        """False if the cache is up to date, or another process has just made it so."""
        if not damaged and _read_cached(self._path, "files") == self._stamp:
            return False
        try:
            self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
            with caches.locked(self._path):
                if not damaged and _read_cached(self._path, "files") == self._stamp:
                    return False
                _rebuild(self._path, self._files, self._stamp)
        except OSError as error:
            raise WomError(
                f"Cannot write the cache {self._path.parent}: {error.strerror}. "
                "Set WOM_CACHE to a writable folder, or use a store: `wom import FILE --into DB`."
            ) from error
        return True


def _stamp(files: Sequence[Path]) -> str:
    found = ((str(file.resolve()), file.stat()) for file in files)
    stamps = [(name, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in found]
    return content_hash(FORMAT_VERSION, READER_VERSION, sorted(stamps))


def _is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def _read_cached(path: Path, key: str) -> str | None:
    if path.exists():
        with suppress(StoreError), closing(connect(path)) as cache:
            return read_state(cache, key)
    return None


def _rebuild(path: Path, files: list[Path], stamp: str) -> None:
    """Import into a new file, which takes over the old one's removals and features."""
    from wordofmouth.ingest.exports.inputs import ReadOptions, read_inputs
    from wordofmouth.ingest.importing import Importer
    from wordofmouth.ingest.staging import Staging
    from wordofmouth.progress import progress_bar

    inputs, draft = read_inputs(files, ReadOptions()), caches.draft_of(path)
    caches.discard(draft)
    try:
        with (
            progress_bar(2 * sum(one.rows for one in inputs), "Importing") as progress,
            closing(Staging(inputs, progress=progress)) as staging,
            closing(connect(draft)) as new,
        ):
            prepare(new, create=True)
            _inherit(path, new, _copy_removals)
            barred = caches.barred(files, from_cache=True)
            report = Importer(new, staging, barred=barred, progress=progress).run()
            choose_once(new)
            _inherit(path, new, _copy_features)
            with new.transaction():
                write_state(new, "notice", report.notice(lost_opinions_only=True))
                write_state(new, "paths", json.dumps(caches.file_keys(files)))
                write_state(new, "files", stamp)
        path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
        draft.replace(path)
    finally:
        caches.discard(draft)
    if notice := report.notice():
        _log.warning("%s", notice)


def _inherit(path: Path, new: Database, copy: Callable[[Database, Database], None]) -> None:
    if not path.exists():
        return
    with closing(connect(path)) as old:
        try:
            prepare(old)
            with new.transaction():
                copy(old, new)
        except WomError as error:
            if isinstance(error, StoreError) and not old.damaged:
                raise


def _copy_removals(old: Database, new: Database) -> None:
    """Whole entities, and reviews that format 1 removed. The rest are listed outside the cache."""
    removed = old.run("SELECT id FROM wom_removed_entities")
    new.insert("wom_removed_entities", removed)
    gone = "entity_id IN (SELECT id FROM wom_removed_entities)"
    new.insert("wom_descriptions", catalogue.descriptions(old, gone))
    condition = f"removed = {Removed.WITH_ENTITY:d} OR (removed > 0 AND source = '')"
    new.insert("wom_traces", traces.select(old, condition))


def _copy_features(old: Database, new: Database) -> None:
    query = (
        "SELECT number, model, layout, vectors, digest FROM wom_features"
        " JOIN wom_documents ON number = document"
        " WHERE (document, model) > (?, ?) ORDER BY document, model LIMIT 256"
    )
    new.run("CREATE INDEX wom_documents_by_digest ON wom_documents (digest)")
    last = 0, ""
    while rows := old.run(query, *last):
        new.run_many(
            "INSERT OR IGNORE INTO wom_features"
            " SELECT number, ?, ?, ? FROM wom_documents WHERE digest = ?",
            [row[1:] for row in rows],
        )
        last = rows[-1][:2]
    new.run("DROP INDEX wom_documents_by_digest")
