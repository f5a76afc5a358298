"""The fluent style's adapter over Flan-T5."""

from typing import Any


def train(table: dict[str, Any]) -> None:
    from wordofmouth.training.fluent.build import Recipe, build
    from wordofmouth.training.recipe import check

    build(check(table, Recipe))
