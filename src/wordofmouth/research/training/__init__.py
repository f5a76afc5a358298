"""The systems of Ke et al. and Zhu et al.: experts, and the rules that combine them."""

from typing import Any

from wordofmouth.research.training.settings import Recipe
from wordofmouth.training.recipe import check


def train(table: dict[str, Any]) -> None:
    recipe = check(table, Recipe)
    from wordofmouth.research.training.build import build  # Slow to import: check the recipe first.

    build(recipe)
