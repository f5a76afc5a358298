"""What an import did."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from wordofmouth.ingest.exports.entries import Input, Reason
from wordofmouth.store.documents import ENGLISH

EXPLANATIONS: dict[Reason, str] = {
    "no_text": "without text",
    "filler": "filler such as N/A",
    "owner_reply": "owners' replies",
    "unpublished": "awaiting moderation",
    "too_long": "too long",
    "malformed": "with more cells than the header",
    "no_entity": "naming no entity",
    "ambiguous_entity": "naming an entity that several share the name of",
    "duplicate": "duplicates",
    "removed": "removed earlier",
    "deleted": "marked as deleted",
    "superseded": "corrected since (--replace brings them back)",
    "already_stored": "already stored",
}
_LOST_OPINIONS: set[Reason] = {
    "too_long",
    "malformed",
    "no_entity",
    "ambiguous_entity",
}


@dataclass
class Report:
    """`rows` is `imported` plus all that were skipped. `updated` are among the imported.

    `entities` counts those with a usable row. `first_skipped` says where each reason first arose,
    and `unread` counts dates and ratings that were left empty because they were not understood.
    `languages` counts the imported. `model` has the `name` of the store's bundle, the `reason` for
    it, its `download_megabytes`, and how many stored reviews it leaves out, as `left_out`.
    """

    inputs: list[Input]
    rows: int = 0
    imported: int = 0
    updated: int = 0
    entities: int = 0
    unnamed_entities: int = 0
    encoded_again: int = 0
    deleted: int = 0
    shared_ids: int = 0
    maybe_withdrawn: list[str] = field(default_factory=list)
    skipped: Counter[Reason] = field(default_factory=Counter)
    first_skipped: dict[Reason, str] = field(default_factory=dict)
    unread: Counter[str] = field(default_factory=Counter)
    languages: Counter[str] = field(default_factory=Counter)
    model: dict[str, Any] | None = None

    def skip(self, reason: Reason, where: str) -> None:
        self.skipped[reason] += 1
        self.first_skipped.setdefault(reason, where)

    def describe(self, reasons: Iterable[Reason]) -> str:
        counts = Counter({reason: self.skipped[reason] for reason in sorted(reasons)})
        return ", ".join(f"{n:,} {EXPLANATIONS[reason]}" for reason, n in (+counts).most_common())

    def notice(self, lost_opinions_only: bool = False) -> str:
        """One line for someone who asked a question of a file, or "" if all of it counts."""
        reasons = _LOST_OPINIONS if lost_opinions_only else self.skipped.keys() - {"already_stored"}
        left_out = self.describe(reasons)
        notes = [f"Left out of {self.rows:,} rows: {left_out}."] if left_out else []
        notes += [f"{n:,} reviews have an unreadable {role}." for role, n in self.unread.items()]
        return " ".join(notes)

    def lines(self, dry_run: bool = False) -> Iterator[str]:
        """The report as `wom import` prints it."""
        for one in self.inputs:
            yield from _file_lines(one)
        yield (
            f"{'Would import' if dry_run else 'Imported'} {self.imported:,} of {self.rows:,} rows "
            f"({self.updated:,} of them updates). Entities: {self.entities:,}."
        )
        if self.languages.keys() - {ENGLISH}:
            counts = (f"{code} {count:,}" for code, count in self.languages.most_common())
            yield f"  languages: {', '.join(counts)}"
        for reason, count in self.skipped.most_common():
            first = self.first_skipped.get(reason)
            where = f" (first: {first})" if first else ""
            yield f"  skipped {count:,} {EXPLANATIONS[reason]}{where}"
        for role, count in self.unread.items():
            yield f"  {count:,} kept without their unreadable {role}"
        if self.unnamed_entities:
            yield f"  {self.unnamed_entities:,} entities have an id but no name: add --entities"
        if self.deleted:
            yield f"  removed {self.deleted:,} stored reviews and FAQs, as the files say"
        if ids := self.maybe_withdrawn:
            yield (
                f"  {len(ids):,} stored reviews are blank or unpublished here (first: {ids[0]}), "
                "and are kept: if this export is the newer, --replace removes them"
            )
        if self.shared_ids:
            yield f"  {self.shared_ids:,} have another review's id: both are kept"
        if self.encoded_again:
            yield f"  encoded {self.encoded_again:,} stored reviews and FAQs with this model"
        if self.model:
            yield from model_lines(self.model)

    def to_dict(self) -> dict[str, Any]:
        counts = {name: value for name, value in vars(self).items() if name != "inputs"}
        return counts | {"files": list(map(_file_record, self.inputs))}


def model_lines(model: dict[str, Any]) -> Iterator[str]:
    size = model["download_megabytes"]
    download = f"Its first use downloads {size:,} MB." if size else "It needs no download."
    yield f"Model: {model['name']} ({model['reason']}). {download}"
    if count := model["left_out"]:
        yield (
            f"  it reads only English, so answers leave out {count:,} stored "
            f"review{'s' * (count > 1)}: to count all, run "
            "`wom import --into STORE --model multilingual` and restart any server"
        )


def _file_lines(one: Input) -> Iterator[str]:
    yield f"{one.name}: {one.rows:,} rows"
    if one.platform:
        yield f"  {'platform':15} {one.platform}"
    scales = " or ".join(f"{scale:g}" for scale in one.scales)
    for role, column in one.columns.items():
        yield f"  {role:15} {column}{f', out of {scales}' if role == 'rating' and scales else ''}"
    if one.unused:
        yield f"  {'unused':15} {', '.join(one.unused)}"
    if one.entity_name:
        yield f'  all about "{one.entity_name}" (set with --name)'


def _file_record(one: Input) -> dict[str, Any]:
    record = {"file": one.name, "rows": one.rows, "columns": dict(one.columns)}
    known = {"platform": one.platform, "scales": one.scales, "entity_name": one.entity_name}
    return record | {"unused": one.unused} | {key: value for key, value in known.items() if value}
