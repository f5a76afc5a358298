"""Opening whatever the user points at."""

import csv
import os
from collections.abc import Sequence
from pathlib import Path

from wordofmouth.files import read_json
from wordofmouth.knowledge import writing
from wordofmouth.knowledge.database import is_url
from wordofmouth.knowledge.documents import (
    Document,
    content_hash,
    faq_document,
    join_parts,
    slug,
    Part,
)
from wordofmouth.knowledge.features import SnippetEncoder, encode_documents
from wordofmouth.knowledge.schema import read_state, write_state
from wordofmouth.knowledge.shelf import Entity
from wordofmouth.knowledge.store import Store


def open_source(source: str | Path | Sequence[str | Path], encoder: SnippetEncoder) -> Store:
    import platformdirs

    given = [source] if isinstance(source, str | Path) else list(source)
    if is_url(given[0]) or Path(given[0]).open("rb").read(6) == b"SQLite":
        return Store(given[0], encoder)
    paths = [Path(path).resolve() for path in given]
    stamp = content_hash([(str(path), path.stat().st_mtime_ns) for path in paths])
    folder = Path(os.environ.get("WOM_CACHE") or platformdirs.user_cache_dir("wordofmouth"))
    folder.mkdir(parents=True, exist_ok=True)
    store = Store(folder / f"{stamp}.db", encoder, create=True)
    if read_state(store.database, "files") != stamp:
        for path in paths:
            pairs = list(_knowledge(path) if path.suffix == ".json" else _table(path))
            documents = [document for _, document in pairs]
            features = encode_documents(encoder, documents)
            writing.put(store.database, [e for e, _ in pairs], documents, features, store.model)
        write_state(store.database, "files", stamp)
        store.refresh()
    return store


def _knowledge(path):
    for domain, entities in read_json(path).items():
        for number, body in entities.items():
            name = body["name"].title() if body["name"].isupper() else body["name"]
            entity = Entity(f"{domain}/{number}", name, domain)
            for doc_id, review in body.get("reviews", {}).items():
                pieces = [(text, None, int(n)) for n, text in review["sentences"].items()]
                text, parts = join_parts(pieces, " ")
                group = review.get("traveler_type")
                yield entity, Document(entity.id, "review", doc_id, text, parts, None, None, group)
            for doc_id, faq in body.get("faqs", {}).items():
                yield entity, faq_document(entity.id, doc_id, faq["question"], faq["answer"])


def _table(path):
    for number, row in enumerate(csv.DictReader(path.open(encoding="utf-8-sig", newline=""))):

        def cell(*names, row=row):
            return next((row[name] for name in names if row.get(name)), None)

        name = cell("entity_name", "name", "entity", "place", "hotel", "product")
        entity = Entity(cell("entity_id") or slug(name), name, cell("category", "type") or "")
        doc_id = cell("review_id", "id") or str(number)
        if "question" in row:
            yield entity, faq_document(entity.id, doc_id, row["question"], row["answer"])
        else:
            text, rating = cell("text", "review"), cell("rating")
            details = cell("date"), rating and float(rating), cell("traveller_type")
            yield (
                entity,
                Document(entity.id, "review", doc_id, text, (Part(0, len(text)),), *details),
            )
