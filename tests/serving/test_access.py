import pytest

QUESTION = {"question": "Is the Harbour Light quiet?"}
REVIEW = {"entity_id": "juniper-b&b", "text": "The garden was lovely."}


def bearer(token):
    return {"Authorization": f"Bearer {token}"} if token else {}


@pytest.mark.parametrize(
    ("tokens", "given", "reading", "writing"),
    [
        ({}, None, 200, 403),
        ({}, "anything", 200, 403),
        ({"token": "r"}, None, 401, 401),
        ({"token": "r"}, "rr", 401, 401),
        ({"token": "r"}, "r", 200, 200),
        ({"write_token": "w"}, None, 200, 401),
        ({"write_token": "w"}, "w", 200, 200),
        ({"token": "r", "write_token": "w"}, "r", 200, 403),
        ({"token": "r", "write_token": "w"}, "w", 200, 200),
    ],
)
def test_tokens(start, writable, tokens, given, reading, writing):
    client = start(writable, **tokens)
    client.headers.update(bearer(given))
    assert client.post("/v1/answer", json=QUESTION).status_code == reading
    assert client.put("/v1/reviews", json=REVIEW).status_code == writing
    assert writable.store.review_count("juniper-b&b") == 12 + (writing == 200)
    deleted = client.delete("/v1/entities", params={"entity_id": "saffron-table"})
    assert deleted.status_code == (204 if writing == 200 else writing)


def test_a_token_guards_every_route_but_those_without_data(start, assistant):
    client = start(assistant, token="secret")
    statuses = {
        (method, path): client.request(method, path).status_code
        for path, methods in client.get("/openapi.json").json()["paths"].items()
        for method in methods
    }
    assert len(statuses) > 12
    assert {route for route, status in statuses.items() if status != 401} == {
        ("get", "/health"),
        ("get", "/ready"),
        ("post", "/v1/embed/answer"),
    }
    assert statuses["post", "/v1/embed/answer"] == 403
    assert client.get("/").status_code == 200
    assert client.get("/static/%2e%2e/app.py").status_code == 404
    assert client.get("/v1/entities", params={"token": "secret"}).status_code == 401
    assert client.get("/v1/entities", headers={"Authorization": b"Bearer \xe9"}).status_code == 401


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("LOCALHOST", 200),
        ("[::1]:8000", 200),
        ("rebound.test", 403),
        ("127.0.0.1.rebound.test:8000", 403),
        ("localhost.rebound.test", 403),
    ],
)
def test_only_this_machines_names_are_served(service, host, status):
    assert service.get("/v1/entities", headers={"Host": host}).status_code == status


@pytest.mark.parametrize("options", [{"allowed_hosts": ("Reviews.test",)}, {"token": "secret"}])
def test_another_name_needs_leave_or_a_token(start, assistant, options):
    headers = {"Host": "reviews.test:8443", **bearer("secret")}
    assert start(assistant, **options).get("/v1/entities", headers=headers).status_code == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://localhost:8000"}, 200),
        ({"Origin": "https://proxy.test", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Origin": "http://localhost:3000"}, 403),
        ({"Origin": "https://other.test"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_other_origins_are_refused(service, headers, status):
    response = service.post(
        "/v1/answer", json=QUESTION, headers={"Host": "localhost:8000"} | headers
    )
    assert response.status_code == status
    assert "access-control-allow-origin" not in response.headers
