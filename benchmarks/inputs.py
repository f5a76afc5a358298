"""The inputs of speed.py. As a script, it builds them: `inputs.py DATA FOLDER`."""

import csv
import os
import random
import sys
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

SCALES = (1, 10)
_IMPORTED_ROWS = 100


@dataclass(frozen=True)
class Inputs:
    """Its imports are late, so that a process that only starts others stays small."""

    data: Path
    folder: Path
    scale: int

    @property
    def store(self):
        """The DSTC11 knowledge, with each review and FAQ `scale` times."""
        return self.folder / f"store-{self.scale}.db"

    @property
    def export(self):
        return self.folder / f"booking-{self.scale}.csv"

    @property
    def imported(self):
        return self.export.with_suffix(f".{os.environ['WOM_MODEL']}.db")

    def turns(self, count, skip=0):
        """Knowledge-seeking dialogues of the test split with their labels, always in one order."""
        from wordofmouth.ingest.labels import read_split
        from wordofmouth.training.data import track_folder

        cases = zip(*read_split(track_folder(self.data) / "test"), strict=True)
        seeking = [case for case in cases if case[1].target]
        random.Random(0).shuffle(seeking)
        return seeking[skip : skip + count]

    def build(self):
        with (self.data / "exports" / "booking.csv").open(encoding="utf-8", newline="") as source:
            rows = list(islice(csv.reader(source), 1 + _IMPORTED_ROWS * self.scale))
        with self.export.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)


def build_stores(data, folder, bundle):
    from wordofmouth import Assistant
    from wordofmouth.store import inventory, writing
    from wordofmouth.store.features import encode_documents
    from wordofmouth.store.store import Store
    from wordofmouth.training.data import track_folder

    with Assistant.open(track_folder(data) / "knowledge.json", model=bundle) as assistant:
        source = assistant.store
        entities = source.entities(source.entity_count())
        documents = [one for page in inventory.documents(source.database) for one in page]
        features = encode_documents(assistant.encoder, documents)
    for scale in SCALES:
        path = Inputs(data, folder, scale).store
        is_new = not path.exists()
        with Store(path, assistant.encoder, create=True) as store:
            for copy in range(scale):
                copies = [replace(one, doc_id=one.doc_id + "+" * copy) for one in documents]
                if is_new:
                    writing.put(store.database, entities, copies)
                writing.put_features(store.database, copies, features, store.model)


if __name__ == "__main__":
    places = list(map(Path, sys.argv[1:]))
    for bundle in ("english", "fast"):
        build_stores(*places, bundle)
    for scale in SCALES:
        Inputs(*places, scale).build()
