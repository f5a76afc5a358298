"""What is removed stays out, wherever it comes back from."""

import json
import random
import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from wordofmouth.errors import WomError
from wordofmouth.ingest.importing import put_review
from wordofmouth.ingest.sources import open_source
from wordofmouth.store.database import StoreError, connect
from wordofmouth.store.store import Store

pytestmark = pytest.mark.usefixtures("own_cache")

RUDE = "The porter Quillon Marsh was rude to my mother."
KIND = "The staff were very kind."
HEADER = "hotel,review_id,author,text\n"
EXPORT = f"{HEADER}Acorn,r-00001,Al,{RUDE}\nAcorn,r-00002,Bo,{KIND}"


@pytest.fixture
def texts(exported):
    return lambda source: [record["text"] for record in exported(source) if "text" in record]


@pytest.fixture
def remove(wom):
    def remove(source, *options):
        result = wom("remove", source, *(options or ("--review", "r-00001")))
        assert result.exit_code == 0, result.output

    return remove


@pytest.mark.parametrize(
    "row",
    [
        f"Acorn,other-id,Al,{RUDE}",
        f"Acorn,,Cy,{RUDE.upper()}",
        f"Acorn Hotel,7,Di,{RUDE}",
        "Acorn,r-00001,Al,He was even ruder the next day.",
    ],
)
def test_it_stays_out_under_any_id_author_or_file(row, location, write, report, remove, texts):
    report(location, write(EXPORT))
    remove(location)
    found = report(location, write(HEADER + row, "elsewhere.csv"))
    assert (found["skipped"], texts(location)) == ({"removed": 1}, [KIND])
    with Store(location) as store, pytest.raises(WomError, match="was removed"):
        assert store.entity_count() == 1
        put_review(store, {"entity_id": "acorn", "review_id": "new", "text": RUDE})


def test_a_common_text_blocks_no_other(tmp_path, write, report, remove, exported):
    rows = ["Acorn,r-00001,", "Acorn,r-00002,", "Acorn,,Cy", "Oak,r-00003,"]
    report(tmp_path / "s.db", write(f"{HEADER}{rows[0]},Great stay!"))
    remove(tmp_path / "s.db")
    found = report(tmp_path / "s.db", write(HEADER + "".join(f"{r},Great stay!\n" for r in rows)))
    assert (found["imported"], found["skipped"]) == (3, {"removed": 1})


@pytest.mark.parametrize("what", [("--review", "r-00001"), ("--entity", "Acorn")])
def test_it_travels_with_an_export_as_a_hash(
    what, new_location, write, report, remove, wom, texts, tmp_path
):
    first, other, blank = new_location(), new_location(), new_location()
    for location in (first, other):
        report(location, write(f"{EXPORT}\nOak,r-00003,Cy,Fine."))
    remove(first, *what)
    wom("export", first, "-o", tmp_path / "all.jsonl")
    assert "quillon" not in (tmp_path / "all.jsonl").read_text().lower()
    for location in (other, blank):
        report(location, tmp_path / "all.jsonl")
        report(location, write(f"{HEADER}Elm,9,Di,{RUDE}", "elsewhere.csv"))
        assert texts(location) == texts(first)
        remove(location, *what, "--undo")
        report(location, write(EXPORT))
        assert sorted(texts(location)) == ["Fine.", RUDE, KIND]


def test_a_row_marked_as_deleted_is_removed(location, write, report, texts):
    report(location, write(EXPORT))
    assert report(location, write(EXPORT.replace(RUDE, "[deleted]")))["deleted"] == 1
    report(location, write(EXPORT))
    assert texts(location) == [KIND]


def test_a_deleted_row_number_removes_no_other_review(tmp_path, write, report, texts):
    report(tmp_path / "s.db", write(f"{HEADER}Acorn,1,,{RUDE}"))
    report(tmp_path / "s.db", write(f"{HEADER}Acorn,1,,[deleted]\nAcorn,2,,{RUDE}"))
    assert texts(tmp_path / "s.db") == [RUDE]


def test_no_removed_or_corrected_text_is_left_in_the_file(tmp_path, write, report):
    chance = random.Random(0)
    rows = (
        f"Acorn,r-{n:05},,Guest MARK{n}X found it {'very ' * int(chance.expovariate(0.02))}good.\n"
        for n in range(500)
    )
    report(tmp_path / "s.db", write(HEADER + "".join(rows)))
    gone = chance.sample(range(500), 350)
    with Store(tmp_path / "s.db") as store:
        for n in gone[:50]:
            put_review(store, {"entity_id": "acorn", "review_id": f"r-{n:05}", "text": KIND})
        for n in gone[50:]:
            assert store.remove_review("acorn", f"r-{n:05}")
    left = re.findall(rb"MARK(\d+)X", (tmp_path / "s.db").read_bytes())
    assert set(map(int, left)) == set(range(500)) - set(gone)


@pytest.mark.parametrize("text", [RUDE, "Rude Quillon."])
def test_it_reaches_every_cache_and_their_readers(
    text, tmp_path, write, report, remove, texts, encoder, own_cache
):
    path = write(f"text\n{text}\n{KIND}", "guests.csv")
    report(tmp_path / "s.db", path, "--name", "Acorn")
    with open_source(path, encoder) as served, Store(tmp_path / "s.db", encoder) as store:
        (own_cache / f"{'0' * 16}.db").write_text(f"A damaged cache: {text}")
        doc_id = store.pool("acorn").snippets[0].doc_id
        store.remove_review("acorn", doc_id)
        assert not any(b"Quillon" in file.read_bytes() for file in own_cache.iterdir())
        path.touch()
        served.refresh()
        assert served.pool("guests").reviews == 1
    remove(tmp_path / "s.db", "--review", doc_id, "--undo")
    assert texts(path) == [text, KIND]


def test_a_removal_from_a_plain_file_holds_wherever_it_is_read(
    tmp_path, write, report, remove, texts, encoder
):
    path, faqs = write(EXPORT), write("hotel,question,answer\nAcorn,Pets?,No.", "faqs.csv")
    remove(path)
    with open_source([path, faqs], encoder) as store:
        assert store.pool("acorn").reviews == 1
    report(tmp_path / "s.db", path)
    assert texts(tmp_path / "s.db") == texts(write(EXPORT, "copy.csv")) == [KIND]
    remove(path, "--review", "r-00001", "--undo")
    assert texts(path) == texts(tmp_path / "copy.csv") == [RUDE, KIND]


def test_an_export_tells_nothing_of_removals_from_other_files(write, remove, wom):
    remove(write(EXPORT))
    other = write("hotel,review\nBirch,The garden was lovely.\n", "other.csv")
    [record] = map(json.loads, wom("export", other).stdout.splitlines())
    assert record["text"] == "The garden was lovely."
    copied = wom("export", write(EXPORT, "copy.csv")).stdout.splitlines()
    assert ["removed" in json.loads(line) for line in copied] == [False, True]


def test_a_reader_follows_a_store_that_is_replaced(tmp_path, write, report, encoder):
    served, new = tmp_path / "s.db", tmp_path / "new.db"
    report(served, write(EXPORT))
    report(new, write(EXPORT.replace(RUDE, "Soft bed.")))
    with Store(served, encoder) as store:
        store.pool("acorn")
        new.replace(served)
        store.refresh()
        assert store.pool("acorn").snippets[0].text == "Soft bed."
        served.unlink()
        with pytest.raises(StoreError):
            store.refresh()
    assert not served.exists()


def test_a_reader_follows_a_file_and_encodes_only_what_is_new(write, encoder):
    with open_source(write(EXPORT), encoder) as store:
        store.pool("acorn")
        write("no reviews")
        with pytest.raises(StoreError):
            store.refresh()
        write(EXPORT.replace(RUDE, "Soft bed."))
        store.refresh()
        assert [snippet.text for snippet in store.pool("acorn").snippets] == ["Soft bed.", KIND]
    assert encoder.seen == [RUDE, KIND, "Soft bed."]


@pytest.mark.parametrize("damage", ["cut short", "overwritten", "texts", "deleted"])
@pytest.mark.parametrize("while_open", [False, True])
def test_a_damaged_cache_is_made_again(damage, while_open, write, encoder, own_cache):
    path = write(EXPORT)
    store = open_source(path, encoder)
    [cache] = own_cache.glob("*.db")
    with closing(connect(cache)) as database:
        [(page,)] = database.run("SELECT rootpage FROM sqlite_master WHERE name = 'wom_texts'")
    content = bytearray(cache.read_bytes())
    content[(page - 1) * 4096 : page * 4096] = b"\xff" * 4096
    cache.write_bytes({"cut short": content[:20_000], "texts": content}.get(damage, b"junk" * 99))
    if damage == "deleted":
        cache.unlink()
    if not while_open:
        store.close()
        store = open_source(path, encoder)
    with store:
        store.refresh()
        assert store.pool("acorn").reviews == 2


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_an_export_to_a_full_disk_says_so(tmp_path, write, report):
    report(tmp_path / "s.db", write(EXPORT))
    command = [sys.executable, "-m", "wordofmouth", "export", tmp_path / "s.db"]
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "No space left" in done.stderr
