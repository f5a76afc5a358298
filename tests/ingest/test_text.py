"""Cleaning, filler, language and sentences."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordofmouth.ingest.exports.cleaning import clean_text
from wordofmouth.ingest.exports.dates import looks_like_date
from wordofmouth.ingest.exports.filler import is_filler
from wordofmouth.ingest.exports.ratings import parse_rating
from wordofmouth.ingest.exports.values import parse_id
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
        ("(Translated by Google) Good food  (Original) Buena comida", "Buena comida"),
        ("Buena comida\n\n(Translated by Google)\nGood food", "Buena comida"),
        ("The sauna is hot.\n(Traduit par Google)\nLe sauna est chaud.", "The sauna is hot."),
        ("(Traducido por Google) Cama dura (Original) Hard bed", "Hard bed"),
        ("[h1]Verdict[/h1][b]Great[/b] [url=https://example.com]maps[/url]", "Verdict\nGreat maps"),
        ("The media could not be loaded.\n  \n Sharp screen.", "Sharp screen."),
        ("Early Access Review\nFun.\n3 people found this helpful\nHelpful\nReport", "Fun."),
        ("✅ Trip Verified | Late again.", "Late again."),
        ("Quick setup. Review collected by and hosted on G2.com.", "Quick setup."),
        ("Helpful\nA verified purchase, not a gift", "Helpful\nA verified purchase, not a gift"),
        (
            "--{ Sound }--\n☐ Superb\n☑ Tinny\nBugs:\n[x] Few\n[ ] Many\nI still play it daily.",
            "Sound: Tinny\nBugs: Few\nI still play it daily.",
        ),
        ("Sound ☐ Superb ☑ Tinny --{ Bugs }-- ☑ Few ☐ Many", "Sound: Tinny\nBugs: Few"),
        ("✅ Quiet\n✅ Clean", "✅ Quiet\n✅ Clean"),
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
    assert not (rating := parse_rating(cell)) or 0 <= rating.value <= (rating.scale or 100)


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


@pytest.mark.parametrize(
    "text",
    [
        "Cold room. Response from the owner was slow.",
        "Good spot. Management response: none, and the leak went on.",
        "Arrival: easy.\nHost response: Fast.\nBathroom: mouldy.",
        "Host response: Within minutes. The flat was spotless.",
        "No Response from the owner: We gave up and moved out.",
        "We got a reply from the manager: Our fault, apparently.",
        'It leaked. Response from the manager: "Not our problem". Never again.',
        "It leaked. Response from the owner: Nothing at all.",
        "It leaked. Management response: Moved us to our second wet room.",
        "It leaked. Reply from Reception: They shrugged.",
        "It leaked. Response from the owner 2 days ago was useless.",
    ],
)
def test_a_guests_words_about_a_reply_are_kept(text):
    assert clean_text(text) == text


@pytest.mark.parametrize(
    "reply",
    [
        "\nResponse from the owner: We are lovely.",
        " Response from the owner: The heating is new.",
        " Response from the owner 3 weeks ago The heating is new.",
        "\nResponse from the ownera year ago\nThe heating is new.",
        " Response from Kim T, Duty Manager at Acorn Inn: The heating is new.",
        "\nResponse from Kim T, Manager at Acorn Inn\nResponded 4 May 2024\nThe heating is new.",
        " Reply from Acorn Inn: Our heating is new.",
        "\nManagement response: Dear guest, the heating is new.",
        "\nOwner's reply (4 May): thank you for your feedback",
        "\nDeveloper Response\nThat is fixed. Please contact us.",
        "\nRéponse du propriétaire il y a un an\nLe chauffage est neuf.",
    ],
)
@pytest.mark.parametrize("review", ["Cold room.", "The room was cold"])
def test_an_owners_reply_is_cut(review, reply):
    assert clean_text(review + reply) == review


def test_a_reply_that_the_export_also_gives_apart_is_cut():
    reply = "The heating is new and works well."
    for heading in ("", "Hotel response: "):
        assert clean_text(f"Cold room.\n{heading}{reply}", reply) == "Cold room."


@pytest.mark.parametrize(
    ("text", "mask"),
    [
        ("Try {} today", "phone:+44 7700 900456|+1 (415) 555-0134|0033 6 12 34 56 78|+14155550134"),
        ("Try {} today", "phone:(415) 555-0134|415.555.0134|1-800-555-0134|07700 900456"),
        ("Try {}.", "phone:020 7946 0123|06 12 34 56 78|0412 345 678|98765 43210|4152550134"),
        ("Ring me on {}, any time", "phone:555-0134|9123 4567|612 34 56 78|9876543210"),
        ("In room 12 {} 24 hours", "phone:07700 900456|415-555-0134"),
        ("Billed {} twice", "card number:5555 5555 5555 4444|4012888888881881|3782-822463-10005"),
        ("I paid. {0}/{0} is mine", "phone:415-555-0134"),
        ("Room 214 {0} {0}", "card number:5555 5555 5555 4444"),
        ("My card {} 12/28", "card number:5555-5555-5555-4444"),
        ("My card is {}.", "card number:4000 1234 5678 9011"),
        (
            "Refund to {} for me",
            "account number:GB82 WEST 1234 5698 7654 32|DE89370400440532013000",
        ),
        ("Account no. {} is shut", "account number:31926819|0012-345678|4152550134"),
        ("Sort code {}, SSN on file", "account number:20-11-25|078-05-1120"),
        ("Write to {}.", "e-mail:o'neil@example.co.uk|al (at) example (dot) com"),
    ],
)
def test_personal_numbers_and_addresses_are_masked(text, mask):
    kind, numbers = mask.split(":")
    for number in numbers.split("|"):
        assert clean_text(text.format(number)) == text.format(f"[{kind}]")


@pytest.mark.parametrize(
    "text",
    [
        "It cost $1,299.99, or 1 200 000 rupiah, or Rp 1.500.000, or 15000000 VND.",
        "I called on 12.03.2024, on 2024-03-12 10:30 and on my account on 12-31-20.",
        "Model WH-1000XM4, part no. 415-555-0134, model 4152550134 and firmware 10.2.0.1.",
        "Order 112-1234567-1234567, ISBN 978-0-306-40615-7, EAN 4006381333931.",
        "Rooms 101 102 103, in 2019-2023. Call 0900-1700 or ring at 07.30-10.30.",
        "Up to 800-1200 guests. This phone was 1299999 won. 100000/10.",
        "Priced at 499-1299, and out by 0.123456789.",
        "From 01.02.2024 - 05.02.2024 the account held 150000 dollars.",
    ],
)
def test_prices_dates_and_models_stay(text):
    assert clean_text(text) == text


def test_an_faq_keeps_the_number_that_the_business_gives_out(write, read):
    path = write("hotel,question,answer\nAcorn,Can you ring 415-555-0134?,No. Call 415-555-0199.")
    assert read(path)[0]["text"] == "Can you ring [phone]? No. Call 415-555-0199."


@pytest.mark.parametrize(
    "marked",
    [
        "It cost $4.50 at St. Mary's.| We paid on booking.com, approx. ten days early.",
        "Great staff.|The room was small.|breakfast was cold!| would return",
        "Quiet room|\nHard bed",
        "The pool was... Filthy.| We left.",
        "The staff... Wow!| Nice room...| The bed was hard.",
        "It was quiet… until the bar opened.",
        "Parking is approx. £8 a day, incl. VAT.| Room no. 12 is best.",
        "The bar shuts at 11 p.m. Sunday to Thursday.| We left at 6 a.m.| The desk was shut.",
        "It opens at 7 a.m. and has tea, toast etc. for free.| Ask for Mr. Reed.",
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
