"""The fluent style's adapter over Flan-T5."""

from typing import Any


def train(table: dict[str, Any]) -> None:
    from wordofmouth.training.fluent.build import Recipe, build
    from wordofmouth.training.recipe import check

    del table["data"]  # Every recipe is given a folder of public data, and this one needs none.
    build(check(table, Recipe))
