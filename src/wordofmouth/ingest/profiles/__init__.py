"""What is known of each platform's exports, from the TOML files beside this one.

A profile has the platform's `name`, the `scale` of its ratings, and a layout for each kind of file.
Columns are named by regular expressions over `words_of` a heading. Roles that a layout does not
mention are chosen as in any other file.
"""

import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from wordofmouth.ingest.exports.headings import words_of


@dataclass(frozen=True)
class Profile:
    """One kind of file of one platform."""

    platform: str = ""
    name: str = ""
    scale: float | None = None
    kind: str = ""
    # Whether each customer of the platform numbers its reviews from 1.
    local_ids: bool = False
    # A file with all of these columns is of this kind.
    recognise: list[str] = field(default_factory=list)
    # In each row the first of a role's columns that is filled counts, but `text` joins them all.
    columns: Mapping[str, list[str]] = field(default_factory=dict)
    # The part of a cell that a role takes.
    extract: Mapping[str, str] = field(default_factory=dict)
    ignore: list[str] = field(default_factory=list)
    # A role without which a row is not a review.
    required: str = ""
    # The name of what rows with no entity are about.
    otherwise: str = ""
    # Finds the entity's name in a title above the header.
    caption: str = ""
    # The names that the platform gives its files, and the file beside them that names the entity.
    file_names: str = ""
    entity_file: str = ""


UNKNOWN = Profile()


def profile_of(headings: Iterable[str]) -> Profile:
    """The profile that recognises most of these columns."""
    headings = list(headings)
    fitting = (p for p in profiles() if all(matching([name], headings) for name in p.recognise))
    return max(fitting, key=lambda profile: len(profile.recognise), default=UNKNOWN)


def matching(names: Iterable[str], headings: Iterable[str]) -> list[str]:
    return [h for name in names for h in headings if re.fullmatch(name, words_of(h))]


@cache
def profiles() -> list[Profile]:
    found = []
    for path in sorted(Path(__file__).parent.glob("*.toml")):
        shared = tomllib.loads(path.read_text(encoding="utf-8"))
        layouts = shared.pop("layouts")
        found += [Profile(path.stem, **shared | layout) for layout in layouts]
    return found
