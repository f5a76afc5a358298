"""Every count of an answer leads to just the reviews that it counts."""

import pytest

SIDES = ("positive", "negative", "mixed", "neutral", "yes", "no")


def listed_reviews(service, question, **narrowing):
    reply = service.post("/v1/answer", json={"question": question, "limit": 1000, **narrowing})
    return {item["doc_id"] for item in reply.json()["evidence"] if item["kind"] == "review"}


@pytest.mark.parametrize(
    "question",
    [
        "Is the Harbour Light quiet?",
        "Is the Old Mill clean, and how is the breakfast?",
        "Which has better service, Saffron Table or Luca's?",
        "Which hotel is quietest?",
        "Tell me about the Old Mill",
        "Has the Harbour Light got better?",
    ],
)
def test_each_count_lists_that_many_reviews(service, question):
    answer = service.post("/v1/answer", json={"question": question}).json()
    parts = answer.get("themes") or answer.get("periods") or answer.get("topics")
    counts = [
        (tally, {"of_part": index if parts else None, "of_entity": tally.get("id")})
        for index, part in enumerate(parts or [answer])
        for tally in part.get("entities", [part])
    ]
    assert any(tally["mentions"] for tally, _ in counts)
    for tally, narrowing in counts:
        assert len(listed_reviews(service, question, **narrowing)) == tally["mentions"]
        for side in tally.keys() & SIDES:
            assert len(listed_reviews(service, question, of_side=side, **narrowing)) == tally[side]


def test_a_part_that_the_answer_lacks_is_refused(service):
    reply = service.get("/v1/summary", params={"entity": "Old Mill", "of_part": 99})
    assert reply.status_code == 422 and "of_part is 99" in reply.json()["error"]["message"]


def test_the_filter_choices_are_those_of_the_entitys_reviews(service):
    choices = service.get("/v1/filters", params={"entity": "Harbour Light"}).json()
    assert (choices["since"], choices["until"]) == ("2026-01-18", "2026-12-06")
    assert choices["scales"] == [5] and {"business", "couple"} <= set(choices["traveller_types"])
