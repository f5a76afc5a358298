"""A bundle's heads for understanding a turn, over the frozen states of its reader."""

from typing import Any


def train(table: dict[str, Any]) -> None:
    from wordofmouth.training.recipe import check
    from wordofmouth.training.understanding.build import Recipe, build

    build(check(table, Recipe))
