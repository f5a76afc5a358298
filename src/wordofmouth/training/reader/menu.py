"""The dishes and drinks that the DSTC11 knowledge lists beside its reviews."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any


class Menu:
    """Breakfast is a topic, not a dish."""

    def __init__(self, entities: Iterable[dict[str, Any]]) -> None:
        reviews = [review for entity in entities for review in entity["reviews"].values()]
        items = {
            re.escape(item.removesuffix("s"))
            for review in reviews
            for item in ordered(review, "dishes") | ordered(review, "drinks")
        }
        longest_first = sorted(items, key=lambda item: (-len(item), item))
        self.pattern = re.compile(rf"\b(?:{'|'.join(longest_first) or '$^'})s?\b", re.IGNORECASE)
        self.names_item = cache(self.pattern.search)


def ordered(review: dict[str, Any], course: str) -> set[str]:
    return {item.lower() for item in review.get(course, []) if "breakfast" not in item.lower()}


def had(review: dict[str, Any], item: str) -> bool:
    text = " ".join(
        [*review["sentences"].values(), *review.get("dishes", []), *review.get("drinks", [])]
    )
    return item.lower().removesuffix("s") in text.lower()
