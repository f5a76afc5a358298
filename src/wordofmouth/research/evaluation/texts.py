"""The text that each reference to a knowledge.json stands for."""

from pathlib import Path

from wordofmouth.errors import WomError
from wordofmouth.files import read_json
from wordofmouth.ingest.exports.entries import Entry
from wordofmouth.ingest.exports.track import is_knowledge, knowledge_input
from wordofmouth.ingest.labels import Reference
from wordofmouth.store.documents import Document


class Texts:
    """`pools` has each entity's snippets, and `faqs` each FAQ's question and answer."""

    def __init__(self, path: Path) -> None:
        if not is_knowledge(knowledge := read_json(path)):
            raise WomError(f"{path} has no reviews or FAQs. Give the track's knowledge.json.")
        self.names: dict[str, str] = {}
        self.pools: dict[str, dict[Reference, str]] = {}
        self.faqs: dict[Reference, tuple[str, str]] = {}
        for _, entry in knowledge_input(str(path), knowledge).entries():
            assert isinstance(entry, Entry), "Nothing in a knowledge.json is skipped."
            self.names[entry.entity.id] = entry.entity.name
            self.pools.setdefault(entry.entity.id, {})
            if entry.document:
                self._add(entry.document)

    def __contains__(self, reference: Reference) -> bool:
        return reference in self.pools.get(reference.entity, ())

    def text(self, reference: Reference) -> str:
        return self.pools[reference.entity][reference]

    def line(self, reference: Reference) -> str:
        """The text after its entity's name, or the reference itself if it points nowhere."""
        if reference not in self:
            return str(reference)
        return f"{self.names[reference.entity]}: {self.text(reference)}"

    def _add(self, document: Document) -> None:
        pool, text = self.pools[document.entity_id], document.text
        for start, end, _, sentence in document.parts:
            reference = Reference(document.entity_id, document.kind, document.doc_id, sentence)
            if document.kind == "faq":
                self.faqs[reference] = text[:start].strip(), text[start:]
            pool[reference] = text if document.kind == "faq" else text[start:end]
