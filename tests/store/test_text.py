"""Cleaning, filler, language and sentences."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordofmouth.ingest.exports.cleaning import clean_text
from wordofmouth.ingest.exports.filler import is_filler
from wordofmouth.ingest.exports.language import is_english
from wordofmouth.ingest.exports.values import looks_like_date, parse_id, parse_rating
from wordofmouth.store.sentences import MAX_WORDS, sentence_spans

FRAGMENTS = st.sampled_from(
    [*"aZ9é😀.!?,<>&;\n\t\0\ud800 ", " The ", " and ", "<br/>", "&amp;", "More", "word " * 30]
)
TEXTS = st.one_of(st.text(), st.lists(FRAGMENTS, max_size=40).map("".join))


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("Quiet.<br/><br/>B&amp;B was <b>great</b>&nbsp;", "Quiet.\nB&B was great"),
        ("Shops <1 block away, price <a fiver> wow", "Shops <1 block away, price <a fiver> wow"),
        ("**Great** [pool](https://example.com), f**k yes", "Great pool, f**k yes"),
        ("A good meal.More", "A good meal."),
        ("A good meal… Read more", "A good meal…"),
        ("Could not ask for More", "Could not ask for More"),
        ("(Translated by Google) Good food  (Original) Buena comida", "Good food"),
        ("Buena comida\n\n(Translated by Google)\nGood food", "Good food"),
        ("Cold room.\nResponse from the owner: We are lovely.", "Cold room."),
        (
            "Cold room. Response from the owner was slow.",
            "Cold room. Response from the owner was slow.",
        ),
        ("Firmware 10.2.0.1 broke it at 10:30:15", "Firmware 10.2.0.1 broke it at 10:30:15"),
        ("\x1b[31mRed\x1b[0m alert\0", "Red alert"),
    ],
)
def test_cleaning(cell, text):
    assert clean_text(cell) == text


@given(TEXTS)
def test_any_cell_can_be_read_and_stored(cell):
    assert b"\0" not in (clean_text(cell) + parse_id(cell)).encode()
    assert looks_like_date(cell) in (True, False)


@pytest.mark.parametrize(
    ("text", "side", "filler"),
    [
        ("No Negative", "disliked", True),
        ("Nothing really", "disliked", True),
        ("I can t think of anything", "disliked", True),
        ("All good", "disliked", True),
        ("Not much", "liked", True),
        ("N/A", None, True),
        ("👍", None, True),
        ("The host canceled this reservation. This is an automated posting.", None, True),
        ("Nothing worked in the bathroom", "disliked", False),
        ("Nothing was good", "disliked", False),
        ("No lift", "disliked", False),
        ("Everything", "disliked", False),
        ("Nothing was too much trouble", "liked", False),
        ("All good", None, False),
    ],
)
def test_filler(text, side, filler):
    assert is_filler(text, side) == filler


def test_language():
    english = ["Excellent", "Terrific location", "Enoyed!", "Tapas superb, paella divine", "Fab"]
    foreign = [
        "Très bien",
        "Todo excelente",
        "Das Zimmer war sehr laut",
        "位置很好",
        "Отличный отель",
    ]
    assert [text for text in english + foreign if is_english(text)] == english


@pytest.mark.parametrize(
    ("cell", "rating"),
    [("4,5", 4.5), ("Rated 4 out of 5", 4), ("FOUR", 4), ("★★★☆☆", 3), ("0", 0), ("#DIV/0!", None)],
)
def test_ratings(cell, rating):
    assert parse_rating(cell) == rating


@pytest.mark.parametrize(
    "marked",
    [
        "It cost $4.50 at St. Mary's.| We paid on booking.com, approx. ten days early.",
        "Great staff.|The room was small.|breakfast was cold!| would return",
        "Quiet room|\nHard bed",
        "The bed was amazing| Staff were rude| We walked to Hyde Park in ten minutes",
        "Lovely Room With A Great View",
    ],
)
def test_sentences(marked):
    text = marked.replace("|", "")
    expected = [sentence.strip() for sentence in marked.split("|")]
    assert [text[start:end] for start, end in sentence_spans(text)] == expected


@given(TEXTS.map(clean_text))
def test_sentences_are_short_ordered_spans_that_lose_nothing(text):
    spans = sentence_spans(text)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    sentences = [text[start:end] for start, end in spans]
    assert list(filter(str.isalnum, "".join(sentences))) == list(filter(str.isalnum, text))
    assert all(0 < len(sentence.split()) <= MAX_WORDS for sentence in sentences)
