"""Making a store, and bringing an older one up to this release's format in one transaction."""

from dataclasses import replace

from wordofmouth.errors import WomError
from wordofmouth.store import catalogue, names, schema, traces, writing
from wordofmouth.store.catalogue import Description
from wordofmouth.store.database import Database
from wordofmouth.store.documents import Document, usual_scale
from wordofmouth.store.schema import FORMAT_VERSION, read_state, tables, write_state
from wordofmouth.store.traces import Removed, Trace

_PAGE = 2_000


def prepare(database: Database, create: bool = False) -> None:
    """Get a store ready for this release. With `create`, an empty database becomes one."""
    if create and not tables(database):
        with database.transaction():
            if not tables(database):
                _create(database)
    if "wom_state" not in (found := tables(database)):
        advice = "Give another path" if found else "Fill it with `wom import FILE --into STORE`"
        raise WomError(f"{database.name} is not a wordofmouth store. {advice}.")
    if read_state(database, "format") == "1":
        with database.transaction():
            if read_state(database, "format") == "1":
                _from_first_format(database)
    if (version := read_state(database, "format")) != str(FORMAT_VERSION):
        raise WomError(
            f"{database.name} has store format {version}, and this release reads "
            f"{FORMAT_VERSION}. Upgrade wordofmouth."
        )
    if not catalogue.names_are_current(database):
        with writing.changing(database):
            if not catalogue.names_are_current(database):
                catalogue.rebuild_names(database)


def _create(database: Database) -> None:
    for statement in schema.FIRST_TABLES:
        database.run(statement)
    write_state(database, "names", names.VERSION)
    write_state(database, schema.AUTOMATIC_MODEL, "")
    _add_second_tables(database)


def _add_second_tables(database: Database) -> None:
    for statement in schema.SECOND_TABLES:
        database.run(statement)
    write_state(database, "format", FORMAT_VERSION)
    schema.announce_change(database)


def _from_first_format(database: Database) -> None:
    """Documents keep their numbers, and with them their features."""
    database.run("ALTER TABLE wom_documents RENAME TO wom_first_documents")
    _add_second_tables(database)
    database.run(
        "INSERT INTO wom_descriptions"
        " SELECT id, id, CASE WHEN name = id THEN '' ELSE slug END, '', '', '', ''"
        " FROM wom_entities"
    )
    _copy_documents(database)
    _copy_removals(database)
    database.run("DROP TABLE wom_first_documents")
    database.run("DROP TABLE wom_removed")


def _copy_documents(database: Database) -> None:
    """Format 1 took a rating's scale from the highest that its entity had."""
    highest = database.mapping(
        "SELECT entity_id, MAX(rating) FROM wom_first_documents WHERE rating > 5 GROUP BY entity_id"
    )
    query, last = f"SELECT * FROM wom_first_documents WHERE number > ? ORDER BY 1 LIMIT {_PAGE}", 0
    while rows := database.run(query, last):
        stored, found = [], []
        for last, _, *fields in rows:
            document = Document.from_row(tuple(fields))
            if document.rating is not None:
                document = replace(document, scale=usual_scale(highest.get(document.entity_id, 0)))
            trace = traces.trace_of(document)
            found.append(trace._replace(uid=traces.first_uid(trace)))
            stored.append((last, found[-1].uid, document))
        writing.insert_numbered(database, stored)
        database.insert("wom_traces", found)


def _copy_removals(database: Database) -> None:
    """A row of kind '' stood for an entity, and one of kind 'name' had that entity's slug."""
    for entity_id, kind, doc_id in database.run("SELECT * FROM wom_removed"):
        if kind == "":
            database.insert("wom_removed_entities", [(entity_id,)])
        elif kind == "name":
            catalogue.describe(database, [Description(entity_id, entity_id, doc_id)])
        else:
            trace = Trace("", entity_id, kind, doc_id, removed=Removed.ALONE)
            database.insert("wom_traces", [trace._replace(uid=traces.first_uid(trace))])
