"""`wom predict`."""

import json
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wordofmouth.cli.options import (
    PATH,
    Opener,
    filter_options,
    ray_option,
    reader_option,
    source_options,
    style_option,
)
from wordofmouth.cli.outputs import claim_outputs
from wordofmouth.cli.printing import plain
from wordofmouth.errors import WomError
from wordofmouth.files import atomic_text

if TYPE_CHECKING:
    from wordofmouth.research.evaluation.predict import Gold


@click.command()
@source_options
@click.argument("logs", type=PATH)
@click.option("-o", "--output", type=PATH, required=True, help="The file to write.")
@click.option("--details", type=PATH, help="Also write the whole answers here, as JSON lines.")
@click.option("--labels", type=PATH, help="The labels that --gold reads.")
@click.option(
    "--gold",
    type=click.Choice(["detection", "entities", "knowledge"]),
    help="Take the stages up to this one from --labels.",
)
@reader_option
@style_option
@filter_options
@ray_option
def predict(
    open_assistant: Opener,
    logs: Path,
    output: Path,
    details: Path | None,
    labels: Path | None,
    gold: "Gold | None",
    **request: Any,
) -> None:
    """Answer every dialogue in LOGS from SOURCE, in the DSTC11 Track 5 output format."""
    from wordofmouth.ingest import labels as track_files
    from wordofmouth.progress import progress_bar
    from wordofmouth.research.evaluation.predict import as_label
    from wordofmouth.research.evaluation.predict import predict as answer_cases

    if bool(gold) != bool(labels):
        raise WomError("--gold and --labels go together. Give both, or neither.")
    lessons = [f / name for f in open_assistant.labelled for name in ("logs.json", "labels.json")]
    claim_outputs([output, details], [*open_assistant.sources, *lessons, logs, labels])
    dialogues = track_files.read_logs(logs)
    known = track_files.read_labels(labels) if labels else [None] * len(dialogues)
    track_files.require_same_length(logs, dialogues, labels or logs, known)
    answers = answer_cases(open_assistant, zip(dialogues, known, strict=True), gold, **request)
    failures: list[str] = []
    with (
        atomic_text(details) if details else nullcontext() as file,
        progress_bar(len(dialogues), "Answering") as advance,
    ):

        def labelled() -> Iterator[track_files.Label]:
            for answer in answers:
                if file:
                    file.write(json.dumps(answer.to_dict()) + "\n")
                if answer.reader_fallback:
                    failures.append(answer.reader_fallback)
                advance(1)
                yield as_label(answer)

        track_files.write_labels(output, labelled())
    if failures:
        count, first = len(failures), plain(failures[0])
        click.echo(f"Answers with no second reading: {count:,}. The first: {first}", err=True)


COMMANDS = [predict]
