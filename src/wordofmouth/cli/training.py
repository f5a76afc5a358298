"""`wom train`."""

from pathlib import Path

import click


@click.command()
@click.argument("recipe", type=click.Path(path_type=Path))
@click.option("--data", metavar="DIR", help="The data folder, in place of the recipe's `data`.")
@click.option("-o", "--output", metavar="DIR", help="The bundle, in place of its `output`.")
def train(recipe: Path, **overrides: str | None) -> None:
    """Train the model bundle that RECIPE, a TOML file, describes."""
    from wordofmouth.training.recipe import train_recipe

    train_recipe(recipe, {key: value for key, value in overrides.items() if value is not None})


COMMANDS = [train]
