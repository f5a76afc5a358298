"""`wom train`."""

from pathlib import Path

import click


@click.command()
@click.argument("recipe", type=click.Path(path_type=Path))
@click.option("--data", metavar="DIR", help="The data folder, in place of WOM_DATA or data/.")
@click.option("-o", "--output", metavar="DIR", help="The bundle, in place of its `output`.")
@click.option(
    "--set",
    "changes",
    multiple=True,
    metavar="KEY=VALUE",
    help="Change a key of the recipe, as in reader.steps=5 or 'experts.*.max_steps=5'.",
)
def train(recipe: Path, changes: tuple[str, ...], **overrides: str | None) -> None:
    """Train the model bundle that RECIPE, a TOML file, describes."""
    from wordofmouth.training.recipe import train_recipe

    given = {key: value for key, value in overrides.items() if value is not None}
    train_recipe(recipe, given, changes)


COMMANDS = [train]
