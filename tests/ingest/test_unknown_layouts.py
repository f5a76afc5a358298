"""Forms, feeds and hand-made tables."""

import pytest

from wordofmouth.ingest.exports.cleaning import clean_text
from wordofmouth.ingest.exports.dates import parse_date
from wordofmouth.ingest.exports.ratings import parse_rating

BED, TEA = "The bed was soft and wide.", "The tea was cold again."
FEED = f"""<?xml version="1.0" encoding="utf-8"?>
<feed xmlns:im="http://itunes.apple.com/rss" xmlns="http://www.w3.org/2005/Atom">
<title>Customer Reviews</title><author><name>The Store</name></author>
<entry><id>77</id><title>Acorn</title><content type="html">An app for notes.</content></entry>
<entry><id>9000000001</id><updated>2025-01-13T08:00:00-07:00</updated><title>Fun &amp; fast</title>
<content type="text">{BED}</content><im:rating>4</im:rating><author><name>Al</name></author>
<content type="html">&lt;table&gt;by Al&lt;/table&gt;</content></entry></feed>"""


def test_the_app_stores_xml_feed(write, read, refusal):
    [review] = read(write(FEED, "acorn.xml"))
    found = [review[field] for field in ("doc_id", "text", "date", "rating", "scale")]
    assert found == ["9000000001", f"Fun & fast\n{BED}", "2025-01-13", 4, 5]
    assert "not valid XML" in refusal(write(FEED[:-20], "cut.xml"))


@pytest.mark.parametrize(
    "lines",
    [
        ["Your name,Tell us about your visit", f"Al,{BED}", f"Bo,{TEA}"],
        [
            *("StartDate,Q1", "Start Date,Please describe your stay"),
            '"{""ImportId"":""startDate""}","{""ImportId"":""QID1""}"',
            *(f"2025-01-13,{BED}", f"2025-01-14,{TEA}"),
        ],
        ["guest,title,comments", f"Al,Mr,{BED}", f"Bo,Mrs,{TEA}"],
        ["reviewer,company,job title,review", f"Al,Initech,CTO,{BED}", f"Bo,Globex,Cook,{TEA}"],
        [
            *("author,stars,text", f"Al,5,{BED}", "Acorn (Owner),,We are glad of that."),
            *("Acorn,,We have a new kettle.", f"Management,1,{TEA}"),
        ],
    ],
)
def test_only_the_guests_reviews_of_one_thing_are_read(lines, write, read):
    found = read(write("\n".join(lines), "Acorn.csv"))
    assert [(r["entity_name"], r["text"]) for r in found] == [("Acorn", BED), ("Acorn", TEA)]


@pytest.mark.parametrize(
    "reply",
    [
        "Reply from Acorn Inn\nMar 3, 2025\nHi Al, that should not happen.",
        "Developer Response , Thanks for telling us.",
        "--- Owner reply ---\nSorry about the tea.",
        "[Seller reply] Thank you for your order!",
        "Acorn Inn replied: Thank you for your feedback.",
        "> Acorn Inn replied:\nSorry, Al!",
        "Comment from Pat M. of Acorn Inn\nBusiness Owner\n3/4/2025 Hi Al, come again.",
    ],
)
def test_other_headings_of_a_reply(reply):
    assert clean_text(f"{TEA}\n{reply}") == TEA


@pytest.mark.parametrize(
    "more",
    [
        "Reception replied: Sorry, no refunds.",
        "I replied: Thanks for your feedback, but no.",
        "Comment from the manager: Sorry, not my problem.",
        "Reply from the hotel on 3 March 2025: none.",
    ],
)
def test_a_guest_may_retell_a_reply(more):
    assert clean_text(f"{TEA}\n{more}") == f"{TEA}\n{more}"


def test_other_boxes_ratings_and_dates():
    assert clean_text("( ) Loud\n(x) Quiet") == "Quiet"
    assert parse_rating("4½").value == 4.5
    assert [parse_date(cell, "dmy") for cell in ("0001-01-01T00:00", "1970-01-01")] == [None] * 2
