import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordofmouth import Assistant
from wordofmouth.ingest.importing import put_review

QUIET = "Is the Harbour Light quiet?"
TWO_TOPICS = "How are the breakfast and the wifi at the Harbour Light?"
WRITER = {"Authorization": "Bearer secret"}


def ask(client, **body):
    response = client.post("/v1/answer", json=body)
    assert response.status_code == 200, response.text
    return response.json()


def test_a_request_has_the_librarys_arguments(service, assistant):
    filters = {"min_rating": 4, "since": "2026-01-01"}
    turns = [{"speaker": "U", "text": "Is the breakfast good?"}]
    expected = assistant.answer(turns, "juniper-b&b", filters=filters).to_dict()
    assert expected["status"] == "answered" and expected["entities"][0]["reviews"] < 12
    answer = ask(service, turns=turns, entity="juniper-b&b", style="counted", filters=filters)
    assert answer == expected | {"evidence_total": len(expected["evidence"])}


@settings(max_examples=12)
@given(limit=st.integers(1, 12), question=st.sampled_from([QUIET, TWO_TOPICS]))
def test_pages_add_up_to_the_evidence_and_keep_the_counts(service, assistant, limit, question):
    whole = assistant.answer(question).to_dict()
    pages = [ask(service, question=question, limit=limit)]
    while "next_offset" in pages[-1]:
        pages.append(ask(service, question=question, limit=limit, offset=pages[-1]["next_offset"]))
    assert [item for page in pages for item in page["evidence"]] == whole["evidence"] != []
    for page in pages:
        assert 0 < len(page["evidence"]) <= limit
        assert (page["text"], page["entities"]) == (whole["text"], whole["entities"])
    for number, topic in enumerate(whole.get("topics", [])):
        paged = [item for page in pages for item in page["topics"][number]["evidence"]]
        assert sorted(paged, key=json.dumps) == sorted(topic["evidence"], key=json.dumps)
        assert all(page["topics"][number]["entities"] == topic["entities"] for page in pages)


def test_evidence_is_capped_by_default_and_counts_are_not(start, writable):
    for number in range(70):
        review = {"entity_id": "inn", "review_id": number, "text": "The room was very quiet."}
        put_review(writable.store, review)
    answer = ask(start(writable), question="Is the room quiet?", entity="inn")
    assert (len(answer["evidence"]), answer["evidence_total"], answer["next_offset"]) == (
        50,
        70,
        50,
    )
    assert answer["entities"][0]["mentions"] == 70


def test_a_batch_gives_each_answer_in_order(service):
    turns = [{"speaker": "U", "text": "Is the Old Mill clean?"}]
    answers = service.post("/v1/answers", json={"dialogues": [QUIET, turns, "Thanks!"]}).json()
    singles = [{"question": QUIET}, {"turns": turns}, {"question": "Thanks!"}]
    assert answers == {"answers": [ask(service, **single) for single in singles]}


def test_half_an_emoji_is_taken_as_the_library_takes_it(service, assistant):
    body = json.dumps({"question": f"{QUIET} \ud83d"})
    answer = service.post("/v1/answer", content=body, headers={"Content-Type": "application/json"})
    assert answer.json()["text"] == assistant.answer(f"{QUIET} \ud83d").text


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("answer", {}, 422, "exactly one"),
        ("answer", {"question": QUIET, "turns": []}, 422, "exactly one"),
        ("answer", {"question": " "}, 422, "empty"),
        ("answer", {"question": "a" * 20_001}, 422, "Shorten it to 20000"),
        ("answer", {"turns": [{"speaker": "U", "text": "a"}] * 1001}, 422, "last 1000"),
        ("answer", {"turns": [{"speaker": "S", "text": "a"}]}, 422, "not the user's"),
        ("answer", {"turns": [{"speaker": "U"}]}, 422, "turns.0.text"),
        ("answer", {"question": QUIET, "filter": {}}, 422, "body.filter"),
        ("answer", {"question": QUIET, "filters": {"since": "May"}}, 422, "YYYY-MM-DD"),
        ("answer", {"question": QUIET, "style": "terse"}, 422, "'counted'"),
        ("answer", {"question": QUIET, "limit": 1001}, 422, "1000"),
        ("answer", {"question": QUIET, "entity": "Nowhere"}, 404, "Nowhere"),
        ("answers", {"dialogues": [QUIET, ""]}, 422, "Dialogue 2"),
        ("answers", {"dialogues": [[{"speaker": "U"}]]}, 422, "dialogues.0.0.text"),
        ("answers", {"dialogues": [QUIET] * 257}, 422, "256"),
        ("answerz", {}, 404, "/docs"),
    ],
)
def test_a_bad_request_is_told_its_cause_in_one_line(service, path, body, status, cause):
    response = service.post(f"/v1/{path}", json=body)
    message = response.json()["error"]["message"]
    assert response.status_code == status
    assert cause in message and "\n" not in message and len(message) < 400


@pytest.mark.parametrize(
    "odd", ["\ud83d", "\0", "\x1b[2J\x9b", "9" * 5000, float("nan"), 10**400], ids=range(6)
)
def test_no_odd_value_in_any_field_is_a_server_error(start, writable, odd):
    service = start(writable, write_token="secret")
    review = {"entity_id": "inn", "text": "The breakfast was delicious."}
    tracker = {"latest_message": {"text": QUIET}}
    fields = ("entity_id", "entity_name", "review_id", "text", "date", "rating", "traveller_type")
    requests = [
        *(("PUT", "/v1/reviews", review | {field: odd}) for field in fields),
        *(
            ("POST", "/v1/answer", {"question": QUIET, field: odd})
            for field in ("entity", "offset", str(odd))
        ),
        *(
            ("POST", "/v1/answer", {"question": QUIET, "filters": {field: odd}})
            for field in ("since", "min_rating", "traveller_type")
        ),
        (
            "POST",
            "/v1/chat/completions",
            {"model": odd, "messages": [{"role": "user", "content": odd}]},
        ),
        *(
            (
                "POST",
                "/webhook",
                {
                    "next_action": "action_answer_from_reviews",
                    "tracker": tracker | {"slots": slots},
                },
            )
            for slots in (
                {"wom_entity": odd},
                {"wom_filters": odd},
                {"wom_filters": {"until": odd}},
            )
        ),
    ]
    headers = WRITER | {"Content-Type": "application/json"}
    for method, path, body in requests:
        response = service.request(method, path, content=json.dumps(body), headers=headers)
        assert response.status_code < 500 and response.text.isprintable(), body
    assert service.get("/v1/entities").status_code == 200


def test_entities_are_listed_and_searched(service):
    listing = service.get("/v1/entities").json()
    assert listing["total"] == len(listing["entities"]) == 6
    page = service.get("/v1/entities", params={"limit": 2, "offset": 3}).json()
    assert page["entities"] == listing["entities"][3:5]
    assert service.get("/v1/entities", params={"q": "junip"}).json()["entities"] == [
        {"id": "juniper-b&b", "name": "Juniper B&B", "kind": "hotel", "reviews": 12}
    ]


def test_a_summary_is_the_librarys(service, assistant):
    summary = service.get("/v1/summary", params={"entity": "Old Mill", "min_rating": 3, "limit": 4})
    page, whole = summary.json(), assistant.summary("Old Mill", {"min_rating": 3}, 4).to_dict()
    assert (page["text"], page["evidence_total"]) == (whole["text"], len(whole["evidence"]))
    assert page["evidence"] == whole["evidence"][:8]
    for theme, own in zip(page["themes"], whole["themes"], strict=True):
        assert theme == own | {"evidence": [e for e in own["evidence"] if e["citation"] <= 8]}
        assert theme["evidence"][0] == own["evidence"][0]


def test_evidence_leads_to_its_place_in_the_review(service):
    item = next(e for e in ask(service, question=QUIET)["evidence"] if e["kind"] == "review")
    key = {"entity_id": item["entity"], "review_id": item["doc_id"]}
    assert (
        service.get("/v1/reviews", params=key).json()["text"][slice(*item["span"])] == item["text"]
    )


def test_reviews_that_share_an_id_are_reached_by_their_uid(start, wom, write, tmp_path):
    store, texts = tmp_path / "store.db", {"The room was very quiet.", "We had a very quiet room."}
    for number, text in enumerate(texts):
        export = write(f"id,hotel,review\n1,Alder Inn,{text}\n", f"{number}.csv")
        assert wom("import", export, "--into", store).exit_code == 0
    with Assistant.open(store) as assistant:
        client = start(assistant, write_token="secret")
        evidence = ask(client, question="Is the room quiet?")["evidence"]
        keys = [{"entity_id": item["entity"], "review_id": item["uid"]} for item in evidence]
        assert {client.get("/v1/reviews", params=key).json()["text"] for key in keys} == texts
        unclear = client.get("/v1/reviews", params=keys[0] | {"review_id": "1"})
        assert unclear.status_code == 422 and "uid" in unclear.text
        assert client.delete("/v1/reviews", params=keys[0], headers=WRITER).status_code == 204
        assert [client.get("/v1/reviews", params=key).status_code for key in keys] == [404, 200]


@pytest.mark.parametrize("entity_id", ["hotel/1", "../a?b=c&d#e", "100% café+😀"])
def test_a_write_shows_in_the_next_answer_of_every_replica(start, writable, store_copy, entity_id):
    key = {"entity_id": entity_id, "review_id": "r/1"}
    review = key | {"entity_name": "Kestrel Lodge", "text": "The breakfast was delicious."}
    first = start(writable, write_token="secret")

    def put(fields):
        return first.put("/v1/reviews", json=fields, headers=WRITER).json()["status"]

    with Assistant.open(store_copy) as replica:
        second = start(replica)

        def counts():
            [tally] = ask(second, question="Is the breakfast good?", entity=entity_id)["entities"]
            return tally["reviews"], tally["positive"], tally["negative"]

        assert (put(review), put(review), counts()) == ("new", "unchanged", (1, 1, 0))
        assert put(review | {"text": "The breakfast was terrible."}) == "changed"
        assert counts() == (1, 0, 1)
        assert first.delete("/v1/reviews", params=key, headers=WRITER).status_code == 204
        assert counts() == (0, 0, 0)
        assert first.delete("/v1/reviews", params=key, headers=WRITER).status_code == 404
        assert second.get("/v1/reviews", params=key).status_code == 404
        for status in (204, 404):
            gone = first.delete("/v1/entities", params={"entity_id": entity_id}, headers=WRITER)
            assert gone.status_code == status
        assert second.get("/v1/entities").json()["total"] == 6


def test_a_review_that_would_be_lost_is_refused(start, assistant):
    review = {"entity_id": "juniper-b&b", "text": "The breakfast was delicious."}
    response = start(assistant, token="secret").put("/v1/reviews", json=review, headers=WRITER)
    assert response.status_code == 422 and "wom import" in response.json()["error"]["message"]
