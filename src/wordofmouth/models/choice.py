"""The bundle that a store is read with, and the reason in words."""

import logging
import os
from pathlib import Path
from typing import Any, NamedTuple

from wordofmouth.ingest.sources import CachedFiles
from wordofmouth.models.bundle import MODEL_VARIABLE, SHIPPED, Bundle
from wordofmouth.store import inventory
from wordofmouth.store.choice import FOREIGN_SHARE, foreign_count
from wordofmouth.store.database import Database
from wordofmouth.store.schema import AUTOMATIC_MODEL, read_state
from wordofmouth.store.store import Store


class Choice(NamedTuple):
    """`by` is who chose: the first of `offers` that has a name."""

    name: str
    by: str

    @classmethod
    def of(cls, database: Database, model: str | Path | None = None) -> "Choice":
        offers = {
            "option": model,
            "store": read_state(database, "model"),
            "variable": os.environ.get(MODEL_VARIABLE),
            "languages": read_state(database, AUTOMATIC_MODEL),
            "default": SHIPPED[0],
        }
        return next(cls(str(name), by) for by, name in offers.items() if name)

    def described(self, database: Database, is_first: bool) -> dict[str, Any]:
        """For a report. `left_out` counts the reviews that the bundle cannot read."""
        reader = Bundle.open(self.name).providing("reader").manifest["reader"]
        languages = inventory.languages(database)
        counted = inventory.review_counts(database, reader.get("multilingual", False))
        foreign, total = foreign_count(languages), sum(languages.values())
        reasons = {"option": "given with --model", "variable": f"set by {MODEL_VARIABLE}"}
        if is_first:
            reasons["languages"] = (
                f"{foreign:,} of {total:,} reviews are not in English, which is "
                f"{'over' if self.name == 'multilingual' else 'not over'} {FOREIGN_SHARE:.0%}"
            )
        return {
            "name": self.name,
            "reason": reasons.get(self.by, "the store's choice"),
            "download_megabytes": reader.get("base_megabytes", 0),
            "left_out": total - sum(counted.values()),
        }


def open_bundle(store: Store, model: str | Path | None = None) -> Bundle:
    """Says so where files that have just been read take the larger download."""
    choice = Choice.of(store.database, model)
    if choice == ("multilingual", "languages") and isinstance(store, CachedFiles) and store.is_new:
        from wordofmouth.ingest.report import model_lines

        line, *_ = model_lines(choice.described(store.database, is_first=True))
        logging.getLogger("wordofmouth").warning("%s", line)
    return Bundle.open(choice.name)
