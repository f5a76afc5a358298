"""Which cells of a table's rows have which role: by option, by profile, and else by judgement."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from wordofmouth.errors import WomError
from wordofmouth.ingest.exports import roles, subjects
from wordofmouth.ingest.exports.headings import ROLES, words_of
from wordofmouth.ingest.exports.marks import Marks
from wordofmouth.ingest.exports.privacy import EMAIL
from wordofmouth.ingest.exports.roles import ENTITY_ROLES, Columns
from wordofmouth.ingest.exports.sample import Sample, has_words
from wordofmouth.ingest.exports.table import Cells
from wordofmouth.ingest.profiles import UNKNOWN, Profile, matching, profile_of


@dataclass(frozen=True)
class Layout:
    """`columns` and `extract` are as in a profile, with this table's own headings."""

    columns: Mapping[str, list[str]]
    profile: Profile = UNKNOWN
    extract: Mapping[str, str] = field(default_factory=dict)

    def cells(self, row: Cells) -> Cells:
        """A row's cells by role."""
        cells = {}
        for role, columns in self.columns.items():
            filled = [row[column] for column in columns if column in row]
            if role in self.extract:
                filled = [
                    found[1] for cell in filled if (found := re.search(self.extract[role], cell))
                ]
            if filled:
                cells[role] = "\n".join(filled) if role == "text" else filled[0]
        return cells

    def described(self) -> dict[str, str]:
        return {role: ", ".join(self.columns[role]) for role in ROLES if role in self.columns}


def reviews_layout(
    name: str, sample: Sample, options: Mapping[str, str], entity_is_given: bool
) -> Layout:
    """`options` gives a role its column, or leaves it out with ""."""
    given = {role: column and _column(name, sample, column) for role, column in options.items()}
    profile = profile_of(sample.values)
    known = _profiled(profile, sample, given, entity_is_given)
    taken = {*Marks(sample).readers(), *matching(profile.ignore, sample.values)}.union(
        *known.values()
    )
    settled = {role: "".join(found[:1]) for role, found in known.items()} | given
    columns = Columns(name, sample, settled, taken)
    roles.choose_details(columns)
    roles.choose_text(columns)
    if not entity_is_given:
        subjects.choose_subject(columns, may_guess=profile is UNKNOWN)
    columns.choose("title")
    subjects.choose_bare_id(columns, entity_is_given)
    columns.take("author", columns.candidates("name"))
    ids = [column for column in columns.free() if words_of(column).endswith("id")]
    columns.take("author", [c for c in ids if sample.share(c, EMAIL.fullmatch) > 0.7])
    subjects.choose_description(columns, entity_is_given)
    chosen = {role: known.get(role, [column]) for role, column in columns.chosen.items()}
    extract = {role: pattern for role, pattern in profile.extract.items() if role in known}
    return Layout(chosen, profile, extract)


def entities_layout(name: str, sample: Sample) -> Layout:
    columns = Columns(name, sample, {})
    subjects.choose_listed(columns)
    return Layout({role: [column] for role, column in columns.chosen.items()})


def _profiled(
    profile: Profile, sample: Sample, given: Mapping[str, str], entity_is_given: bool
) -> dict[str, list[str]]:
    """The profile's columns that this table fills, and that no option overrules."""
    overruled = set(given)
    if entity_is_given or (profile.extract and any(map(given.get, ("entity_name", "entity_url")))):
        overruled |= {*ENTITY_ROLES, "address"}
    known = {}
    for role, names in profile.columns.items():
        found = [
            column
            for column in matching(names, sample.values)
            if column not in given.values()
            and (
                sample.share(column, has_words if role == "text" else bool)
                or _is_unseen(sample, column)
            )
        ]
        if role not in overruled and (found or not names):
            known[role] = found
    return known


def _is_unseen(sample: Sample, column: str) -> bool:
    return not sample.is_whole and not sample.filled(column)


def _column(name: str, sample: Sample, wanted: str) -> str:
    if wanted in sample.values:
        return wanted
    for heading in sample.values:
        if words_of(heading) == words_of(wanted):
            return heading
    raise WomError(f"{name} has no column {wanted}. It has {roles.listed(list(sample.values))}.")
