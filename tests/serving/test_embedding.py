"""The route for a question box on another site."""

import pytest

from wordofmouth.serving import embedding

ROUTE, SHOP = "/v1/embed/answer", "https://shop.test"
QUESTION = {"question": "Is it quiet?", "entity": "harbour-light-hotel"}
FROM_SHOP = {"Origin": SHOP, "Sec-Fetch-Site": "cross-site"}
SHARED = "access-control-allow-origin"


@pytest.fixture
def box(start, assistant):
    def box(**options):
        client = start(
            assistant, token="secret", embed_origins=("HTTPS://Shop.test:443/",), **options
        )
        client.headers.update(FROM_SHOP)
        return client

    return box


def test_a_listed_site_asks_without_a_token_and_can_do_nothing_else(box, assistant):
    client = box()
    preflight, answer = client.options(ROUTE), client.post(ROUTE, json=QUESTION)
    assert (preflight.status_code, preflight.headers[SHARED]) == (204, SHOP)
    assert answer.headers[SHARED] == SHOP
    assert answer.json()["text"] == assistant.answer(*QUESTION.values()).text
    assert client.post(ROUTE, json=QUESTION | {"style": "llm"}).status_code == 422
    assert client.post(ROUTE, content=b" " * 2**17).status_code == 413
    assert client.put(ROUTE, json=QUESTION).status_code == 405
    for other in (client.post("/v1/answer", json=QUESTION), client.get("/v1/entities")):
        assert other.status_code == 403 and SHARED not in other.headers


@pytest.mark.parametrize("origin", ["http://shop.test", "https://shop.test.other.test", "null"])
def test_other_sites_are_refused(box, origin):
    refused = box().post(ROUTE, json=QUESTION, headers={"Origin": origin})
    assert refused.status_code == 403 and SHARED not in refused.headers


def test_nothing_is_shared_until_a_site_is_listed(service, box):
    assert service.post(ROUTE, json=QUESTION, headers=FROM_SHOP).status_code == 403
    policies = [
        c.get("/static/index.html").headers["cross-origin-resource-policy"]
        for c in (service, box())
    ]
    assert policies == ["same-origin", "cross-origin"]


def statuses(client, *addresses):
    headers = ({"X-Forwarded-For": address} for address in addresses)
    return [client.post(ROUTE, json=QUESTION, headers=one).status_code for one in headers]


def test_a_visitor_is_limited_whatever_address_they_claim(box):
    client = box(embed_rate=2)
    assert statuses(client, "192.0.2.1", "192.0.2.2", "192.0.2.3") == [200, 200, 429]
    refused = client.post(ROUTE, json=QUESTION)
    assert 0 < int(refused.headers["Retry-After"]) <= 60 and refused.headers[SHARED] == SHOP


def test_the_limit_starts_afresh(box, monkeypatch):
    monkeypatch.setattr(embedding, "WINDOW_SECONDS", 0)
    assert statuses(box(embed_rate=1), "", "") == [200, 200]


def test_a_listed_proxy_tells_visitors_apart(box):
    client = box(embed_rate=1, proxies=("127.0.0.1",))
    assert statuses(client, "192.0.2.1", "192.0.2.2", "192.0.2.9, 192.0.2.1") == [200, 200, 429]
    assert statuses(client, "2001:db8::1", "2001:db8:1::1", "2001:db8::2") == [200, 200, 429]
