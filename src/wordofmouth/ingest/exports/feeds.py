"""XML feeds, as flat rows whose columns are named as in the same feed's JSON."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.parsers import expat

from wordofmouth.errors import WomError
from wordofmouth.ingest.exports.json_text import MAX_DEPTH
from wordofmouth.ingest.exports.streams import open_bytes
from wordofmouth.ingest.exports.table import Cells

_FEED = re.compile(r"(<\?[^>]*>\s*)*<(feed|rss|reviews)\b")
_RECORDS = ("entry", "item", "review")
_CHUNK_BYTES = 2**16


def is_feed(head: str) -> bool:
    """One with a document type is not, so no entity is ever expanded."""
    return bool(_FEED.match(head))


def feed_rows(path: Path) -> Iterator[tuple[int, Cells]]:
    """Of two elements of one name the first counts: the App Store repeats its content as HTML."""
    parser = expat.ParserCreate()
    rows: list[tuple[int, Cells]] = []
    within: list[tuple[str, list[str]]] = []
    cells: Cells = {}

    def start(name: str, attributes: object) -> None:
        if len(within) > MAX_DEPTH:
            raise WomError(f"{path} has over {MAX_DEPTH} levels. Give a flatter file.")
        if within or name in _RECORDS:
            within.append((name, []))

    def characters(text: str) -> None:
        if within:
            within[-1][1].append(text)

    def end(name: str) -> None:
        if len(within) == 1:
            rows.append((parser.CurrentLineNumber, cells.copy()))
            cells.clear()
        elif within and (cell := "".join(within[-1][1]).strip()):
            cells.setdefault(".".join(name for name, _ in within[1:]), cell)
        del within[-1:]

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = characters
    with open_bytes(path) as file:
        try:
            while chunk := file.read(_CHUNK_BYTES):
                parser.Parse(chunk)
                yield from rows
                rows.clear()
            parser.Parse(b"", True)
        except (expat.ExpatError, LookupError, ValueError) as error:
            raise WomError(f"{path} is not valid XML: {error}. Download it again.") from error
    yield from rows
