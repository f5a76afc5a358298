"""Which rows are the same review, and which names the same entity."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from wordofmouth import Assistant
from wordofmouth.ingest import importing
from wordofmouth.ingest.exports.inputs import ReadOptions, read_inputs
from wordofmouth.ingest.importing import import_into, put_review
from wordofmouth.ingest.staging import Staging
from wordofmouth.store.filters import Filters
from wordofmouth.store.store import Store

pytestmark = pytest.mark.usefixtures("own_cache")

A, B, C = "The room was very quiet.", "Our bed was much too hard.", "We loved the big garden."
GREAT = "Great stay!"
LONG = "The boiler outside our window rattled all night and nobody came to look at it."


@pytest.fixture
def after(tmp_path, write, report, exported):
    """Import tables in turn, each a file's name and its lines, and give one field of the result."""

    def after(*tables, field="text"):
        for name, *lines in tables:
            report(tmp_path / "s.db", write("\n".join(lines), f"{name}.csv"))
        return [record[field] for record in exported(tmp_path / "s.db") if "text" in record]

    return after


def acorn(name, header, *rows):
    return name, f"hotel,{header},text", *(f"Acorn,{row}" for row in rows)


@pytest.mark.parametrize("second", ["guests", "visitors"])
@pytest.mark.parametrize(
    ("header", "before", "later", "expected"),
    [
        ("id", [f"1,{A}"], [f"1,{B}"], [A, B]),
        ("id", [f"1,{A}", f"2,{B}"], [f"1,{A}", f"2,{C}"], [A, B, C]),
        ("id", [f"1,{A}", f"2,{GREAT}"], [f"1,{B}", f"2,{A}", f"3,{GREAT}"], [A, GREAT, B]),
        ("id", [f"1,{B}", f"2,{A}"], [f"1,{A}"], [B, A]),
        ("id", [f"row-0001,{A}"], [f"row-0001,{B}", f"row-0002,{A}"], [A, B]),
        ("id", [f"row-0001,{A}"], [f"row-0001,{B}", f"row-0002,{C}"], [A, B, C]),
        (
            "author,date",
            [f"Al,2025-01-13,{A} {B}"],
            [f"Al,2025-01-13,{A} {B} {C}"],
            [f"{A} {B} {C}"],
        ),
        ("author,date", [f"Al,2025-01-13,{A}"], [f"Al,2025-01-13,{B}"], [A, B]),
        ("id", [f"1,{GREAT}"], [f"2,{GREAT}"], [GREAT, GREAT]),
        ("id", [f"R2X9K3LQ7M1,{A}"], [f"R2X9K3LQ7M1,{B}"], [B]),
        ("id", ["1,The room was very quite."], [f"1,{A}"], [A]),
        ("id", [f"r-00001,{A}", f"r-00002,{B}"], [f"r-00001,{A}", f"r-00002,{C}"], [A, C]),
        ("id,author", [f"1,Al,{A}"], [f"1,Al,{B}"], [B]),
        ("id,author", [f"1,Anonymous,{A}"], [f"1,Anonymous,{B}"], [A, B]),
        ("id,author", [f"1000001,Al,{A}"], [f"1000001,Bo,{B}"], [A, B]),
        ("id,author", [f"g-00001,Al,{GREAT}"], [f"t-00002,Al,{GREAT}"], [GREAT]),
        ("author", [f"Al,{GREAT}"], [f"Bo,{GREAT}", f"Al,{GREAT}"], [GREAT, GREAT]),
        ("author", [f"Al,{LONG}"], [f"Deleted user,{LONG}"], [LONG]),
        ("id,date", [f"1,2025-01-13,{GREAT}"], [f"1,2025-02-13,{GREAT}"], [GREAT, GREAT]),
        ("id,date", [f"1,2025-01-13,{A}"], [f"9,2025-01-13,{A}"], [A]),
        ("id,date", [f"48213,2025-01-13,{A}"], [f"48213,2025-01-13,{B}"], [B]),
    ],
)
def test_two_exports(header, before, later, expected, second, after, read, tmp_path):
    tables = acorn("guests", header, *before), acorn(second, header, *later)
    assert after(*tables) == after(*tables) == expected
    if second != "guests":
        together = read(tmp_path / "guests.csv", tmp_path / "visitors.csv")
        assert [record["text"] for record in together] == expected


def test_reviews_that_share_an_id_are_counted_and_found_apart(after, tmp_path, wom):
    noisy = "The room was very noisy at night."
    tables = acorn("guests", "id", f"1,{A}"), acorn("visitors", "id", f"1,{noisy}")
    assert after(*tables, field="doc_id") == ["1", "1"]
    assert "Give the uid of one" in wom("remove", tmp_path / "s.db", "--review", "1").output
    with Assistant.open(tmp_path / "s.db") as assistant:
        answer = assistant.answer("Is the room quiet?")
        assert (answer.entities[0].mentions, answer.entities[0].mixed) == (2, 0)
        [uid] = [item.uid for item in answer.evidence if item.text == noisy]
        assert assistant.store.review("acorn", uid).text == noisy
    assert wom("remove", tmp_path / "s.db", "--review", uid).exit_code == 0
    assert after(*tables) == [A]


def test_replace_trusts_any_id(after, tmp_path, write, report):
    after(acorn("guests", "id", f"1,{A}"))
    for text in (B, A):
        found = report(tmp_path / "s.db", write(f"hotel,id,text\nAcorn,1,{text}"), "--replace")
        assert (found["updated"], after()) == (1, [text])


def test_a_correction_is_not_undone_by_the_older_export(after, tmp_path):
    old = acorn("guests", "id,rating", f"1,5,{A}", f"2,5,{B}")
    after(old, acorn("guests", "id,rating", f"2,1,{B}"))
    with Store(tmp_path / "s.db") as store:
        put_review(store, {"entity_id": "acorn", "review_id": "1", "text": C, "rating": 4})
    assert (after(old), after(field="rating")) == ([C, B], [4, 1])


def test_an_older_export_never_seen_before_does_not_replace_a_newer(after):
    versions = f"r-00001,Al,2025-06-13,{B}", f"r-00001,Al,2025-01-13,{A}"
    assert after(*(acorn("guests", "id,author,date", row) for row in versions)) == [B]


def test_reading_dates_the_other_way_corrects_them(tmp_path, write, report, exported):
    path = write(f"hotel,date,text\nAcorn,03/04/2025,{GREAT}")
    for order, date in [("dmy", "04-03"), ("mdy", "03-04"), ("dmy", "04-03")]:
        report(tmp_path / "s.db", path, "--date-order", order)
        assert [record["date"] for record in exported(tmp_path / "s.db")] == [f"2025-{date}"]


def test_a_refused_import_changes_nothing(after, tmp_path, write, refusal):
    after(acorn("guests", "id", f"1,{A}"))
    before = (tmp_path / "s.db").read_bytes()
    two = write(f"hotel,text\nOak,{B}\nElm,{C}")
    faqs = write("question,answer\nIs there parking?,Yes.", "faqs.csv")
    assert "does not say what" in refusal(two, faqs, into=tmp_path / "s.db")
    assert (tmp_path / "s.db").read_bytes() == before
    refusal(two, faqs, into=tmp_path / "new.db")
    assert not (tmp_path / "new.db").exists()


def test_overlapping_imports_at_once_store_each_review_once(location, write, monkeypatch):
    monkeypatch.setattr(importing, "BATCH_ROWS", 5)
    rows = [f"Acorn,Al {n},Room {n} was quiet." for n in range(60)]
    paths = [
        write("\n".join(["hotel,author,text", *rows[start : start + 40]]), f"{name}.csv")
        for name, start in (("guests", 0), ("visitors", 10), ("callers", 20))
    ]

    def run(path):
        with closing(Staging(read_inputs([path], ReadOptions()))) as staging:
            return import_into(location, staging).imported

    with ThreadPoolExecutor(3) as pool:
        assert sum(pool.map(run, paths)) == 60
    with Store(location) as store:
        assert store.review_count("acorn") == 60


def numbered(name, *rows):
    return name, "hotel_id,hotel_name,text", *rows


def test_one_id_in_two_sources_is_two_entities(after):
    shared = f"100,Oak House,{C}"
    guests = numbered("guests", shared, f"101,Alder Inn,{A}")
    visitors = numbered("visitors", shared, f"101,Birch Lodge,{B}")
    names = after(guests, visitors, guests, visitors, field="entity_name")
    assert names == ["Oak House", "Alder Inn", "Birch Lodge"]


@pytest.mark.parametrize(
    ("source", "name", "rows"),
    [
        ("guests", "Birch Lodge", [B]),
        ("visitors", "The Alder Hotel", [B]),
        ("visitors", "Birch Lodge", [LONG, B]),
    ],
)
def test_a_rename_keeps_the_old_name_as_an_alias(source, name, rows, after):
    old = numbered("guests", f"101,Alder Inn,{LONG}")
    new = numbered(source, *(f"101,{name},{text}" for text in rows))
    assert after(old, new, old, field="entity_name") == [name, name]
    assert after(field="aliases") == [["Alder Inn"]] * 2
    assert (
        after(("faqs", "hotel,question,answer", "Alder Inn,Pets?,No."), field="entity_id")
        == ["101"] * 3
    )


def branches(name, *rows):
    return name, "hotel,address,city,text", *(f"Red Lion,{row}" for row in rows)


@pytest.mark.parametrize(
    ("first", "second", "entities"),
    [
        ("1 High St,York", "1 High St,Bath", 2),
        ("1 High St,York", "9 Quay Rd,York", 2),
        ("1 High St,York", "14 High St,York", 2),
        (",York", ",New York", 2),
        ("1 High St,York", '"1 High Street, York",York', 1),
        (",York", '1 High St,"York, UK"', 1),
        (",", "1 High St,York", 1),
    ],
)
@pytest.mark.parametrize("together", [True, False])
def test_namesakes_in_different_places(first, second, entities, together, after):
    rows = f"{first},{A}", f"{second},{B}"
    tables = [branches("guests", *rows)] if together else [branches("guests", r) for r in rows]
    ids = after(*tables, *tables, field="entity_id")
    assert (len(ids), len(set(ids))) == (2, entities)


def test_the_place_tells_namesakes_apart_in_a_question(after, tmp_path):
    places = ("1 High St,York", "9 Quay Rd,Bath", "2 Mill Lane,Bath")
    ids = after(*(branches("guests", f"{place},{A}") for place in places), field="entity_id")
    with Assistant.open(tmp_path / "s.db") as assistant:
        for where, entity_id in [("in York", ids[0]), ("York", ids[0]), ("Mill Lane", ids[2])]:
            answer = assistant.answer(f"Is the Red Lion {where} quiet?")
            assert [tally.id for tally in answer.entities] == [entity_id]
        assert answer.entities[0].name == "Red Lion in Mill Lane"
        unsure = assistant.answer("Is the Red Lion quiet?")
    assert (unsure.status, len(unsure.candidates)) == ("clarify", 3)


def test_mixed_scales(location, write, report, encoder, wom):
    ratings = ["5/5", "4/5", "2/5", "9.6/10", "5/10", "4/10"]
    rows = (f"Acorn,{rating},{rating},Fine {n}." for n, rating in enumerate(ratings))
    report(location, write("\n".join(["hotel,review_id,rating,text", *rows, "Oak,o,4/10,Fine."])))
    with Store(location, encoder) as store:
        verdicts = [details.verdict for details in store.pool("acorn").details]
        assert verdicts == ["liked", None, "disliked", "liked", None, "disliked"]
        for entity_id, filters, expected in [
            ("acorn", {"min_rating": 4}, ["5/5", "4/5", "9.6/10"]),
            ("acorn", {"min_rating": 9}, ["5/5", "9.6/10"]),
            ("acorn", {"min_rating": "2/5", "max_rating": "5/10"}, ["2/5", "5/10", "4/10"]),
            ("oak", {"min_rating": 4}, ["o"]),
            ("oak", {"min_rating": "4/5"}, []),
        ]:
            parsed = Filters.parse(filters)
            assert Filters.parse(json.loads(json.dumps(parsed.to_dict()))) == parsed
            assert [s.doc_id for s in store.pool(entity_id, parsed).snippets] == expected
        assert put_review(store, {"entity_id": "oak", "text": A, "rating": 3})[0].scale == 10


OLD = "The shower was cold on both mornings and nobody came to fix it."
EDITED = "The shower was cold on one morning, and nobody came to repair it."
OTHER = "We loved the garden, where breakfast is served in summer."


@pytest.mark.parametrize(
    ("header", "before", "after", "is_one"),
    [
        ("text", f'"{OLD}"', f'"{EDITED}"', True),
        ("date,text", f'2024-01-02,"{OLD}"', f'2024-01-02,"{EDITED}"', True),
        ("user,date,text", f'Al,2024-01-02,"{OLD}"', f'Al,2024-01-02,"{OTHER}"', True),
        ("text", f'"{OLD}"', f'"{OTHER}"', False),
        ("date,text", f'2024-01-02,"{OLD}"', f'2024-03-04,"{EDITED}"', False),
        ("user,date,text", f'Al,2024-01-02,"{OLD}"', f'Bo,2024-01-02,"{EDITED}"', False),
    ],
)
def test_a_reworded_review_with_no_id_replaces_the_old(
    header, before, after, is_one, location, write, report, exported
):
    details = {0: "", 1: "2023-05-06,", 2: "Cy,2023-05-06,"}[header.count(",")]
    for row in (before, after, before):
        report(location, write(f"{header}\n{details}The staff were kind to our children.\n{row}"))
    texts = [review["text"] for review in exported(location)][1:]
    assert texts == [OLD] * (not is_one) + [after.split('"')[1]]


def test_reviews_written_to_a_form_are_not_rewordings(location, write, report, exported):
    for first in (1, 2):
        rows = (f"We stayed in room {n} and it was quiet enough." for n in range(first, first + 4))
        report(location, write("text\n" + "\n".join(rows)))
    assert len(exported(location)) == 5
