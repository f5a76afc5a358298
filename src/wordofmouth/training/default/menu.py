"""The dishes and drinks that the DSTC11 knowledge lists beside its reviews."""

import random
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from wordofmouth.files import read_json
from wordofmouth.store.pool import Snippet
from wordofmouth.training.default.corpus import phrase_pattern

_COMMON_DRINKS = ["beer", "beer", "wine"]
_NAMES_A_QUESTION = 8


class Menu:
    """Breakfast is a topic, not a dish."""

    def __init__(self, knowledge: Path) -> None:
        reviews = {
            (f"{domain}/{number}", doc_id): review
            for domain, entities in read_json(knowledge).items()
            for number, entity in entities.items()
            for doc_id, review in entity["reviews"].items()
        }
        self._ordered = {
            key: {
                dish.lower() for dish in review.get("dishes", []) if "breakfast" not in dish.lower()
            }
            for key, review in reviews.items()
        }
        self.dishes = sorted(set().union(*self._ordered.values()))
        self._drinks = sorted({d for review in reviews.values() for d in review.get("drinks", [])})
        self.pattern = phrase_pattern(self.dishes)
        self.names_dish = cache(self.pattern.search)

    def share_a_dish(self, entity: str, snippets: Iterable[Snippet]) -> bool:
        orders = [
            self._ordered[entity, s.doc_id] if s.kind == "review" else set() for s in snippets
        ]
        return bool(set.intersection(*orders))

    def filled(self, questions: Iterable[str]) -> Iterator[str]:
        """Each question, or several of it with names in place of `<dish>` or `<drink>`."""
        for question in questions:
            rng = random.Random(question)
            yield from dict.fromkeys(
                question.replace("<dish>", rng.choice(self.dishes)).replace(
                    "<drink>",
                    rng.choice(rng.choice([_COMMON_DRINKS, self._drinks or _COMMON_DRINKS])),
                )
                for _ in range(_NAMES_A_QUESTION)
            )
