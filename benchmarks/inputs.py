"""The inputs of speed.py. As a script, it builds them: `inputs.py DATA FOLDER`."""

import csv
import os
import random
import sys
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path

SCALES = (1, 10)
CROWDED, _CROWD = "crowded", 3_000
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
    def crowded(self):
        """One entity with the Booking.com export's reviews, repeated to 3,000 times `scale`."""
        return self.folder / f"crowded-{self.scale}.db"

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

    def hotel_questions(self, count):
        """Of every kind, from broad to unanswerable."""
        path = Path(__file__).parents[1] / "training-data" / "pools" / "hotels.txt"
        lines = [line.split("|") for line in path.read_text("utf-8").splitlines() if "|" in line]
        return [fields[1].strip() for fields in random.Random(0).sample(lines, count)]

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


def build_crowded(data, folder, bundle):
    from wordofmouth import Assistant
    from wordofmouth.store import inventory, writing
    from wordofmouth.store.features import encode_documents
    from wordofmouth.store.pool import Entity
    from wordofmouth.store.store import Store

    with Assistant.open(data / "exports" / "booking.csv", model=bundle) as assistant:
        documents = [one for page in inventory.documents(assistant.store.database) for one in page]
        features = encode_documents(assistant.encoder, documents)
    for scale in SCALES:
        size = _CROWD * scale
        copies = [
            replace(one, entity_id=CROWDED, doc_id=str(number))
            for number, one in zip(range(size), cycle(documents))
        ]
        with Store(Inputs(data, folder, scale).crowded, assistant.encoder, create=True) as store:
            writing.put(store.database, [Entity(CROWDED, "Crowded House", "hotel")], copies)
            writing.put_features(
                store.database, copies, [*islice(cycle(features), size)], store.model
            )


if __name__ == "__main__":
    places = list(map(Path, sys.argv[1:]))
    for bundle in ("english", "fast"):
        build_stores(*places, bundle)
    build_crowded(*places, "english")
    for scale in SCALES:
        Inputs(*places, scale).build()
