"""Reviews in several languages: which bundle reads them, and which of them count."""

import pytest

from wordofmouth import Assistant
from wordofmouth.errors import WomError
from wordofmouth.store.filters import Filters
from wordofmouth.store.store import Store

ENGLISH = "The room was quiet and the bed was very good"
SPANISH = "La habitación era muy tranquila pero el desayuno estaba frío"
GERMAN, TRANSLATED = (
    "Das Zimmer war sehr laut. Nie wieder.",
    "The room was very loud. Never ever again.",
)
GOOGLES = f"(Translated by Google) {TRANSLATED} (Original) {GERMAN}"


@pytest.fixture
def unset(monkeypatch):
    monkeypatch.delenv("WOM_MODEL")


@pytest.fixture
def reviews(write):
    def reviews(english, spanish, name="reviews.csv"):
        texts = [ENGLISH] * english + [SPANISH] * spanish
        return write("hotel,text\n" + "".join(f"Sol,{t} {n}\n" for n, t in enumerate(texts)), name)

    return reviews


@pytest.fixture
def mixed(location, write, report):
    rows = [f"2020-01-01,{ENGLISH}", f"2022-01-01,{SPANISH}", f"2021-01-01,{GOOGLES}"]
    report(location, write("hotel,date,text\n" + "".join(f"Sol,{row}\n" for row in rows)))
    return location


@pytest.mark.parametrize(("spanish", "name"), [(1, "english"), (2, "multilingual")])
def test_the_first_import_chooses_by_a_twentieth(spanish, name, reviews, report, tmp_path, unset):
    model = report(tmp_path / "s.db", reviews(20 - spanish, spanish))["model"]
    assert (model["name"], model["download_megabytes"] > 400) == (name, True)
    assert model["reason"].startswith(f"{spanish} of 20 reviews are not in English")


def test_only_a_command_changes_the_choice(location, reviews, report, wom, encoder, unset):
    report(location, reviews(3, 0))
    output = wom("import", reviews(0, 9, "more.csv"), "--into", location).output
    assert "Model: english" in output
    assert "leave out 9 stored reviews" in output
    assert "--model multilingual" in output
    assert encoder.seen == []
    report(location, "--model", "multilingual")
    assert report(location, reviews(50, 0))["model"]["name"] == "multilingual"


def test_the_variable_wins_over_the_automatic_choice(reviews, report, tmp_path):
    assert report(tmp_path / "s.db", reviews(0, 3))["model"]["name"] == "fast"


def test_a_plain_file_chooses_too(reviews, unset, caplog):
    with Assistant.open(reviews(0, 2)) as assistant:
        answer = assistant.answer("Is it quiet?", "Sol")
    assert (answer.entities[0].reviews, answer.evidence[0].language) == (2, "es")
    assert caplog.messages[0].startswith("Model: multilingual (2 of 2 reviews")


def test_an_english_reader_counts_english_and_translations(mixed, encoder, wom):
    wom("import", "--into", mixed)
    assert encoder.seen == [ENGLISH, "The room was very loud.", "Never ever again."]
    with Store(mixed, encoder) as store:
        pool = store.pool("sol")
        assert (pool.reviews, pool.left_out, store.review_count("sol")) == (2, 1, 2)
        assert [snippet.text for snippet in pool.snippets] == encoder.seen
        assert store.review("sol", pool.snippets[1].doc_id).text == TRANSLATED
        assert str(store.coverage("sol").newest) == "2021-01-01"
        for filters, counts in [({"until": "2021-06-01"}, (2, 0)), ({"language": "es"}, (0, 1))]:
            pool = store.pool("sol", Filters.parse(filters))
            assert (pool.reviews, pool.left_out) == counts


def test_a_multilingual_reader_quotes_originals(mixed, encoder):
    encoder.multilingual = True
    with Store(mixed, encoder) as store:
        assert (store.pool("sol").reviews, store.pool("sol").left_out) == (3, 0)
        first, _ = store.pool("sol", Filters.parse({"language": "German"})).snippets
    details = first.details
    assert (first.text, details.language, details.translation) == (GERMAN[:25], "de", TRANSLATED)


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_an_export_keeps_languages_and_translations(name, mixed, wom, read, tmp_path):
    wom("export", mixed, "-o", tmp_path / name)
    found = [(r["text"], r["language"], r["translation"]) for r in read(tmp_path / name)]
    assert found == [(ENGLISH, "en", None), (SPANISH, "es", None), (GERMAN, "de", TRANSLATED)]


@pytest.mark.parametrize("order", [(TRANSLATED, GOOGLES, GERMAN), (GERMAN, GOOGLES, TRANSLATED)])
def test_a_review_and_its_translation_count_once(order, write, report, exported, tmp_path):
    for text in order:
        report(tmp_path / "s.db", write(f"hotel,user,date,text\nSol,Al,2021-01-01,{text}"))
    [review] = exported(tmp_path / "s.db")
    assert (review["text"], review["translation"]) == (GERMAN, TRANSLATED)


def test_a_removed_translation_keeps_its_original_out(write, report, wom, tmp_path):
    report(tmp_path / "s.db", write(f"id,hotel,text\n1,Sol,{ENGLISH}\n2,Sol,{TRANSLATED}"))
    wom("remove", tmp_path / "s.db", "--review", "2")
    found = report(tmp_path / "s.db", write(f"hotel,text\nSol,{GOOGLES}", "other.csv"))
    assert found["skipped"] == {"removed": 1}


def test_a_language_is_named_as_people_name_it():
    names = ["es", "ES", "es-ES", "es_419", "spa", "Spanish", "Spanish (Mexico)", "español"]
    assert {Filters.parse({"language": name}).language for name in names} == {"es"}
    for wrong in ("Elvish", "xx", 3, ""):
        with pytest.raises(WomError, match="ISO code"):
            Filters.parse({"language": wrong})
