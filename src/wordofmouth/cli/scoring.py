"""`wom score`."""

from pathlib import Path

import click

from wordofmouth.cli.printing import print_json


@click.command()
@click.argument("labels", type=click.Path(path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the official score file's JSON.")
def score(labels: Path, out: Path, as_json: bool) -> None:
    """Score the system output OUT against LABELS, as DSTC11 Track 5 does."""
    from wordofmouth.ingest.labels import read_labels, require_same_length
    from wordofmouth.research.evaluation import scores

    gold, outputs = read_labels(labels), read_labels(out)
    require_same_length(labels, gold, out, outputs)
    card = scores.score(gold, outputs)
    for omission in card.omissions:
        click.echo(omission, err=True)
    if as_json:
        print_json(card.scores())
        return
    for task, row in card.scores().items():
        click.echo(f"{task:<12}" + "  ".join(f"{name} {value:.4f}" for name, value in row.items()))


COMMANDS = [score]
