"""The API reference, and the service as other sites' pages meet it."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

QUIET = "Is the Harbour Light quiet?"


@pytest.fixture
def other_site(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_the_reference_lists_every_route(visit, service):
    page = visit(service, "/docs")
    for path, methods in service.get("/openapi.json").json()["paths"].items():
        for method in methods:
            heading = page.get_by_role("heading", name=f"{method.upper()} {path}", exact=True)
            expect(heading).to_be_visible()


def test_no_other_origin_gets_in_through_the_browser(browser, start, assistant, other_site):
    service = start(assistant)
    with browser.new_page() as page:
        rebound = page.goto(f"http://rebound.test:{service.base_url.port}/v1/entities")
        assert rebound.status == 403

        page.goto(other_site)
        outcomes = page.evaluate(
            """([url, body]) => Promise.allSettled([
                fetch(`${url}/v1/entities`),
                fetch(`${url}/v1/answer`, {method: "POST", body, mode: "no-cors"}),
                fetch(`${url}/v1/answer`, {
                    method: "POST", body, headers: {"Content-Type": "application/json"}}),
            ]).then(all => all.map(one => one.status))""",
            [service.url, json.dumps({"question": QUIET})],
        )
    assert outcomes == ["rejected"] * 3
    metrics = service.get("/metrics").text
    assert 'code="403",route="/v1/answer"' in metrics and 'code="200"' not in metrics


def test_the_reference_sends_requests(visit, start, assistant, size):
    page = visit(start(assistant, token="secret"), "/docs", size)

    def route(name):
        section = page.locator("section", has=page.get_by_role("heading", name=name, exact=True))
        section.get_by_text("Try it").click()
        return section

    asking = route("POST /v1/answer")
    asking.get_by_role("button", name="Send").click()
    expect(asking.get_by_role("status")).to_contain_text("401")
    page.get_by_label("Token").fill("secret")
    asking.get_by_role("button", name="Send").click()
    expect(asking.get_by_role("status")).to_contain_text('"id": "harbour-light-hotel"')
    searching = route("GET /v1/entities")
    searching.get_by_label("q", exact=True).fill("Juniper B&B")
    searching.get_by_role("button", name="Send").click()
    expect(searching.get_by_role("status")).to_contain_text('"id": "juniper-b&b"')
    page.check_usable()


def shop_page(folder, service):
    (folder / "index.html").write_text(
        '<!doctype html><html lang="en"><title>Shop</title><style>p { display: none }</style>'
        '<main><h1>A room</h1><wom-box entity="juniper-b&amp;b"></wom-box></main>'
        f'<script type="module" src="{service.url}/static/box.js"></script>'
    )


def test_one_script_tag_puts_the_box_on_a_listed_site(
    visit, start, assistant, other_site, tmp_path, size
):
    service = start(assistant, token="secret", embed_origins=(other_site[:-1],), embed_rate=3)
    shop_page(tmp_path, service)
    page = visit(service, other_site, size)
    box = page.get_by_label("Ask what the reviews say")
    box.fill("Is it quiet?")
    box.press("Enter")
    answer = assistant.answer("Is it quiet?", "juniper-b&b")
    expect(page.locator("figcaption")).to_contain_text("Juniper B&B")
    page.get_by_label("Open source 1").click()
    expect(page.locator(".quote p")).to_contain_text(answer.evidence[0].text)
    page.locator("figcaption button").click()
    expect(page.locator(".evidence li").first).to_be_visible()
    page.check_usable()

    page.locator("wom-box").evaluate("box => box.setAttribute('entity', 'saffron-table')")
    expect(page.locator(".answer")).to_have_count(0)
    box.fill("Is the food good?")
    box.press("Enter")
    expect(page.locator("figcaption")).to_contain_text("Saffron Table")
    box.fill("And the service?")
    box.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("too many questions")


def test_an_unlisted_site_gets_no_box(visit, start, assistant, other_site, tmp_path):
    service = start(assistant, embed_origins=("https://shop.example",))
    shop_page(tmp_path, service)
    page = visit(service, other_site)
    assert page.evaluate("customElements.get('wom-box')") is None
