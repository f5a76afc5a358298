"""The shipped bundles' reader: late interaction between a question's tokens and a sentence's."""

from typing import Any


def train(table: dict[str, Any]) -> None:
    from wordofmouth.training.reader.build import build
    from wordofmouth.training.reader.settings import Recipe
    from wordofmouth.training.recipe import check

    build(check(table, Recipe))
