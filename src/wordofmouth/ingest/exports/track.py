"""The knowledge.json of the DSTC tracks. Labels cite its ids, so nothing is dropped or split."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from wordofmouth.errors import WomError
from wordofmouth.ingest.exports.cleaning import clean_line
from wordofmouth.ingest.exports.entries import Entry, Input
from wordofmouth.ingest.exports.language import language_of, usual_languages
from wordofmouth.store.database import storable
from wordofmouth.store.documents import ENGLISH, Document, faq_document, join_parts, short_id
from wordofmouth.store.pool import Entity

_SMALL_WORDS = re.compile(r"(?<= )(And|Of|The|By|From|At|In|On)(?= )")


def is_knowledge(value: Any) -> bool:
    return isinstance(value, dict) and any(
        isinstance(entity, dict) and isinstance(entity.get(part), dict)
        for entities in value.values()
        if isinstance(entities, dict)
        for entity in entities.values()
        for part in ("reviews", "faqs", "docs")
    )


def knowledge_input(name: str, knowledge: dict[str, Any]) -> Input:
    entries: list[Entry] = []
    where = ""
    try:
        for domain, entities in knowledge.items():
            where = domain
            for number, body in entities.items():
                where = f"{domain}/{number}"
                entity = Entity(
                    _id(where), _display_name(body.get("name") or domain), _id(domain).lower()
                )
                entries += [Entry(entity, d) for d in _documents(entity.id, body)] or [
                    Entry(entity)
                ]
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise WomError(
            f"{name}: {where:.80} is not laid out as in a knowledge.json. Give each review "
            'numbered "sentences", and each FAQ a "question" and an "answer".'
        ) from error
    texts = [entry.document.text for entry in entries if entry.document]
    usual = usual_languages(texts) | {ENGLISH}

    def with_language(entry: Entry) -> Entry:
        if entry.document and (language := language_of(entry.document.text, usual)) != ENGLISH:
            return replace(entry, document=replace(entry.document, language=language))
        return entry

    return Input(name, len(texts), lambda: enumerate(map(with_language, entries), 1))


def _documents(entity_id: str, body: dict[str, Any]) -> Iterator[Document]:
    for doc_id, review in (body.get("reviews") or {}).items():
        numbered = sorted((int(n), storable(text)) for n, text in review["sentences"].items())
        if not all(0 <= number < 2**31 for number, _ in numbered):
            raise ValueError("sentence number out of range")
        text, parts = join_parts([(text, None, number) for number, text in numbered], " ")
        group = storable(review.get("traveler_type") or "") or None
        yield Document(entity_id, "review", _id(doc_id), text, parts, traveller_type=group)
    for doc_id, faq in (body.get("faqs") or body.get("docs") or {}).items():
        texts = (faq["title"], faq["body"]) if "title" in faq else (faq["question"], faq["answer"])
        yield faq_document(entity_id, _id(doc_id), *map(storable, texts))


def _id(key: str) -> str:
    return short_id(storable(key))


def _display_name(name: str) -> str:
    name = clean_line(name)
    if not name.isupper():
        return name
    capitalised = re.sub(r"[\w'’]+", lambda word: word[0].capitalize(), name)
    return _SMALL_WORDS.sub(lambda word: word[0].lower(), capitalised)
