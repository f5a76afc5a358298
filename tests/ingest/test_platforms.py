"""Each known platform's export, in its own shape, gives the same two reviews."""

import pytest

from wordofmouth.ingest.exports.entries import Entry
from wordofmouth.ingest.exports.inputs import ReadOptions, read_inputs
from wordofmouth.ingest.profiles import profiles

A, B = "The handle is very sturdy.", "It broke in the first week."
REPLY = "Thank you, we are always glad to help."
DAY, TIME, SECONDS = "2024-03-05", "2024-03-05T10:00:00Z", 1709632800
BOTH = [(1, A, 5), (2, B, 2)]
WORDS = {5: "FIVE", 2: "TWO"}


def each(record):
    return [record(*review) for review in BOTH]


def lines(header, row, *more):
    return "\n".join([header, *each(row), *more])


def label(value):
    return {"label": str(value)}


def business_profile(location):
    def review(n, text, stars):
        return {
            "name": f"accounts/1/locations/{location}/reviews/r{n}",
            "reviewer": {"displayName": "Al"},
            "starRating": WORDS[stars],
            "comment": text,
            "createTime": TIME,
            "reviewReply": {"comment": REPLY},
        }

    return {"reviews": each(review)}


def feed(n, text, stars):
    return {
        "author": {"name": label("Al"), "uri": label("https://example.com/al")},
        "updated": label(TIME),
        "im:rating": label(stars),
        "id": label(f"r{n}"),
        "title": label(text),
        "content": label(text) | {"attributes": {"type": "text"}},
        "link": {"attributes": {"href": "https://example.com/review"}},
    }


def g2(n, text, stars):
    answers = {
        "love": {"text": "What do you like best?", "value": text},
        "hate": {"text": "What do you dislike?", "value": "Nothing"},
    }
    about = {"product_name": "Acorn", "star_rating": stars, "submitted_at": TIME, "user_name": "Al"}
    return {
        "id": f"r{n}",
        "type": "survey_responses",
        "attributes": about | {"comment_answers": answers},
    }


# Each has its platform, what it calls its entity, whether it has review ids, and its content.
EXPORTS = [
    ("google", "Acorn", True, business_profile(7)),
    (
        "google",
        "Fern Cafe",
        False,
        {
            "type": "FeatureCollection",
            "features": each(
                lambda n, text, stars: {
                    "geometry": {"coordinates": [0, 0], "type": "Point"},
                    "type": "Feature",
                    "properties": {
                        "date": TIME,
                        "five_star_rating_published": stars,
                        "review_text_published": text,
                        "location": {"name": "Fern Cafe", "address": "1 Mill St"},
                        "questions": [{"question": "Meal type", "selected_option": "Lunch"}],
                    },
                }
            ),
        },
    ),
    (
        "google",
        "Fern Cafe",
        True,
        {
            "id": "p1",
            "rating": 4.4,
            "displayName": {"text": "Fern Cafe"},
            "reviews": each(
                lambda n, text, stars: {
                    "name": f"places/p1/reviews/r{n}",
                    "rating": stars,
                    "publishTime": TIME,
                    "text": {"text": text},
                    "originalText": {"text": text},
                    "authorAttribution": {"displayName": "Al"},
                }
            ),
        },
    ),
    (
        "play-console",
        "com.example.fern",
        True,
        lines(
            "Package Name,Device,Review Submit Date and Time,Review Last Update Date and Time,"
            "Star Rating,Review Title,Review Text,Developer Reply Text,Review Link",
            lambda n, text, stars: (
                f"com.example.fern,a{n},{TIME},2025-01-01T00:00:00Z,{stars},,{text},"
                f'"{REPLY}",https://example.com/details?reviewId=r{n}&corpus=PUBLIC'
            ),
        ).encode("utf-16"),
    ),
    (
        "play-console",
        "Acorn",
        True,
        {
            "reviews": each(
                lambda n, text, stars: {
                    "reviewId": f"r{n}",
                    "comments": [
                        {
                            "userComment": {
                                "text": text,
                                "starRating": stars,
                                "lastModified": {"seconds": SECONDS},
                            }
                        },
                        {"developerComment": {"text": REPLY}},
                    ],
                }
            )
        },
    ),
    (
        "app-store",
        "Acorn",
        True,
        {
            "links": {"self": "https://example.com"},
            "data": each(
                lambda n, text, stars: {
                    "type": "customerReviews",
                    "id": f"r{n}",
                    "attributes": {
                        "rating": stars,
                        "title": "",
                        "body": text,
                        "reviewerNickname": "Al",
                        "createdDate": TIME,
                    },
                }
            ),
        },
    ),
    (
        "app-store",
        "Acorn",
        True,
        {
            "feed": {
                "title": label("Customer Reviews"),
                "link": [{"attributes": {"rel": "self"}}],
                "entry": [
                    {"im:name": label("Acorn"), "title": label("Acorn by Oak Ltd")},
                    *each(feed),
                ],
            }
        },
    ),
    (
        "trustpilot",
        "Fern",
        True,
        lines(
            "Review Id,Review Created (UTC),Review Username,Review Content,Review Stars,"
            "Company Response,Domain Url,Webshop Name,Business Unit Id,"
            "Tags,Location Name,Location Id",
            lambda n, text, stars: (
                f'r{n},{DAY} 10:00:00,Al,{text},{stars},"{REPLY}",fern.test,Fern,b1,family,,'
            ),
        ),
    ),
    (
        "trustpilot",
        "Fern",
        True,
        {
            "reviews": each(
                lambda n, text, stars: {
                    "id": f"r{n}",
                    "consumer": {"displayName": "Al"},
                    "stars": stars,
                    "text": text,
                    "status": "active",
                    "businessUnit": {"id": "b1", "displayName": "Fern"},
                    "createdAt": TIME,
                    "companyReply": {"text": REPLY},
                }
            )
        },
    ),
    (
        "yotpo",
        "Fern Mug",
        True,
        lines(
            "Review ID,Review Creation Date,Review Type,Review Status,Review Score,Review Content,"
            "Comment Content,Comment Date,Reviewer Display Name,"
            "Product ID,Product Title,Product SKU",
            lambda n, text, stars: (
                f"r{n},{DAY},Product review,Published,{stars},{text},"
                f'"{REPLY}",2025-01-01,Al,7,Fern Mug,M{n}'
            ),
            f"r3,{DAY},Product review,Rejected,5,Buy cheap pills here.,,,Bo,7,Fern Mug,M1",
        ),
    ),
    (
        "yotpo",
        "Shop",
        True,
        {
            "reviews": each(
                lambda n, text, stars: {
                    "id": f"r{n}",
                    "content": text,
                    "score": stars,
                    "votes_up": 0,
                    "created_at": TIME,
                    "sku": "yotpo_site_reviews",
                    "name": "Al",
                    "deleted": False,
                }
            )
        },
    ),
    (
        "judgeme",
        "fern mug",
        False,
        lines(
            "title,body,rating,review_date,source,curated,reviewer_name,"
            "product_id,product_handle,reply,location",
            lambda n, text, stars: (
                f',{text},{stars},{DAY} 10:00:00 UTC,web,not-yet,Al,7,fern-mug,"{REPLY}",York'
            ),
            f",Buy cheap pills here.,5,{DAY},web,spam,Bo,7,fern-mug,,",
        ),
    ),
    (
        "woocommerce",
        "MUG",
        True,
        lines(
            "comment_ID,comment_post_ID,product_SKU,comment_author,comment_date,comment_content,"
            "comment_approved,comment_parent,user_id,rating",
            lambda n, text, stars: f"r{n},7,MUG,Al,{DAY} 10:00,{text},1,0,0,{stars}",
            f'r3,7,MUG,Shop,{DAY},"{REPLY}",1,r1,1,',
            f"r4,7,MUG,Bo,{DAY},Buy cheap pills here.,spam,0,0,5",
            f"r5,7,MUG,Cy,{DAY},This is not checked yet.,0,0,0,5",
        ),
    ),
    (
        "woocommerce",
        "Fern Mug",
        True,
        each(
            lambda n, text, stars: {
                "id": f"r{n}",
                "date_created": TIME,
                "date_created_gmt": TIME,
                "product_id": 7,
                "status": "approved",
                "product_name": "Fern Mug",
                "reviewer": "Al",
                "review": f"<p>{text}</p>\n",
                "rating": stars,
            }
        ),
    ),
    (
        "amazon",
        "B0PARENT",
        False,
        each(
            lambda n, text, stars: {
                "rating": stars,
                "title": text,
                "text": text,
                "images": [],
                "asin": f"B0CHILD{n}",
                "parent_asin": "B0PARENT",
                "user_id": "U1",
                "timestamp": SECONDS * 1000,
            }
        ),
    ),
    (
        "steam",
        "Acorn",
        True,
        {
            "success": 1,
            "query_summary": {"review_score": 8},
            "reviews": each(
                lambda n, text, stars: {
                    "recommendationid": f"r{n}",
                    "author": {"steamid": "76"},
                    "review": text,
                    "voted_up": stars > 3,
                    "timestamp_created": SECONDS,
                    "weighted_vote_score": "0.5",
                    "developer_response": REPLY,
                }
            ),
        },
    ),
    (
        "steam",
        "Moon Fern",
        False,
        lines(
            "date_posted,hour_played,recommendation,review,title",
            lambda n, text, stars: f"{DAY},{n},Recommended,{text},Moon Fern",
        ),
    ),
    (
        "booking",
        "Acorn",
        False,
        lines(
            "Review date,Guest name,Reservation number,Review title,"
            "Positive review,Negative review,"
            "Review score,Staff,Location,Property reply",
            lambda n, text, stars: f'{DAY} 10:00:00,Al,40000{n},,{text},,{stars},7.5,10,"{REPLY}"',
        ),
    ),
    (
        "booking",
        "Acorn",
        True,
        {
            "data": {
                "reviews": each(
                    lambda n, text, stars: {
                        "review_id": f"r{n}",
                        "created_timestamp": f"{DAY} 10:00:00",
                        "reviewer": {"name": "Al"},
                        "content": {"negative": text},
                        "scoring": {"review_score": stars, "staff": 10},
                        "reply": {"text": REPLY},
                    }
                )
            }
        },
    ),
    (
        "airbnb",
        "7",
        True,
        lines(
            "listing_id,id,date,reviewer_id,reviewer_name,comments",
            lambda n, text, stars: f"7,r{n},{DAY},9,Al,{text}",
        ),
    ),
    (
        "tripadvisor",
        "Fern Cafe",
        True,
        {
            "data": each(
                lambda n, text, stars: {
                    "id": f"r{n}",
                    "location_id": 7,
                    "published_date": TIME,
                    "travel_date": "2024-01-31",
                    "rating": stars,
                    "text": text,
                    "trip_type": "Couples",
                    "user": {"username": "Al"},
                    "owner_response": {"text": REPLY},
                    "url": f"https://example.com/ShowUserReviews-d7-r900{n}-Fern_Cafe-York.html",
                }
            )
        },
    ),
    (
        "yelp",
        "b7",
        True,
        each(
            lambda n, text, stars: {
                "review_id": f"r{n}",
                "user_id": "u1",
                "business_id": "b7",
                "stars": stars,
                "useful": 0,
                "funny": 0,
                "text": text,
                "date": f"{DAY} 10:00:00",
            }
        ),
    ),
    (
        "yelp",
        "fern cafe york",
        True,
        {
            "total": 2,
            "reviews": each(
                lambda n, text, stars: {
                    "id": f"r{n}",
                    "url": f"https://example.com/biz/fern-cafe-york?hrid=r{n}",
                    "text": text,
                    "rating": stars,
                    "time_created": f"{DAY} 10:00:00",
                    "user": {"id": "u1", "name": "Al"},
                }
            ),
        },
    ),
    ("g2", "Acorn", True, {"data": each(g2)}),
    (
        "g2",
        "Acorn",
        False,
        lines(
            "Date,Name,Company,Rating,"
            "What do you like best about Acorn?,What do you dislike about Acorn?",
            lambda n, text, stars: f"{DAY},Al,Employer {n},{stars},{text},",
        ),
    ),
    (
        "capterra",
        "Fern",
        False,
        "Capterra-Fern\n"
        + lines(
            "Job Title,Company,Used For,Overall,Pros,Cons,Rating,Date",
            lambda n, text, stars: (
                f"Owner,Employer {n},{n} years,Overall: {text},Pros: N/A,Cons: None,{stars},{DAY}"
            ),
        ),
    ),
]


@pytest.mark.parametrize(
    ("platform", "name", "has_ids", "content"), EXPORTS, ids=[e[0] for e in EXPORTS]
)
def test_an_export_gives_its_reviews_and_nothing_else(platform, name, has_ids, content, write):
    [one] = read_inputs([write(content, "Acorn.export")], ReadOptions())
    kept = [e for _, e in one.entries() if isinstance(e, Entry) and not e.deleted]
    scale = {"booking": 10, "steam": None, "airbnb": None}.get(platform, 5)
    assert one.platform == platform
    assert {entry.entity.name or entry.entity.id for entry in kept} == {name}
    assert [
        (d.doc_id, d.text, d.date, d.rating, d.scale, d.language)
        for d in (e.document for e in kept)
    ] == [
        (f"r{n}" if has_ids else "", text, DAY, scale and stars, scale, "en")
        for n, text, stars in BOTH
    ]


def test_every_platform_is_tried():
    assert {profile.platform for profile in profiles()} == {export[0] for export in EXPORTS}


def test_a_feed_of_one_review(write, read):
    assert [r["text"] for r in read(write({"feed": {"entry": feed(1, A, 5)}}))] == [A]


def test_takeout_pages_are_joined_by_location_and_named_from_beside_them(write, read, tmp_path):
    paths = []
    for location in (7, 8):
        (tmp_path / f"location-{location}").mkdir()
        for name, review in zip(
            ("reviews", "reviews-AbC_9-x"), business_profile(location)["reviews"], strict=True
        ):
            paths.append(write({"reviews": [review]}, f"location-{location}/{name}.json"))
    paths.append(write({"name": "locations/7", "title": "Fern Cafe"}, "location-7/data.json"))
    assert [(r["entity_id"], r["entity_name"]) for r in read(*paths)] == [
        *[("7", "Fern Cafe")] * 2,
        *[("8", "8")] * 2,
    ]


@pytest.mark.parametrize("maker", ["store", "brand"])
def test_a_product_is_named_by_its_title_and_not_its_maker(maker, write, read):
    [reviews] = (export[3] for export in EXPORTS if export[0] == "amazon")
    meta = write([{maker: "Fern", "title": "Fern Mug", "parent_asin": "B0PARENT"}], "meta.json")
    assert {r["entity_name"] for r in read(write(reviews), "--entities", meta)} == {"Fern Mug"}


def test_options_overrule_a_profile(write, entries):
    path = write(business_profile(7))
    first, _ = entries(path, name="Oak", columns={"text": "reviewReply.comment"})
    assert (first.entity.id, first.entity.name, first.document.text) == ("", "Oak", REPLY)
