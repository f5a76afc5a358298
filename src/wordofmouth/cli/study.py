"""`wom ensemble` and `wom report`."""

import json
import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wordofmouth.cli.options import PATH, json_option
from wordofmouth.cli.outputs import claim_outputs
from wordofmouth.cli.printing import plain, print_json
from wordofmouth.errors import WomError, needs_extra
from wordofmouth.files import atomic_text, read_json

if TYPE_CHECKING:
    from wordofmouth.research.evaluation.tables import Table

RULE_FORMAT = 1
_METHODS = ["ranks", "relevant-ranks", "relevance", "vote", "average", "average-thresholds"]

_files = click.argument("files", nargs=-1, required=True, type=PATH)
_output = click.option("-o", "--output", type=PATH, required=True, help="The file to write.")
_html = click.option("--html", type=PATH, help="Also write the tables as a page with plots.")


@click.group()
def ensemble() -> None:
    """Combine saved outputs of experts or whole systems, with no model run."""


@ensemble.command()
@click.argument("labels", type=PATH)
@_files
@_output
@click.option(
    "--stage",
    type=click.Choice(["detect", "track", "select"]),
    default="select",
    show_default=True,
    help="What to combine.",
)
@click.option("--method", type=click.Choice(_METHODS), help="[default: vote to detect, else ranks]")
@click.option(
    "--objective",
    type=click.Choice(["precision", "recall", "f1", "em", "sum"]),
    default="sum",
    show_default=True,
    help="What to tune for.",
)
@click.option("--learn-cut", is_flag=True, help="Search for the cut on ranks, in place of 1/6.")
@click.option(
    "--unseen-share", type=click.FloatRange(0, 1), help="Resample to this share of unseen turns."
)
@click.option("--trained-on", type=PATH, help="The training labels, which say what is unseen.")
def fit(
    labels: Path,
    files: Sequence[Path],
    output: Path,
    stage: Any,
    method: Any,
    objective: Any,
    learn_cut: bool,
    unseen_share: float | None,
    trained_on: Path | None,
) -> None:
    """Fit a rule that combines FILES, on the turns of LABELS."""
    from wordofmouth.ingest.labels import read_labels
    from wordofmouth.research.ensemble import fitting
    from wordofmouth.research.evaluation import combining
    from wordofmouth.research.evaluation.saved import labels_of, read_saved

    if (unseen_share is None) != (trained_on is None):
        raise WomError("--unseen-share and --trained-on go together. Give both or neither.")
    claim_outputs([output], [labels, *files, trained_on])
    labelled, *systems = read_saved([labels, *files])
    gold, turns = labels_of(labelled), None
    if trained_on and unseen_share is not None:
        unseen = combining.unseen_turns(gold, read_labels(trained_on))
        turns = combining.with_unseen_share(gold, unseen, unseen_share)
    trials = combining.trials_of(gold, systems, stage, turns)
    method = method or ("vote" if stage == "detect" else "ranks")
    rule = fitting.fit(trials, method, objective, learn_cut)
    with atomic_text(output) as file:
        saved = {"format_version": RULE_FORMAT, "stage": stage, "rule": asdict(rule)}
        print(json.dumps(saved | {"experts": [path.name for path in files]}, indent=2), file=file)
    click.echo(rule)


@ensemble.command()
@click.argument("rule", type=PATH)
@_files
@_output
def apply(rule: Path, files: Sequence[Path], output: Path) -> None:
    """Combine FILES by RULE. Give them in the order in which it was fitted."""
    from wordofmouth.research.ensemble.rules import Rule
    from wordofmouth.research.evaluation.combining import combine
    from wordofmouth.research.evaluation.saved import read_saved, write_saved

    claim_outputs([output], [rule, *files])
    match saved := read_json(rule):
        case {"stage": "detect" | "track" | "select", "experts": [*_]} if (
            saved.get("format_version") == RULE_FORMAT
        ):
            fitted = Rule.from_json(saved.get("rule"), len(files))
        case _:
            raise WomError(f"{rule} is not a rule of this release. Run `wom ensemble fit`.")
    given, expected = [path.name for path in files], list(map(str, saved["experts"]))
    if given != expected and sorted(given) == sorted(expected):
        raise WomError(f"The files are in another order. Give {', '.join(expected)}.")
    write_saved(output, combine(read_saved(files), saved["stage"], fitted))


@ensemble.command()
@_files
@_output
@click.option(
    "--similarity",
    "similarities",
    multiple=True,
    default=["rouge_l"],
    show_default=True,
    metavar="NAME[=WEIGHT]",
    help="bleu_1 to bleu_4, meteor, rouge_1, rouge_2, rouge_l or wer. Repeat it for several.",
)
@click.option("--selection", type=PATH, help="An output whose targets and knowledge to report.")
def consensus(
    files: Sequence[Path], output: Path, similarities: Sequence[str], selection: Path | None
) -> None:
    """For each turn, keep the response of FILES that is most like their best ones."""
    from wordofmouth.ingest.labels import write_labels
    from wordofmouth.research.ensemble.similarities import weighted
    from wordofmouth.research.evaluation.combining import combine_responses
    from wordofmouth.research.evaluation.saved import read_saved

    claim_outputs([output], [*files, selection])
    mix = weighted(dict(map(_name_and_weight, similarities)))
    systems = read_saved([*files, selection] if selection else files)
    reported = systems.pop() if selection else None
    write_labels(output, combine_responses(systems, mix, reported))


@ensemble.command()
@click.argument("bundle", type=PATH)
@_html
@json_option
def study(bundle: Path, html: Path | None, as_json: bool) -> None:
    """The papers' tables for BUNDLE: each expert, each ensemble and each ablation."""
    from wordofmouth.models.bundle import Bundle
    from wordofmouth.research.evaluation.study import Study

    claim_outputs([html])
    _show(f"Study of {bundle}", Study(Bundle.open(bundle)).tables(), html, as_json)


@click.command()
@click.argument("labels", type=PATH)
@_files
@click.option("--logs", type=PATH, help="The dialogues, to show with errors and on the sheet.")
@click.option("--knowledge", type=PATH, help="The knowledge.json, to show evidence as text.")
@click.option(
    "--errors",
    type=click.IntRange(0),
    default=3,
    show_default=True,
    help="How many of each system's worst turns to show.",
)
@click.option("--no-ablation", is_flag=True, help="Skip the slow comparison of similarities.")
@click.option("--sheet", type=PATH, help="Write a blind rating sheet (CSV), and no report.")
@click.option(
    "--sheet-turns",
    type=click.IntRange(1),
    default=100,
    show_default=True,
    help="How many turns to put on the sheet.",
)
@click.option(
    "--ratings", type=PATH, multiple=True, help="A filled sheet. Repeat it for each rater."
)
@_html
@json_option
def report(labels: Path, files: Sequence[Path], **options: Any) -> None:
    """Compare the system outputs FILES on LABELS."""
    from wordofmouth.ingest.labels import read_logs, require_same_length
    from wordofmouth.research.evaluation import ratings
    from wordofmouth.research.evaluation.report import compare, worst_errors
    from wordofmouth.research.evaluation.saved import labels_of, read_saved
    from wordofmouth.research.evaluation.texts import Texts

    logs, knowledge = options["logs"], options["knowledge"]
    inputs = [labels, *files, logs, knowledge, *options["ratings"]]
    claim_outputs([options["html"], options["sheet"]], inputs)
    labelled, *saved = read_saved([labels, *files])
    if not labelled:
        raise WomError(f"{labels} has no turns. Give labels with at least one.")
    gold, systems = labels_of(labelled), dict(zip(_system_names(files), saved, strict=True))
    outputs = {name: labels_of(rows) for name, rows in systems.items()}
    texts, dialogues = knowledge and Texts(knowledge), logs and read_logs(logs)
    if logs:
        require_same_length(labels, gold, logs, dialogues)
    if sheet := options["sheet"]:
        if not (logs and knowledge):
            raise WomError("Raters need the dialogues and evidence. Add --logs and --knowledge.")
        ratings.write_sheet(sheet, gold, outputs, dialogues, texts, options["sheet_turns"])
        return
    rated = [ratings.aggregate(options["ratings"], gold, outputs)] if options["ratings"] else []
    tables = compare(gold, systems, not options["no_ablation"]) + rated
    tables += worst_errors(gold, outputs, options["errors"], dialogues, texts)
    _show(f"Report on {labels}", tables, options["html"], options["as_json"])


def _system_names(files: Sequence[Path]) -> list[str]:
    """The files' own names, or their paths where those repeat."""
    stems = [path.stem for path in files]
    return stems if len(set(stems)) == len(stems) else list(map(str, files))


def _name_and_weight(option: str) -> tuple[str, float]:
    name, _, weight = option.partition("=")
    with suppress(ValueError):
        if 0 < (number := float(weight or 1)) < math.inf:
            return name, number
    raise WomError(f"{weight!r} is not a weight. Give a positive number, as in {name}=0.5.")


def _show(title: str, tables: "Iterable[Table]", html: Path | None, as_json: bool) -> None:
    from wordofmouth.research.evaluation.page import render_page

    tables = list(tables)
    if html:
        with atomic_text(html) as file:
            file.write(render_page(title, tables))
    if as_json:
        print_json({table.title: asdict(table)["rows"] for table in tables})
        return
    for table in tables:
        _print_table(table)


def _print_table(table: "Table") -> None:
    with needs_extra("research"):
        import rich.box
        import rich.console
        import rich.table
        from rich.text import Text

    from wordofmouth.research.evaluation.tables import cell_text

    columns = (rich.table.Column(Text(plain(name)), overflow="fold") for name in table.columns)
    grid = rich.table.Table(*columns, box=rich.box.SIMPLE_HEAD, pad_edge=False)
    for row in table.rows:
        cells = (cell_text(row.get(column)).splitlines() for column in table.columns)
        grid.add_row(*(Text("\n".join(map(plain, lines))) for lines in cells))
    console = rich.console.Console()
    if not console.is_terminal:
        console.width = max(console.width, 160)
    console.print(Text(plain(table.title), "bold"), Text(table.note, "dim"), grid)


COMMANDS = [ensemble, report]
