"""Choosing the columns that say what is reviewed, and never those that say by whom."""

import re
from collections import Counter
from itertools import combinations

from wordofmouth.errors import WomError
from wordofmouth.ingest.exports import headings
from wordofmouth.ingest.exports.dates import looks_like_date
from wordofmouth.ingest.exports.headings import roles_of, words_of
from wordofmouth.ingest.exports.privacy import EMAIL
from wordofmouth.ingest.exports.roles import ENTITY_ROLES, Columns, listed
from wordofmouth.ingest.exports.sample import (
    FEW_ROWS,
    has_common_word,
    has_words,
    is_verdict,
    may_be_person,
)
from wordofmouth.store.documents import letters

_PATH = re.compile(r"[a-z]+s/[\w-]+(/[\w-]+)*")
# A person seldom writes this many of a file's reviews, and a thing seldom has only one.
_PROLIFIC = 4
_MANY_NAMES = 8


def choose_subject(columns: Columns, may_guess: bool) -> None:
    """With `may_guess`, a column whose name says nothing can be taken for its values."""
    for role in ("entity_id", "entity_name"):
        if columns.is_open(role):
            choices = [c for c in columns.candidates(role) if not _is_employer(columns, c)]
            determines = columns.sample.determines
            if not all(determines(a, b) and determines(b, a) for a, b in combinations(choices, 2)):
                raise columns.ambiguous(role, choices)
            columns.take(role, choices)
    _choose_url(columns)
    if may_guess and "entity_name" not in columns.settled:
        _choose_plain_name(columns)


def choose_bare_id(columns: Columns, entity_is_given: bool) -> None:
    name = columns.chosen.get("entity_name")
    for column in columns.candidates("id"):
        if not columns.repeats(column):
            columns.take("review_id", [column])
        elif not entity_is_given and (not name or columns.sample.determines(column, name)):
            columns.take("entity_id", [column])


def choose_description(columns: Columns, entity_is_given: bool) -> None:
    """A category or a city may instead be the review's topic, or where the reviewer lives."""
    sample = columns.sample
    key = next((columns.chosen[role] for role in ENTITY_ROLES if role in columns.chosen), None)

    def is_constant(column: str) -> bool:
        return sample.determines(key, column) if key else len(sample.distinct(column)) == 1

    columns.choose("aliases")
    columns.take("kind", list(filter(is_constant, columns.candidates("kind"))))
    for role in () if entity_is_given else ("address", "city"):
        for column in columns.candidates(role):
            if roles_of(column)[role] == 0 or (key and _locates(columns, key, column)):
                columns.take(role, [column])
    if key and "author" not in columns.chosen:
        places = [c for c in columns.free() if words_of(c) == "location" and columns.repeats(c)]
        places = [c for c in places if sample.share(c, _may_be_name) > 0.8]
        columns.take("city", [c for c in places if _locates(columns, key, c)])
    _choose_region(columns)


def _choose_region(columns: Columns) -> None:
    """A column called state that does not follow the city may be the row's."""
    order, city = list(columns.sample.values), columns.chosen.get("city")
    following = order[order.index(city) :][1:3] if city in order else []
    columns.take("region", [c for c in columns.candidates("region") if c in following])


def choose_listed(columns: Columns) -> None:
    """For a table that has a row for each entity."""
    columns.choose("entity_id")
    columns.take("entity_id", columns.candidates("id"))
    named = columns.candidates("entity_name")
    makers = list(filter(headings.names_maker, named))
    own = [column for column in named if column not in makers]
    # Things of one store or brand share its name.
    plain = columns.candidates("name") + columns.candidates("title")
    choices = own or [c for c in plain if not columns.sample.share(c, _PATH.fullmatch)] + makers
    columns.take("entity_name", sorted(choices, key=lambda c: -len(columns.sample.distinct(c))))
    columns.choose("kind", "aliases", "address", "city")
    _choose_region(columns)
    if "entity_name" not in columns.chosen:
        raise WomError(
            f"{columns.name} has no column of names among {listed(list(columns.sample.values))}. "
            "Head its columns id and name."
        )


def _is_employer(columns: Columns, column: str) -> bool:
    """Beside a named person's job, a company that few rows share is where they work."""
    return (
        headings.names_maker(column)
        and ("author" in columns.chosen or bool(columns.candidates("name")))
        and any(map(headings.names_job, columns.sample.values))
        and not columns.repeats(column)
    )


def _choose_url(columns: Columns) -> None:
    if not columns.chosen.keys() & {"entity_id", "entity_name"}:
        for url in columns.candidates("entity_url")[:1]:
            if columns.sample.share(url, lambda v: "/maps/place/" in v) > 0.5 or columns.repeats(
                url
            ):
                columns.take("entity_url", [url])


def _choose_plain_name(columns: Columns) -> None:
    """A column called name or title, or one that is called something unknown."""
    sample, chosen = columns.sample, columns.chosen
    # Some APIs call a record's path its name.
    names = [c for c in columns.candidates("name") if sample.share(c, _PATH.fullmatch) < 0.5]
    titles = [c for c in columns.candidates("title") if words_of(c) == "title"]
    titles = [c for c in titles if _is_filled(columns, c) and sample.share(c, is_verdict) < 0.3]
    if maker := chosen.get("entity_name"):
        for column in names + titles if headings.names_maker(maker) else ():
            is_finer = len(sample.distinct(column)) > len(sample.distinct(maker))
            is_made = sample.determines(column, maker) and not sample.holds_people(column)
            if is_finer and is_made and _groups(columns, column):
                chosen["entity_name"] = column
                return
    elif key := chosen.get("entity_id") or chosen.get("entity_url"):
        tied = [
            column
            for column in names + titles + [c for c in columns.free() if words_of(c) == "handle"]
            if columns.repeats(key) and sample.determines(key, column)
            if 2 * len(sample.distinct(column)) >= len(sample.distinct(key))
            if not sample.holds_people(column) or _is_prolific(columns, column)
        ]
        columns.take("entity_name", tied or list(filter(sample.holds_things, names)))
    elif (is_entity := _names_entities(columns, names[0]) if names else False) is True:
        columns.take("entity_name", names)
    else:
        _choose_unknown(columns, titles)
        if is_entity is None and "entity_name" not in chosen:
            raise WomError(
                f"It is unclear whether the column {names[0]} of {columns.name} names reviewers "
                f"or what they review. Say so with `wom import --column author={names[0]}` "
                f"or `--column entity_name={names[0]}`."
            )


def _names_entities(columns: Columns, column: str) -> bool | None:
    """Whether a column called name is of what is reviewed, or of reviewers. None if in doubt."""
    sample, author = columns.sample, columns.chosen.get("author")
    names = sample.distinct(column)
    if "question" in columns.chosen or sample.holds_things(column):
        return True
    if author and sample.determines(column, author) and sample.determines(author, column):
        if roles_of(author).get("author") != 1:
            return False
    elif author and _groups(columns, column):
        return True
    if sample.holds_people(column):
        if not _is_prolific(columns, column):
            return False
        return True if len(names) == 1 else None
    if len(names) >= _MANY_NAMES and not columns.repeats(column):
        return False
    is_placed = columns.candidates("address") or roles_of(author or "").get("author") == 1
    if sample.share(column, may_be_person) >= 0.5 and not (
        is_placed or _is_prolific(columns, column)
    ):
        return None
    if _groups(columns, column):
        return True
    is_described = is_placed or columns.candidates("kind") or columns.candidates("aliases")
    is_named_so = sample.share(column, has_common_word) >= 0.5 or _is_mentioned(columns, column)
    return True if (is_described or is_named_so) and len(names) < _MANY_NAMES else None


def _is_mentioned(columns: Columns, column: str) -> bool:
    """A review names what it is of. Its writer's name comes last, if at all."""
    pairs = columns.sample.pairs(column, columns.chosen.get("text", column))
    return any(f" {letters(name)} " in f" {letters(text)}" for name, text in pairs)


def _is_filled(columns: Columns, column: str) -> bool:
    return len(columns.sample.filled(column)) > 0.8 * columns.sample.rows


def _is_prolific(columns: Columns, column: str) -> bool:
    return len(columns.sample.filled(column)) >= _PROLIFIC * len(columns.sample.distinct(column))


def _groups(columns: Columns, column: str) -> bool:
    """Whether most of its values recur. Common first names and titles recur too, but few do."""
    counts = Counter(columns.sample.filled(column))
    singles = sum(count == 1 for count in counts.values())
    return columns.repeats(column) and (counts.total() <= FEW_ROWS or 2 * singles <= len(counts))


def _choose_unknown(columns: Columns, titles: list[str]) -> None:
    sample = columns.sample
    # A "location" beside a reviewer is where they live.
    has_author = "author" in columns.chosen or columns.candidates("name")
    choices = [
        column
        for column in columns.free()
        if column in titles
        or (words_of(column) == "location" and not has_author)
        or (not roles_of(column) and headings.may_be_entity(column))
        if _is_filled(columns, column) and len(sample.distinct(column)) > 1
        if _groups(columns, column) and sample.share(column, _may_be_name) > 0.8
        if not sample.holds_people(column)
    ]
    if len(choices) > 1:
        raise columns.ambiguous("entity_name", choices)
    columns.take("entity_name", choices)


def _may_be_name(value: str) -> bool:
    return has_words(value) and not (
        is_verdict(value) or EMAIL.search(value) or looks_like_date(value)
    )


def _locates(columns: Columns, key: str, column: str) -> bool:
    """Whether a bare city or address is the entity's, which its branches may each have."""
    sample, order = columns.sample, list(columns.sample.values)
    if headings.names_goods(key):
        return False
    if sample.determines(key, column) and columns.repeats(key):
        return True
    if "entity_id" in columns.chosen and not sample.determines(key, column):
        return False
    if (address := columns.chosen.get("address")) and sample.determines(address, column):
        return True
    author = columns.chosen.get("author")
    follows = [c for c in order[: order.index(column)] if c in (key, author)]
    if author and follows[-1:] == [author]:
        return False
    counts = sample.pairs(key, column)
    return sample.rows <= FEW_ROWS or 5 * sum(n == 1 for n in counts.values()) <= len(counts)
