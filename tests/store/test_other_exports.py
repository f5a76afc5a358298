"""The same reviews and entities, as another export of them has them."""

import pytest

from wordofmouth.store.database import Database, Scratch

pytestmark = pytest.mark.usefixtures("own_cache")

BODY = "The boiler outside our window rattled all night. Nobody came to look at it."
OTHER = "We loved the big garden."


@pytest.fixture
def load(location, tmp_path, write, report):
    def load(name, *lines, options=()):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        return report(location, write("\n".join(lines), name), *options)

    return load


@pytest.fixture
def stored(location, exported):
    return lambda field="text": [row[field] for row in exported(location) if "text" in row]


@pytest.mark.parametrize(
    ("title", "header", "row"),
    [
        ("Noisy", "text", BODY),
        ("", "title,text", f"Noisy,{BODY}"),
        ("", "author,date,text", f"Al,2025-01-13,{BODY[:35]}… More"),
        ("", "author,date,text", f"Al,2025-01-13,{BODY} Edit: they wrote back."),
    ],
)
def test_a_removal_holds_when_more_or_less_is_given(
    title, header, row, load, stored, wom, location
):
    first = f"Acorn,r1,Al,2025-01-13,{title},{BODY}", f"Acorn,r2,Bo,2025-01-13,,{OTHER}"
    load("a.csv", "hotel,id,author,date,title,text", *first)
    wom("remove", location, "--review", "r1")
    assert load("b.csv", f"hotel,{header}", f"Acorn,{row}")["skipped"] == {"removed": 1}
    assert stored() == [OTHER]
    wom("remove", location, "--review", "r1", "--undo")
    assert load("b.csv", f"hotel,{header}", f"Acorn,{row}")["imported"] == 1


def test_an_export_with_fewer_columns_adds_nothing_and_takes_nothing(load, stored):
    load("a.csv", "hotel,id,author,date,title,text", f"Acorn,R2X9K3L,Al,2025-01-13,Noisy,{BODY}")
    load("b.csv", "hotel,author,date,text", f"Acorn,Al,2025-01-13,{BODY}")
    load("a.csv", "hotel,id,title,text", f"Acorn,R2X9K3L,Noisy,{BODY}")
    assert (stored(), stored("date")) == ([f"Noisy\n{BODY}"], ["2025-01-13"])


@pytest.mark.parametrize(
    ("date", "rest", "options", "is_kept"),
    [
        ("2025-03-01", "published,", (), False),
        ("2025-01-20", "published,", (), True),
        ("2025-01-20", "published,", ("--replace",), False),
        ("2025-03-01", f"pending,{BODY}", (), True),
    ],
)
def test_a_blank_row_removes_only_if_it_is_the_later(date, rest, options, is_kept, load, stored):
    header, row = "hotel,id,date,status,text", "Acorn,R2X9K3LQ,2025-01-13"
    load("a.csv", header, f"{row},published,{BODY}", f"Acorn,R7M1P0ZA,2025-02-01,published,{OTHER}")
    later = f"Acorn,R5T8W2YB,{date},published,Soft bed."
    found = load("a.csv", header, f"{row},{rest}", later, options=options)
    assert (BODY in stored()) == is_kept
    assert found["maybe_withdrawn"] == ["R2X9K3LQ"] * is_kept


@pytest.mark.parametrize(
    ("first", "second", "key", "names"),
    [
        ("north/reviews.csv", "south/reviews.csv", "hotel_id", ["Alder Inn", "Birch Lodge"]),
        ("reviews.csv", "reviews (1).csv", "listing_id", ["Alder Inn", "Birch Lodge"]),
        ("guests_2024.csv", "guests_2025.csv", "hotel_id", ["Birch Lodge"] * 2),
        ("guests.csv", "guests-v2.csv", "hotel_id", ["Birch Lodge"] * 2),
    ],
)
def test_only_one_export_renames(first, second, key, names, load, stored):
    load(first, "hotel_id,hotel,text", f"101,Alder Inn,{BODY}")
    load(second, f"{key},hotel,text", f"101,Birch Lodge,{OTHER}")
    assert stored("entity_name") == names


def test_months_of_one_file_are_one_entity(load, stored):
    load("acorn_jan.csv", "text", BODY)
    load("acorn_feb.csv", "text", OTHER)
    assert stored("entity_id") == ["acorn"] * 2


@pytest.mark.parametrize(
    ("header", "one", "again", "other"),
    [
        ("branch", "York", "York", "Bath"),
        ("location", "York", "York", "Bath"),
        ("city,state", "Portland,OR", "Portland,Oregon", "Portland,ME"),
    ],
)
def test_branches_stay_apart(header, one, again, other, load, stored):
    places = [one, again, other, other]
    rows = (f"Pizza Pronto,{place},Table {n} was clean." for n, place in enumerate(places))
    load("a.csv", f"restaurant,{header},text", *rows)
    first, second, third, fourth = stored("entity_id")
    assert first == second != third == fourth


def test_entities_share_their_round_trips(load, monkeypatch):
    translate, statements = Database._translate, []

    def counted(self, sql):
        statements.extend([] if isinstance(self, Scratch) else [sql])
        return translate(self, sql)

    monkeypatch.setattr(Database, "_translate", counted)
    rows = [f"{n},Inn {n},{OTHER}" for n in range(400)]
    for imported in (400, 0):
        statements.clear()
        assert load("a.csv", "hotel_id,hotel,text", *rows)["imported"] == imported
        assert len(statements) < len(rows)
