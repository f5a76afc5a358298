"""`wom predict`."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wordofmouth.cli.options import (
    PATH,
    Opener,
    filter_options,
    source_options,
    style_option,
)
from wordofmouth.errors import WomError
from wordofmouth.files import atomic_text

if TYPE_CHECKING:
    from wordofmouth.evaluation.predict import Gold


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
@style_option
@filter_options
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
    from wordofmouth.evaluation import formats
    from wordofmouth.evaluation.predict import as_label
    from wordofmouth.evaluation.predict import predict as answer_cases

    if bool(gold) != bool(labels):
        raise WomError("--gold and --labels go together. Give both, or neither.")
    dialogues = formats.read_logs(logs)
    known = formats.read_labels(labels) if labels else [None] * len(dialogues)
    formats.require_same_length(logs, dialogues, labels or logs, known)
    with open_assistant() as assistant, ExitStack() as files:
        answers = answer_cases(assistant, list(zip(dialogues, known)), gold, **request)
        if details:
            file = files.enter_context(atomic_text(details))
            file.writelines(json.dumps(answer.to_dict()) + "\n" for answer in answers)
        formats.write_labels(output, map(as_label, answers))


COMMANDS = [predict]
