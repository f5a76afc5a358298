"""Importing again, removing, exporting, and the cache of a plain file."""

import csv
import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from wordofmouth.errors import WomError
from wordofmouth.ingest.importing import put_review
from wordofmouth.ingest.sources import open_source

pytestmark = pytest.mark.usefixtures("own_cache")

HARBOUR = "harbour-light-hotel"
A, B, C = "The room was very quiet.", "Our bed was much too hard.", "We loved the big garden."
SPANISH = "La habitación era muy tranquila."


def texts(store, entity_id="acorn"):
    return [snippet.text for snippet in store.pool(entity_id).snippets]


def test_only_what_is_new_or_changed_is_encoded(location, write, report, encoder, exported):
    path = write(f"hotel,id,text\nAcorn,1,{A}\nAcorn,2,{B}")
    assert report(location, path, "--encode")["imported"] == 2
    encoder.seen.clear()
    assert report(location, path)["skipped"] == {"already_stored": 2}
    edited = f"{B} We asked for another."
    later = write(f"hotel,id,text\nAcorn,1,{A}\nAcorn,2,{edited}\nAcorn,3,{C}")
    found = report(location, later, "--encode")
    assert (found["imported"], found["updated"], encoder.seen) == (
        2,
        1,
        [B, "We asked for another.", C],
    )
    assert [review["text"] for review in exported(location)] == [A, edited, C]


def test_the_report_says_why_rows_were_skipped(tmp_path, write, report, wom):
    path = write(
        "hotel,user,date,text\nAcorn,Al,soon,Great stay!\nAcorn,Bo,2024-01-01,Great stay!\n"
        f"ACORN,Bo,2024-01-01,Great stay!\nAcorn,Cy,,\nAcorn,Di,,N/A\nAcorn,Ed,,{SPANISH}\n"
        f",Flo,,{A}"
    )
    found = report(tmp_path / "s.db", path, "--dry-run")
    assert (found["imported"], found["entities"], found["unread"]) == (3, 1, {"date": 1})
    reasons = ("duplicate", "no_text", "filler", "no_entity")
    assert found["skipped"] == dict.fromkeys(reasons, 1)
    assert not (tmp_path / "s.db").exists()
    output = wom("import", path, "--into", tmp_path / "s.db").output
    assert f"skipped 1 naming no entity (first: {path}, line 8)" in output


def test_a_dry_run_compares_with_the_store(store, location, write, report, example, exported):
    before = exported(location)
    found = report(location, example / "reviews.csv", write(f"hotel,text\nOak,{A}"), "--dry-run")
    assert (found["imported"], found["skipped"]) == (1, {"already_stored": 72})
    assert exported(location) == before


def test_a_new_answer_replaces_an_faqs_old_one(tmp_path, write, report, exported):
    for answer in ("Yes.", "No."):
        report(tmp_path / "s.db", write(f"hotel,question,answer\nAcorn,Is there parking?,{answer}"))
    assert [faq["text"] for faq in exported(tmp_path / "s.db")] == ["Is there parking? No."]


def test_names_can_be_added_later(tmp_path, write, report, exported):
    reviews = write(f"asin,reviewText\nB01,{A}")
    assert report(tmp_path / "s.db", reviews)["unnamed_entities"] == 1
    report(tmp_path / "s.db", "--entities", write("asin,title\nB01,Kettle", "names.csv"))
    report(tmp_path / "s.db", reviews)
    assert exported(tmp_path / "s.db")[0]["entity_name"] == "Kettle"


def test_a_removed_review_stays_out_until_undone(store, location, wom, report, example):
    doc_id = store.pool(HARBOUR).snippets[0].doc_id
    assert wom("remove", location, "--review", doc_id).exit_code == 0
    assert report(location, example / "reviews.csv")["skipped"]["removed"] == 1
    assert store.review(HARBOUR, doc_id) is None
    summary = json.loads(wom("info", location, "--json").stdout)
    assert (summary["reviews"], summary["removed"], summary["models"]) == (
        71,
        1,
        {store.model: 101},
    )
    assert "There is no review" in wom("remove", location, "--review", doc_id).output
    assert wom("remove", location, "--review", doc_id, "--undo").exit_code == 0
    assert report(location, example / "reviews.csv")["imported"] == 1


def test_a_removed_entity_stays_out_by_id_and_by_name(location, write, wom, report):
    reviews = write(f"hotel_id,hotel,text\nh1,Acorn,{A}\nh2,Oak,{B}")
    faqs = write("hotel,question,answer\nAcorn,Is there parking?,Yes.", "faqs.csv")
    report(location, reviews, faqs)
    assert "2 reviews and FAQs" in wom("remove", location, "--entity", "acorn").output
    assert [report(location, path)["skipped"]["removed"] for path in (reviews, faqs)] == [1, 1]
    assert wom("info", location, "--entities").stdout == "h2\tOak\t\t1\n"
    assert wom("remove", location, "--entity", "Acorn", "--undo").exit_code == 0
    assert report(location, reviews, faqs)["imported"] == 2


def test_removal_leaves_no_bytes_in_the_store_or_a_cache(tmp_path, write, wom, report, own_cache):
    path = write(f"hotel,review_id,text\nAcorn,r1,{A}\nAcorn,r2,{B}")
    report(tmp_path / "s.db", path)
    wom("info", path)
    wom("remove", tmp_path / "s.db", "--entity", "Acorn", "--review", "r1")
    [cache] = own_cache.glob("*.db")
    for file in (tmp_path / "s.db", cache):
        assert A.encode() not in file.read_bytes()
        assert B.encode() in file.read_bytes()


def test_other_models_vectors_are_added_and_deleted_only_when_asked(store, location, wom, report):
    def models():
        return json.loads(wom("info", location, "--json").stdout)["models"]

    old = store.model
    store.encoder.fingerprint = "newer"
    assert report(location)["encoded_again"] == 102
    assert list(models().values()) == [102, 102]
    wom("remove", location, "--other-models")
    assert list(models().values()) == [102]
    assert old not in models()


def test_an_export_imports_again_without_loss(
    store, location, wom, tmp_path, read, exported, report
):
    put_review(store, {"entity_id": "oak", "title": "Hm", "liked": A, "disliked": B, "rating": 0})
    store.remove_entity(HARBOUR)
    for name in ("all.jsonl", "all.csv"):
        assert wom("export", location, "-o", tmp_path / name).exit_code == 0
    original = exported(location)
    assert read(tmp_path / "all.jsonl") == original
    assert read(tmp_path / "all.csv") == [record for record in original if "removed" not in record]
    assert report(tmp_path / "copy.db", tmp_path / "all.jsonl")["imported"] > 0
    assert wom("export", tmp_path / "copy.db").stdout == (tmp_path / "all.jsonl").read_text()


def test_a_csv_export_runs_no_formula(write, wom, encoder, tmp_path):
    wom("export", write("hotel,text\n=Acorn,=1+1 is the room number"), "-o", tmp_path / "out.csv")
    [row] = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (row["entity_name"], row["text"]) == ("'=Acorn", "'=1+1 is the room number")


def test_other_files_are_never_taken_for_a_store(write, refusal, tmp_path):
    path = write(f"hotel,text\nAcorn,{A}")
    assert "not a database" in refusal(path, into=path)
    assert path.read_text() == f"hotel,text\nAcorn,{A}"
    with closing(sqlite3.connect(tmp_path / "app.db")) as other:
        other.execute("CREATE TABLE users (name)")
    assert "not a wordofmouth store" in refusal(path, into=tmp_path / "app.db")


def test_a_file_is_imported_once_and_followed_as_it_changes(write, encoder):
    path = write(f"hotel,text\nAcorn,{A}\nAcorn,{B}\nOak,Fine staff.")
    for _ in range(2):
        open_source(path, encoder).close()
    write(f"hotel,text\nAcorn,{A}\nAcorn,{C}")
    with open_source(str(path), encoder) as store:
        assert (texts(store), store.entity_count(), store.entity("oak")) == ([A, C], 1, None)
        with pytest.raises(WomError, match="would be lost"):
            put_review(store, {"entity_id": "acorn", "text": B})
    assert encoder.seen == [A, C]


def test_several_openers_at_once_import_a_file_once(example, encoder):
    def count(_):
        with open_source([example / "reviews.csv", example / "faqs.csv"], encoder) as store:
            return store.entity_count(), store.pool(HARBOUR).reviews

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(count, range(4))) == {(6, 12)}


def test_opinions_left_out_are_mentioned_at_every_opening(write, encoder, caplog):
    path = write(f"hotel,text\nAcorn,{A}\n,{B}")
    for _ in range(2):
        open_source(path, encoder).close()
    assert caplog.messages == ["Left out of 2 rows: 1 naming no entity."] * 2
    write("hotel,text\nAcorn,Five Stars\nOak,No comment")
    for _ in range(2):
        with pytest.raises(WomError, match=r"nothing usable.*2 filler"):
            open_source(path, encoder)


def test_a_missing_source_is_named_and_not_created(tmp_path, encoder):
    for source, cause in [(tmp_path / "gone.db", "No such file"), (tmp_path, "folder"), ([], "No")]:
        with pytest.raises(WomError, match=cause):
            open_source(source, encoder)
    assert not (tmp_path / "gone.db").exists()


@pytest.mark.parametrize(
    ("name", "rows", "entities", "imported"),
    [
        ("booking.csv", 1000, 3, range(990, 1001)),
        ("amazon.json.gz", 2277, 48, range(195, 207)),
        ("trustpilot.csv", 2538, 23, range(2400, 2414)),
        ("tripadvisor.csv", 150, 1, [150]),
        ("google-maps.csv", 60, 3, [32]),
        ("tripadvisor-spanish.csv", 3746, 30, [3_517]),
    ],
)
def test_real_exports(name, rows, entities, imported, shared_data, report, tmp_path):
    found = report(tmp_path / "s.db", shared_data / "exports" / name)
    assert (found["rows"], found["entities"]) == (rows, entities)
    assert found["imported"] in imported
