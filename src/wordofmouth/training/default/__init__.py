"""The shipped default: one encoder with heads for detection, selection and polarity."""

from typing import Any


def train(table: dict[str, Any]) -> None:
    from wordofmouth.training.default.build import Recipe, build
    from wordofmouth.training.recipe import check

    build(check(table, Recipe))
