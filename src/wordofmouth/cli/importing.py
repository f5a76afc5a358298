"""`wom import`, `wom remove`, `wom info` and `wom export`."""

import sys
from contextlib import closing, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wordofmouth.cli.options import PATH, json_option, model_option, ray_option
from wordofmouth.cli.outputs import claim_outputs
from wordofmouth.cli.printing import plain, print_json
from wordofmouth.errors import WomError

if TYPE_CHECKING:
    from wordofmouth.models.encoder import Encoder
    from wordofmouth.store.database import Database
    from wordofmouth.store.store import Store

_unused_model_option = click.option("--model", hidden=True, expose_value=False)


@click.command("import")
@click.argument("files", nargs=-1, type=PATH)
@click.option(
    "--into", "location", required=True, metavar="STORE", help="A file or postgresql:// URL."
)
@click.option("--entities", type=PATH, metavar="FILE", help="A table of ids, names and aliases.")
@click.option("--name", help="What is reviewed, if it is all about one thing.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="ROLE=COLUMN",
    help="Set a column's role, such as text=Comments. ROLE= leaves the role out.",
)
@click.option(
    "--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="How to read 01/02/2024."
)
@click.option("--separator", metavar="CHAR", help="The character between cells, or 'tab'.")
@click.option("--encoding", help="The files' encoding, such as cp1252.")
@click.option(
    "--replace", is_flag=True, help="Overwrite reviews of the same id, however different or newer."
)
@click.option("--dry-run", is_flag=True, help="Report, but write nothing.")
@click.option("--encode", is_flag=True, help="Encode everything now, not when first asked about.")
@ray_option
@model_option
@json_option
def import_files(
    files: tuple[Path, ...],
    location: str,
    entities: Path | None,
    columns: tuple[str, ...],
    separator: str | None,
    replace: bool,
    dry_run: bool,
    encode: bool,
    ray_address: str | None,
    model: Path | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Fill or update a store from review exports, FAQ files or a knowledge.json.

    A first import chooses multilingual if over 5% of the reviews are not in English, and the
    store keeps that until --model changes it. With no FILES, encodes what is already stored, and
    gives it the names in --entities.
    """
    from wordofmouth.ingest.exports.inputs import ReadOptions, read_entities, read_inputs
    from wordofmouth.ingest.importing import import_into
    from wordofmouth.ingest.staging import Staging
    from wordofmouth.progress import progress_bar

    options = ReadOptions(
        _roles(columns), separator=_separator(separator), entities=entities, **reading
    )
    inputs = read_inputs(files, options)
    listed = read_entities(entities, options) if entities else ()
    chosen = _checked_model(model) if model else None
    with (
        progress_bar(2 * sum(one.rows for one in inputs), "Importing") as progress,
        closing(Staging(inputs, listed, progress)) as staging,
    ):
        report = import_into(
            location,
            staging,
            files,
            replace=replace,
            dry_run=dry_run,
            progress=progress,
            describe_model=partial(_described_model, chosen),
        )
    if not dry_run:
        wanted = encode or bool(ray_address) or not files
        report.encoded_again = _encode(location, chosen, wanted, ray_address)
    if as_json:
        print_json(report.to_dict() | {"dry_run": dry_run})
    else:
        for line in report.lines(dry_run):
            click.echo(plain(line))


@click.command()
@click.argument("source")
@click.option("--entity", help="An entity's id or whole name. Alone, removes all of it.")
@click.option(
    "--review", metavar="ID", help="A review's doc_id or uid, as in an answer's evidence."
)
@click.option("--faq", metavar="ID", help="An FAQ's doc_id.")
@click.option("--undo", is_flag=True, help="Let the next import bring it back.")
@click.option("--other-models", is_flag=True, help="Delete the vectors of every other model.")
@model_option
def remove(
    source: str,
    entity: str | None,
    review: str | None,
    faq: str | None,
    undo: bool,
    other_models: bool,
    model: Path | None,
) -> None:
    """Delete a review, an FAQ or an entity, so that no import brings it back."""
    from wordofmouth.models.choice import Choice
    from wordofmouth.store import removal

    if other_models == bool(entity or review or faq) or (review and faq) or "" in (review, faq):
        raise click.UsageError("Give --entity, one of --review and --faq, or --other-models alone.")
    kind, doc_id = ("review", review) if review else ("faq", faq) if faq else ("", "")
    with _open(source) as store:
        if other_models:
            store.encoder = load_encoder(Choice.of(store.database, model).name)
            count = removal.drop_other_models(store.database, store.model)
            message = f"Deleted {count:,} sets of vectors of other models."
        elif undo:
            removal.restore(store.database, entity, kind, doc_id)
            message = "The next import of its file will bring it back."
        else:
            message = f"Removed {_remove(store, entity, kind, doc_id)}. Its export is unchanged."
    click.echo(plain(message))


@click.command()
@click.argument("source")
@click.option("--entities", "list_entities", is_flag=True, help="List the entities instead.")
@_unused_model_option
@json_option
def info(source: str, list_entities: bool, as_json: bool) -> None:
    """Show what a store holds."""
    from wordofmouth.store import catalogue, inventory

    with _open(source) as store:
        if list_entities:
            rows = (
                {"id": e.id, "name": e.name, "kind": e.kind, "reviews": store.review_count(e.id)}
                for _, e in catalogue.all_entities(store.database)
            )
            if as_json:
                print_json(list(rows))
            for row in rows:
                click.echo("\t".join(plain(str(value)) for value in row.values()))
            return
        summary = inventory.summary(store.database)
    if as_json:
        print_json(summary)
        return
    for name, value in summary.items():
        if isinstance(value, dict):
            value = ", ".join(f"{key} ({count:,})" for key, count in list(value.items())[:20])
        if value not in (None, ""):
            click.echo(plain(f"{name.replace('_', ' '):15} {value}"))


@click.command()
@click.argument("source")
@click.option(
    "-o", "--output", type=PATH, help="A .jsonl or .csv file. [default: JSON lines on stdout]"
)
@_unused_model_option
def export(source: str, output: Path | None) -> None:
    """Write out a store's reviews and FAQs. The JSON lines import again without loss."""
    from wordofmouth.files import atomic_text
    from wordofmouth.store.exporting import write_csv, write_json_lines

    suffix = output.suffix.lower() if output else ".jsonl"
    if suffix not in (".jsonl", ".ndjson", ".json", ".csv"):
        raise WomError(f"Cannot tell the format of {output}. End its name in .jsonl or .csv.")
    claim_outputs([output], [source])
    write = write_csv if suffix == ".csv" else write_json_lines
    try:
        with (
            _open(source) as store,
            atomic_text(output) if output else nullcontext(sys.stdout) as file,
        ):
            write(store.database, file)
            file.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        with suppress(OSError):
            sys.stdout.close()  # Or Python tries again on its way out.
        raise WomError(
            f"Cannot write the export: {error.strerror}. Choose another path."
        ) from error


def load_encoder(model: str | Path | None) -> "Encoder":
    from wordofmouth.models.bundle import Bundle
    from wordofmouth.models.encoder import Encoder

    return Encoder(Bundle.open(model))


def _remove(store: "Store", entity: str | None, kind: str, doc_id: str) -> str:
    """Says what went."""
    from wordofmouth.store import removal

    entity_id = None if entity is None else removal.entity_id_of(store.database, entity)
    if entity_id and not kind:
        count = removal.remove_entity(store.database, entity_id) or 0
        return f"{entity_id} ({count:,} reviews and FAQs)"
    if owner := removal.remove_document(store.database, entity_id, kind, doc_id):
        return f"{kind} {doc_id} of {owner}"
    raise WomError(f"There is no {kind} {doc_id}. Find its doc_id with `wom export`.")


def _encode(location: str, chosen: str | None, wanted: bool, ray_address: str | None) -> int:
    """Record the chosen model, and if `wanted` encode the store with it."""
    from wordofmouth.models.choice import Choice
    from wordofmouth.store.database import connect
    from wordofmouth.store.encoding import encode_ahead
    from wordofmouth.store.schema import write_state

    with closing(connect(location)) as database:
        if chosen:
            write_state(database, "model", chosen)
        load = partial(load_encoder, Choice.of(database).name)
        return encode_ahead(database, load, ray_address) if wanted else 0


def _described_model(
    chosen: str | None, database: "Database", is_first: bool
) -> dict[str, Any] | None:
    from wordofmouth.models.choice import Choice

    with suppress(WomError):  # An import needs no bundle, and its folder may be on the server.
        return Choice.of(database, chosen).described(database, is_first)
    return None


def _checked_model(model: str | Path) -> str:
    """A bundle's name, or its folder as it is found from anywhere."""
    from wordofmouth.models.bundle import Bundle

    bundle = Bundle.open(model)
    return str(bundle.folder.absolute() if bundle.folder == Path(model) else model)


def _open(source: str) -> "Store":
    from wordofmouth.ingest.sources import open_source

    return open_source(source)


def _roles(columns: tuple[str, ...]) -> dict[str, str]:
    for setting in columns:
        if "=" not in setting:
            raise WomError(f"--column {setting} names no role. Write it like text={setting}.")
    pairs = (setting.split("=", 1) for setting in columns)
    return {role.strip().lower().replace("-", "_"): column.strip() for role, column in pairs}


def _separator(given: str | None) -> str | None:
    if given in ("tab", "\\t"):
        return "\t"
    if given is not None and (len(given) != 1 or given in '" \r\n\\'):
        raise WomError(f"{given!r} cannot separate cells. Give one character such as ';', or tab.")
    return given


COMMANDS: list[click.Command] = [import_files, remove, info, export]
