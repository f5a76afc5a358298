"""Stores, exports and caches that release 0.1.0 made."""

import json
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from wordofmouth.ingest.sources import open_source
from wordofmouth.store import caches
from wordofmouth.store.database import connect
from wordofmouth.store.features import encode_documents, model_key
from wordofmouth.store.schema import read_state, write_state
from wordofmouth.store.store import Store

pytestmark = pytest.mark.usefixtures("own_cache")

FOLDER = Path(__file__).with_name("format1")
FILES = [FOLDER / name for name in ("hotels.csv", "branches.csv", "faqs.csv")]
RECORDS = [json.loads(line) for line in (FOLDER / "export.jsonl").read_text().splitlines()]
FIELDS = ("entity_id", "entity_name", "kind", "doc_id", "text", "parts", "date", "rating")


def make_old(location):
    with closing(connect(location)) as database:
        for statement in (FOLDER / "store.sql").read_text().splitlines()[1:]:
            database.run(statement.replace("?", "' || ? || '"), *"?" * statement.count("?"))
    return location


def documents(records, fields=FIELDS):
    return [[record[field] for field in fields] for record in records if "text" in record]


def removals(records):
    return sorted(r["removed"] for r in records if "removed" in r and r["removed"][1] != "name")


@pytest.fixture(params=["store", "export"])
def upgraded(request, location, report):
    if request.param == "store":
        return make_old(location)
    report(location, FOLDER / "export.jsonl")
    return location


def test_it_opens_whole_with_its_ids_and_removals(upgraded, exported):
    records = exported(upgraded)
    assert (documents(records), removals(records)) == (documents(RECORDS), removals(RECORDS))
    assert [record["scale"] for record in records if record.get("rating")] == [10, 10]


def test_importing_its_sources_again_adds_nothing(upgraded, report, exported):
    fields = ("doc_id", "text")
    for _ in range(2):
        found = report(upgraded, *FILES)
        assert (found["imported"] - found["updated"], found["skipped"]["removed"]) == (0, 3)
        assert documents(exported(upgraded), fields) == documents(RECORDS, fields)
    assert found["imported"] == 0
    places = {record["entity_id"] for record in exported(upgraded) if "removed" not in record}
    assert places == {"alder-inn", "red-lion-york", "red-lion-bath"}


def test_an_old_removal_learns_its_text_and_can_be_undone(upgraded, report, write, wom):
    report(upgraded, FILES[0])
    renumbered = write(FILES[0].read_text().replace("\n3,", "\n7,"), "hotels.csv")
    assert report(upgraded, renumbered)["imported"] == 0
    for what in (["--review", "3"], ["--entity", "Birch Lodge"]):
        assert wom("remove", upgraded, *what, "--undo").exit_code == 0
    assert report(upgraded, renumbered)["imported"] == 2


def test_vectors_are_kept(location, encoder):
    with closing(connect(make_old(location))) as database, Store(location, encoder) as store:
        [own] = encode_documents(encoder, [store.review("alder-inn", "2")])
        database.insert("wom_features", [(2, model_key(encoder), *own)])
        encoder.seen.clear()
        assert store.pool("alder-inn").reviews == 2
    assert encoder.seen == ["The room was very quiet.", "Is there parking? Yes."]


def test_a_kill_at_any_statement_leaves_the_old_store_whole(location, killed, exported):
    make_old(location)
    for statements in count(0, 3):
        killed(statements, "info", location)
        with closing(connect(location)) as database:
            if read_state(database, "format") == "2":
                break
            assert len(database.run("SELECT text FROM wom_documents")) == len(documents(RECORDS))
    assert statements > 20
    assert documents(exported(location)) == documents(RECORDS)


def test_a_dry_run_does_not_upgrade(tmp_path, report):
    before = make_old(tmp_path / "s.db").read_bytes()
    assert report(tmp_path / "s.db", FILES[0], "--dry-run")["skipped"]["removed"] == 2
    assert (tmp_path / "s.db").read_bytes() == before


def test_an_old_cache_keeps_its_removals(own_cache):
    own_cache.mkdir(parents=True)
    with closing(connect(make_old(caches.cache_path(FILES)))) as cache:
        write_state(cache, "files", "an earlier stamp")
    with open_source(FILES) as store:
        assert store.review("alder-inn", "3") is store.entity("birch-lodge") is None
        assert store.review_count("alder-inn") == 2
        assert store.review_count("red-lion-bath") == 1


def test_columns_that_are_read_differently_now_add_nothing(upgraded, report, write):
    header, *rows = FILES[1].read_text().splitlines()
    fuller = [f"{header},date,rating", *(f"{row},2025-03-14,3" for row in rows)]
    found = report(upgraded, write("\n".join(fuller), "branches.csv"))
    assert (found["imported"], found["updated"], found["skipped"]) == (3, 3, {"removed": 1})


def test_a_review_with_another_text_and_entity_now_is_not_doubled(
    location, report, write, exported
):
    text = "Call me on 07700 900123 about it."
    ids = {"entity_id": "al-jones", "entity_name": "Al Jones", "doc_id": "44aaaeae1aa767e6"}
    rest = {"text": text, "parts": [[0, len(text), None, None]], "date": None, "rating": 1.0}
    report(location, write(RECORDS[0] | ids | rest, "old.jsonl"))
    report(location, write(f"name,rating,review\nAl Jones,1,{text}", "Acorn.csv"))
    found = documents(exported(location), ("entity_id", "doc_id", "text"))
    assert found == [["acorn", ids["doc_id"], "Call me on [phone] about it."]]
