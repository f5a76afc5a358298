"""The store, on SQLite and on PostgreSQL."""

import datetime
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from wordofmouth.errors import UnknownEntityError, WomError
from wordofmouth.ingest.importing import put_review
from wordofmouth.store import names
from wordofmouth.store.filters import Filters
from wordofmouth.store.schema import write_state
from wordofmouth.store.store import Store

pytestmark = pytest.mark.usefixtures("own_cache")

HARBOUR = "harbour-light-hotel"


@pytest.fixture
def empty(location, encoder):
    with Store(location, encoder, create=True) as store:
        yield store


def add(store, review_id, text="The room was quiet.", entity_id="acorn", **fields):
    return put_review(
        store, {"entity_id": entity_id, "review_id": review_id, "text": text, **fields}
    )


def test_a_pool_has_a_row_for_each_sentence_and_faq(store, encoder):
    pool = store.pool(HARBOUR)
    assert (pool.reviews, store.review_count(HARBOUR), pool.is_faq.sum()) == (12, 12, 5)
    assert (pool.features == encoder.rows([snippet.text for snippet in pool.snippets])).all()
    assert pool.follows.tolist() == [bool(snippet.sentence) for snippet in pool.snippets]
    for snippet in pool.snippets[:-5]:
        assert store.review(HARBOUR, snippet.doc_id).text[slice(*snippet.span)] == snippet.text
    assert store.pool(HARBOUR) is pool


def test_a_disliked_sentence_does_not_follow_a_liked_one(empty):
    add(empty, "1", "", liked="Quiet room. Soft bed.", disliked="Cold coffee.")
    pool = empty.pool("acorn")
    assert [snippet.side for snippet in pool.snippets] == ["liked", "liked", "disliked"]
    assert pool.follows.tolist() == [False, True, False]


def test_entities(store):
    everything = store.entities(100)
    assert (store.entity_count(), len(everything)) == (6, 6)
    assert store.entities(2, 3) == everything[3:5]
    assert store.kinds() == {entity.kind for entity in everything} >= {"hotel"}
    assert store.entity(HARBOUR).name == "Harbour Light Hotel"
    for unknown in ("nowhere", "\0", "\ud800", "%s ? {each}'"):
        assert store.entity(unknown) is store.review(HARBOUR, unknown) is None
        assert store.entities_by_key([unknown], 5) == {}
        with pytest.raises(UnknownEntityError):
            store.pool(unknown)


def test_the_name_index_limits_each_key_and_follows_its_version(empty, location, monkeypatch):
    for number in range(4):
        add(empty, "1", entity_id=f"e{number}", entity_name=f"Acorn {number}")
    monkeypatch.setattr(names, "VERSION", names.VERSION + 1)
    monkeypatch.setattr(names, "name_keys", lambda entity: {"all", entity.name})
    with Store(location, empty.encoder) as store:
        add(store, "1", entity_id="e0", entity_name="Oak")
        found = store.entities_by_key(["all", "Acorn 3", "Acorn 0", "Oak"], 2)
    ids = {key: [entity.id for entity in entities] for key, entities in found.items()}
    assert ids == {"all": ["e0", "e1"], "Acorn 3": ["e3"], "Oak": ["e0"]}


def test_filters(empty):
    add(empty, "old", date="2020-01-01", rating=2, traveller_type="Couples")
    add(empty, "new", date="2024-06-30", rating=4.5, traveller_type="Family with young children")
    add(empty, "bare")
    for filters, ids in [
        ({}, ["old", "new", "bare"]),
        ({"since": "2024-06-30"}, ["new"]),
        ({"until": datetime.date(2020, 1, 1)}, ["old"]),
        ({"min_rating": "4.5"}, ["new"]),
        ({"min_rating": 0, "max_rating": 2}, ["old"]),
        ({"language": "en-GB"}, ["old", "new", "bare"]),
        ({"language": "de"}, []),
        ({"traveller_type": "couple"}, ["old"]),
        ({"traveller_type": "FAMILIES", "max_rating": 3}, []),
    ]:
        pool = empty.pool("acorn", Filters.parse(filters))
        assert [snippet.doc_id for snippet in pool.snippets] == ids
        assert pool.reviews == len(pool.features) == len(ids)
    add(empty, "bare", entity_id="oak")
    newest, fields, _ = empty.coverage("acorn")
    assert (str(newest), fields) == ("2024-06-30", {"date", "rating", "traveller_type", "language"})
    assert empty.coverage("oak") == (None, {"language"}, set())


@pytest.mark.parametrize(
    ("filters", "cause"),
    [
        ({"stars": 4}, "no filter 'stars'"),
        ({"since": "01/02/2024"}, "YYYY-MM-DD"),
        ({"min_rating": "nan"}, "not a number"),
        ({"min_rating": "4/0"}, "4 or 4/5"),
        ({"min_rating": "4/5", "max_rating": "7/10"}, "Swap"),
        ({"language": "Elvish"}, "ISO code"),
        ({"min_rating": True}, "not a number"),
        ({"since": "2024-02-01", "until": "2024-01-01"}, "Swap"),
        ({"traveller_type": ["solo"]}, "short text"),
        ("since", "an object"),
    ],
)
def test_bad_filters(filters, cause):
    with pytest.raises(WomError, match=cause):
        Filters.parse(filters)


def test_changes_reach_another_reader_at_its_next_refresh(empty, location, encoder):
    assert add(empty, "1")[1] == "new"
    with Store(location, encoder) as reader:
        before, generation = reader.pool("acorn"), reader.generation
        assert add(empty, "1")[1] == "unchanged"
        reader.refresh()
        assert (reader.pool("acorn"), reader.generation) == (before, generation)
        assert add(empty, "1", "The room was loud.")[1] == "changed"
        reader.refresh()
        assert [s.text for s in reader.pool("acorn").snippets] == ["The room was loud."]
        assert empty.remove_review("acorn", "1")
        assert not empty.remove_review("acorn", "1")
        reader.refresh()
        assert reader.pool("acorn").reviews == 0
        assert empty.remove_entity("acorn")
        reader.refresh()
        assert (reader.entity("acorn"), reader.entity_count()) == (None, 0)
    with pytest.raises(WomError, match="was removed"):
        add(empty, "2")
    assert empty.entity("acorn") is None


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"text": "N/A"}, "no opinion"),
        ({"text": " "}, "no text"),
        ({"language": "Elvish"}, "no language"),
        ({"text": "word " * 30_000}, "characters long"),
        ({"date": "01/02/2024"}, "YYYY-MM-DD"),
        ({"stars": 4}, "no field 'stars'"),
        ({"entity_id": None}, "no entity_id"),
    ],
)
def test_a_bad_review_is_refused(fields, cause, tmp_path, encoder):
    with Store(tmp_path / "s.db", encoder, create=True) as store:
        with pytest.raises(WomError, match=cause):
            add(store, "1", **fields)
        assert store.entity_count() == 0


def test_writers_and_readers_at_once_see_whole_reviews(empty, location, encoder):
    add(empty, "first", "One thing was good. And another was too.")

    def work(number):
        with Store(location, encoder) as own:
            for step in range(8):
                add(own, f"{number}-{step}", "One thing was good. And another was too.")
                empty.refresh()
                pool = empty.pool("acorn")
                assert len(pool.features) == 2 * pool.reviews > 2 * (step + 1)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert empty.review_count("acorn") == 33


def test_another_model_gets_vectors_of_its_own(store, location, encoder, other_encoder):
    texts = [snippet.text for snippet in store.pool(HARBOUR).snippets]
    expected = {one: one.rows(texts) for one in (encoder, other_encoder)}
    for one, encoded in [(other_encoder, len(texts)), (other_encoder, 0), (encoder, 0)]:
        one.seen.clear()
        with Store(location, one) as opened:
            assert (opened.pool(HARBOUR).features == expected[one]).all()
        assert len(one.seen) == encoded


def test_the_pools_in_memory_are_bounded(store, location, encoder):
    first, *others = store.entities(6)
    with Store(location, encoder, cache_bytes=50_000) as small:
        pool = small.pool(first.id)
        latest = [small.pool(entity.id) for entity in others][-1]
        assert small.pool(others[-1].id) is latest
        assert small.pool(first.id) is not pool


def test_a_newer_format_and_a_missing_store_are_refused(location, encoder):
    with pytest.raises(WomError, match="not a wordofmouth store"):
        Store(location, encoder)
    with Store(location, encoder, create=True) as store:
        write_state(store.database, "format", 3)
    with pytest.raises(WomError, match=r"store format 3.*Upgrade"):
        Store(location, encoder)


def test_a_dropped_connection_is_opened_again(postgres_url, encoder):
    with Store(postgres_url, encoder, create=True) as store, psycopg.connect(postgres_url) as admin:
        [(backend,)] = store.database.run("SELECT pg_backend_pid()")
        admin.execute("SELECT pg_terminate_backend(%s, 5000)", [backend])
        assert add(store, "1")[1] == "new"


def test_a_failed_connection_does_not_show_the_password(tmp_path, encoder):
    for url in (f"postgresql://me:secret@/db?host={tmp_path}", "postgresql://me:secret%zz@/db"):
        with pytest.raises(WomError) as refusal:
            Store(url, encoder)
        assert "secret" not in str(refusal.value)
