"""What a file's name says of its subject, which the pages and months of one export share."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from wordofmouth.ingest.exports.dates import MONTHS
from wordofmouth.languages.vocabulary import any_of

_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS) + "|sept|q[1-4]"
_YEAR = r"20\d\d"
_OF_EXPORT = any_of("names.file_words")
_NOT_THE_SUBJECT = re.compile(
    # After the word "reviews", even a bare month, year or small number counts pages.
    rf"\b{_OF_EXPORT}(?: ?(?:{_MONTH}|{_YEAR}|\d\d?|0\d+)\b)+(?= ?$)"
    rf"|(?<!del )(?<!cape )\b(?:{_MONTH})$"
    rf"|\b(?:{_YEAR} ?[01]\d(?: ?[0-3]\d(?:[ t]?\d\d ?\d\d(?: ?\d\d)?z?)?)?"
    rf"|\d\d \d\d {_YEAR}|\d{{4}} ?\d\d ?\d\d|\d{{4}} \d\d"
    rf"|(?:{_MONTH}) ?{_YEAR}|{_YEAR} ?(?:{_MONTH})|1\d{{9}}(?:\d{{3}})?"
    rf"|{any_of('names.file_parts')} ?\d+(?: of \d+)?|{_OF_EXPORT})\b",
    re.IGNORECASE,
)
_EDITION = re.compile(rf"\b(?:{_YEAR}|{_MONTH}|{any_of('names.file_editions')})\b")


def stem_of(path: Path) -> str:
    return Path(re.sub(r"(?i)\.gz$", "", path.name)).stem


def subject_in(name: str) -> str:
    """ "Acorn Inn" in Acorn_Inn_reviews_2024-05 (2), and "" in reviews-page3."""
    spaced = re.sub(r"[-_.\s]+", " ", re.sub(r"\(\d+\)", " ", name)).strip()
    return " ".join(_NOT_THE_SUBJECT.sub(" ", spaced).split())


def series_of(path: Path, subject: str) -> str:
    """What all the downloads of one export share: a part of their names, or else their folder's."""
    names = subject, subject_in(path.absolute().parent.name)
    own, folders = (" ".join(_EDITION.sub(" ", name.casefold()).split()) for name in names)
    return own or folders


def telling_folders(paths: Sequence[Path]) -> dict[Path, str]:
    """Files whose names say nothing go by their folders', if they are not all in one."""
    folders = defaultdict(list)
    for path in paths:
        if not subject_in(stem_of(path)):
            folders[path.absolute().parent].append(path)
    if len(folders) < 2:
        return {}
    names = {folder: subject_in(f"reviews {folder.name}") for folder in folders}
    return {path: names[folder] for folder, files in folders.items() for path in files}
