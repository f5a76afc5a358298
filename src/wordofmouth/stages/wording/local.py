"""The `fluent` style's writer, which runs the generator only for the clauses that are wanted."""

from collections.abc import Iterator, Sequence

from wordofmouth.answer import Style
from wordofmouth.models.generator import Generator
from wordofmouth.stages.wording.checks import Clause, Source


class LocalWriter:
    style: Style = "fluent"
    multilingual = False

    def __init__(self, generator: Generator) -> None:
        self._generator = generator

    def clauses(self, sources: Sequence[Source], language: str) -> list[Iterator[Clause]]:
        return list(map(self._clauses, sources))

    def _clauses(self, source: Source) -> Iterator[Clause]:
        for text in self._generator.clauses(source.question, source.item.text):
            yield Clause(text, text)
