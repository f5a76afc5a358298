"""Columns are recognised by role, in exports shaped like those of many platforms."""

import pytest

from wordofmouth.ingest.exports.inputs import ReadOptions, read_inputs

A, B, C = "The room was very quiet.", "The bed was much too hard.", "We loved the big garden."
REPLY = "Thank you for staying with us."


def summary(stored):
    return [(review["entity_name"], review["text"]) for review in stored]


@pytest.mark.parametrize(
    "content",
    [
        f"Business,Author,Review,Owner Reply\nAcorn,Al,{A},{REPLY}\nAcorn,Bo,{B},\nOak,Cy,{C},",
        f"name,review\nAcorn,{A}\nAcorn,{B}\nOak,{C}",
        f"name,hotel,email,comment\nAl,Acorn,a@example.com,{A}\nBo,Acorn,,{B}\nCy,Oak,,{C}",
        f"Yurt,What they wrote,Response\nAcorn,{A},{REPLY}\nAcorn,{B},{REPLY}\nOak,{C},{REPLY}",
        f"id,name,reviews.text,reviews.username\n1,Acorn,{A},Al\n1,Acorn,{B},Bo\n2,Oak,{C},Cy",
        f"placeId,title,name,text\np1,Acorn,Al,{A}\np1,Acorn,Bo,{B}\np2,Oak,Cy,{C}",
        f"hotel,review,full review\nAcorn,{A[:12]}...,{A}\nAcorn,{B[:12]}...,{B}\nOak,{C},{C}",
        f"hotel,review,full review\nAcorn,{A},Hm {A}\nAcorn,{B},Oh {B}\nOak,{C},Ah {C}",
        f"hotel,title,text\nAcorn,The room was ve...,{A}\nAcorn,Two Stars,{B}\nOak,{C},",
        f"hotel,reviews,text,brand\nAcorn,12,{A},Z\nAcorn,12,{B},Z\nOak,7,{C},Z",
        f"hotel,type,text\nAcorn,review,{A}\nAcorn,reply,{REPLY}\nAcorn,review,{B}\nOak,review,{C}",
        f"hotel,text,textTranslated\nAcorn,{A},\nAcorn,,{B}\nOak,{C},",
        {"Acorn": [A, B], "Oak": [C]},
        [
            {"place": {"name": "Acorn"}, "text": A, "reply": {"text": REPLY}},
            {"place": {"name": "Acorn"}, "text": B, "replies": [{"text": REPLY}]},
            {"place": {"name": "Oak"}, "text": C},
        ],
    ],
    ids=lambda own: own[:40] if isinstance(own, str) else "",
)
def test_text_and_entity_are_found(content, write, read):
    assert summary(read(write(content))) == [("Acorn", A), ("Acorn", B), ("Oak", C)]


def test_the_reviews_own_rating_is_taken_and_people_are_not_stored(write, report, tmp_path):
    path = write(
        "Company,Trustscore,Average_Score,Review Stars,Reviewer Name,Email,IP,Review Comment\n"
        "Acorn,4.8,4.7,2,Zelda Quill,zq@example.com,203.0.113.9,"
        "Write to me at zq@example.com. Their router is 198.51.100.7 and it was slow.\n"
    )
    assert report(tmp_path / "s.db", path)["files"][0]["columns"]["rating"] == "Review Stars"
    stored = (tmp_path / "s.db").read_bytes()
    assert b"Write to me at [e-mail]. Their router is [IP address] and it was slow." in stored
    assert not any(private in stored for private in (b"Zelda", b"zq@", b"203.0", b"198.51"))


@pytest.mark.parametrize(
    ("content", "choices", "option", "first"),
    [
        (
            f"hotel,review,comments\nAcorn,{A},{B}",
            "review, comments",
            "text=Comments",
            ("Acorn", B),
        ),
        (f"hotel,before,after\nAcorn,{A},{B}", "before, after", "text=before", ("Acorn", A)),
        (
            f"hotel,restaurant,text\nAcorn,Pot,{A}\nAcorn,Pan,{B}",
            "hotel, restaurant",
            "entity_name=restaurant",
            ("Pot", A),
        ),
    ],
)
def test_an_ambiguous_column_is_asked_for(content, choices, option, first, write, refusal, read):
    path = write(content)
    assert f"The choices: {choices}." in refusal(path)
    assert summary(read(path, "--column", option))[0] == first


def rows_of(header, *starts):
    return header + "".join(f"\n{start},Room {n} was very quiet." for n, start in enumerate(starts))


@pytest.mark.parametrize(
    "content",
    [
        rows_of("name,review", "Al", "Bo"),
        rows_of("name,review", "al84", "bo_77", "cy1990"),
        rows_of("name,review", "Mary Quill", "Mary Quill", "Tom Reed", "Tom Reed"),
        rows_of("name,review", "Xiu Q.", "A Google user", "Mrs Okoro"),
        rows_of("name,review", *(f"Zed{letter} Quill" for letter in "abcdefghij")),
        rows_of("name,category,review", "Mary Quill,Service", "Ifeoma Eze,Room", "Tom Reed,Food"),
        rows_of("name,email,review", *["Xiu Qin,x@example.com", "Ifeoma Eze,i@example.com"] * 2),
        rows_of("id,review", *["x@example.com", "i@example.com"] * 2),
        rows_of("Submitter,review", *["Mary Quill", "Tom Reed"] * 3),
        rows_of("Outcome,review", *["Recommended", "Not Recommended"] * 3),
        rows_of("title,review", *["Great", "Five Stars"] * 3),
    ],
    ids=lambda own: own[:40] if isinstance(own, str) else "",
)
def test_reviewers_and_verdicts_never_become_entities(content, write, read):
    stored = read(write(content, "Acorn.csv"))
    assert {(review["entity_name"], review["entity_kind"]) for review in stored} == {("Acorn", "")}
    assert len(stored) == content.count("\n")


@pytest.mark.parametrize(
    "names", [["Mary Quill", "Tom Reed"] * 10, ["Xiu Qin", "Ifeoma Eze"] * 2, ["Zuma", "Nobu"]]
)
def test_names_that_may_be_either_are_asked_about(names, write, refusal, read):
    path = write(rows_of("name,review", *names))
    assert "--column author=name" in refusal(path)
    assert {r["entity_name"] for r in read(path, "--column", "entity_name=name")} == set(names)
    assert {r["entity_name"] for r in read(path, "--column", "author=name")} == {"reviews"}


@pytest.mark.parametrize(
    ("content", "names"),
    [
        (rows_of("name,review", "Victoria Hotel", "Rosa's"), {"Victoria Hotel", "Rosa's"}),
        (rows_of("name,review", "Acorn", "Blue Door"), {"Acorn", "Blue Door"}),
        ("name,review\nZuma,We liked Zuma a lot.\nNobu,It was too loud.", {"Zuma", "Nobu"}),
        (rows_of("name,review", *["Victoria"] * 5), {"Victoria"}),
        (rows_of("name,author,review", "Tom Reed,Al", "Tom Reed,Bo"), {"Tom Reed"}),
        (rows_of("votes,Yurt,review", *["1,Acorn", "2,Oak"] * 2), {"Acorn", "Oak"}),
        (
            rows_of("brand,name,review", *["Z,Zephyr One", "Z,Zephyr Go"] * 2),
            {"Zephyr One", "Zephyr Go"},
        ),
        (rows_of("location name,company,review", ",Acorn", ",Acorn"), {"Acorn"}),
    ],
    ids=lambda own: own[:40] if isinstance(own, str) else "",
)
def test_what_is_reviewed_is_told_by_its_values(content, names, write, read):
    assert {review["entity_name"] for review in read(write(content))} == names


@pytest.mark.parametrize(
    ("content", "places"),
    [
        (
            rows_of(
                "name,address,city,review", *["Red Lion,1 Mill St,York", "Red Lion,2 Quay,Bath"] * 2
            ),
            {("York", "1 Mill St"), ("Bath", "2 Quay")},
        ),
        (rows_of("hotel,city,review", "Acorn,York", "Acorn,Bath"), {("York", ""), ("Bath", "")}),
        (rows_of("hotel,guest,city,review", "Acorn,Al,York", "Acorn,Bo,Bath"), {("", "")}),
        (rows_of("product,city,review", "Kettle,York", "Kettle,Bath"), {("", "")}),
        (rows_of("hotel,city,review", *(f"Acorn,Town {n % 25}" for n in range(30))), {("", "")}),
    ],
    ids=lambda own: own[:40] if isinstance(own, str) else "",
)
def test_a_city_is_the_entitys_and_not_the_reviewers(content, places, write, entries):
    assert {(e.entity.city, e.entity.address) for e in entries(write(content))} == places


def test_dates_and_ratings_under_unknown_headings_are_found_and_the_rest_named(
    write, wom, report, tmp_path
):
    path = write(f"hotel,Stamp,Verdict,Votes,Blank,review\nAcorn,5 March 2024,4/10,3,,{A}")
    [file] = report(tmp_path / "s.db", path)["files"]
    assert (file["columns"]["date"], file["columns"]["rating"]) == ("Stamp", "Verdict")
    assert (file["unused"], file["scales"]) == (["Votes", "Blank"], [10])
    printed = wom("import", path, "--into", tmp_path / "s.db").stdout
    assert "Verdict, out of 10" in printed
    assert "Votes, Blank" in printed


def test_an_email_address_is_never_an_id(write, read):
    path = write(f"review_id,hotel,review\nal@example.com,Acorn,{A}\nal@example.com,Acorn,{B}")
    assert len(read(path)) == 2
    for options in ([], ["--column", "review_id=review_id"]):
        assert "example.com" not in str(read(path, *options))


@pytest.mark.parametrize(
    ("names", "entities"),
    [
        (["Acorn_reviews_202610.csv", "Acorn_reviews_202611.csv"], ["Acorn"]),
        (
            ["Acorn page 1.csv", "Acorn-page2.csv", "Acorn reviews 3.csv", "Acorn (4).csv"],
            ["Acorn"],
        ),
        (["Acorn March 2026.csv", "Acorn_reviews_april.csv", "Acorn-2026-Q3.csv"], ["Acorn"]),
        (["Acorn_export_2026-03-01_10-22-11.csv", "Acorn 01.04.2026.csv"], ["Acorn"]),
        (["Pixel 8 reviews.csv", "Pixel 9 reviews.csv"], ["Pixel 8", "Pixel 9"]),
        (["Acorn/reviews.csv", "Acorn/reviews-2.csv", "Oak/reviews.csv"], ["Acorn", "Oak"]),
        (["2026-01/reviews.csv", "2026-02/reviews.csv"], ["reviews"]),
    ],
)
def test_pages_and_months_are_one_source(names, entities, write, tmp_path):
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
    inputs = read_inputs([write(f"review\n{A}", name) for name in names], ReadOptions())
    assert sorted({one.entity_name for one in inputs}) == entities
    assert len({one.source for one in inputs}) == len(entities)


def test_a_wrong_option_names_the_right_ones(write, refusal):
    path = write(f"hotel,text\nAcorn,{A}")
    assert "It has hotel, text" in refusal(path, "--column", "text=body")
    assert "entity_name" in refusal(path, "--column", "place=hotel")


def test_a_file_about_one_thing_is_named_after_the_file(write, read):
    reviews = write(
        f"Reviewer,Stars,Review\nAl,5,{A}\nBo,2,{B}", "Acorn_Inn_reviews_2024-05-01.csv"
    )
    faqs = write("Question,Answer\nIs there parking?,Yes.", "faqs.csv")
    assert {review["entity_name"] for review in read(faqs, reviews)} == {"Acorn Inn"}
    assert {review["entity_name"] for review in read(reviews, "--name", "Oak")} == {"Oak"}


def test_names_and_aliases_are_joined_from_a_second_file(write, read):
    reviews = write(f"listing_id,id,comments\n9007199254740993,1,{A}\n9007199254740992,2,{B}")
    listings = write(
        "id,name,host_name,aliases\n9007199254740992,Loft,Al,\n"
        "9007199254740993,Loft,Bo,Top floor|The Attic\n5,Unreviewed,Cy,",
        "listings.csv",
    )
    stored = read(reviews, "--entities", listings)
    assert [(r["entity_id"], r["entity_name"], r["aliases"]) for r in stored] == [
        ("9007199254740993", "Loft", ["Top floor", "The Attic"]),
        ("9007199254740992", "Loft", []),
    ]


def test_a_second_file_is_joined_on_the_id_that_it_has(write, read):
    reviews = write(f"item_id,isbn,review\n1,b7,{A}\n2,b7,{B}")
    stored = read(reviews, "--entities", write("isbn,title\nb7,Ferns", "books.csv"))
    assert summary(stored) == [("Ferns", A), ("Ferns", B)]


def test_faqs_and_aliases_find_their_entity_by_name(write, read):
    reviews = write(f"hotel_id,hotel_name,text\nh1,Acorn,{A}")
    faqs = write("hotel,question,answer\nACORN,Is there parking?,Yes.", "faqs.csv")
    stored = read(faqs, reviews, "--entities", write("name,aka\nAcorn,The Nut", "names.csv"))
    assert [(r["entity_id"], r["entity_name"], r["aliases"]) for r in stored] == [
        ("h1", "Acorn", ["The Nut"])
    ] * 2


def test_liked_and_disliked_are_one_review(write, read):
    path = write(
        "Hotel_Name,Negative_Review,Positive_Review,Tags\n"
        f"Acorn,{B},{A},\"[' Leisure trip ', ' Couple ', ' Double Room ']\"\n"
        f"Acorn,No Negative,{C},\n"
    )
    both, liked = read(path)
    assert [(both["text"][start:end], side) for start, end, side, _ in both["parts"]] == [
        (A, "liked"),
        (B, "disliked"),
    ]
    assert (both["traveller_type"], liked["text"]) == ("couple", C)


def test_a_box_that_most_leave_blank_is_still_read(write, read):
    rows = "".join(f"Acorn,Room {n} was quiet.,{'No' if n else B}\n" for n in range(10))
    assert read(write("hotel,pros,cons\n" + rows))[0]["text"].endswith(B)


def test_a_place_in_a_url_and_a_relative_date(write, read):
    path = write(
        "caption,relative_date,retrieval_date,url_source\n"
        f"{A},2 weeks ago,2021-01-20 19:24:18,https://www.google.com/maps/place/Caf%C3%A9+Oak/@1"
    )
    [review] = read(path)
    assert (review["entity_name"], review["date"]) == ("Café Oak", "2021-01-06")
