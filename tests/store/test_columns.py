"""Columns are recognised by role, in exports shaped like those of many platforms."""

import pytest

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
        f"hotel,text,textTranslated\nAcorn,{A},\nAcorn,La cama era demasiado dura.,{B}\nOak,{C},",
        {"Acorn": [A, B], "Oak": [C]},
        [
            {"place": {"name": "Acorn"}, "text": A, "reply": {"text": REPLY}},
            {"place": {"name": "Acorn"}, "text": B, "replies": [{"text": REPLY}]},
            {"place": {"name": "Oak"}, "text": C},
        ],
    ],
    ids=lambda content: str(content)[:36],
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
        (f"name,text\nAl,{A}\nBo,{B}", "name", "entity_name=", ("reviews", A)),
    ],
)
def test_an_ambiguous_column_is_asked_for(content, choices, option, first, write, refusal, read):
    path = write(content)
    assert f"The choices: {choices}." in refusal(path)
    assert summary(read(path, "--column", option))[0] == first


def test_common_first_names_and_user_names_are_not_taken_for_entities(write, refusal):
    for names in (["John", "Mary", "Sam"] * 10 + list("ABCDEFGH"), ["al84", "bo_77", "cy1990"]):
        rows = "".join(f"{name},Room {number} was quiet.\n" for number, name in enumerate(names))
        assert "The choices: name." in refusal(write("name,review\n" + rows))


def test_an_apis_record_path_is_not_an_entity(write, read):
    reviews = [
        {
            "name": f"accounts/1/locations/2/reviews/{n}",
            "reviewer": {"displayName": "Al"},
            "comment": text,
        }
        for n, text in enumerate((A, B))
    ]
    assert summary(read(write({"reviews": reviews}, "Acorn.json"))) == [("Acorn", A), ("Acorn", B)]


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


def test_a_place_in_a_url_and_a_relative_date(write, read):
    path = write(
        "caption,relative_date,retrieval_date,url_source\n"
        f"{A},2 weeks ago,2021-01-20 19:24:18,https://www.google.com/maps/place/Caf%C3%A9+Oak/@1"
    )
    [review] = read(path)
    assert (review["entity_name"], review["date"]) == ("Café Oak", "2021-01-06")
