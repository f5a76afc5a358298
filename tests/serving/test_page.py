"""The page, in the Chromium found on PATH."""

import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from wordofmouth import Assistant
from wordofmouth.ingest.importing import put_review

QUIET = "Is the Harbour Light quiet?"
COMPARISON = "Which has better service, Saffron Table or Luca's?"
SIDES = ("positive", "mixed", "neutral", "negative")
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 700}

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "Install Chromium, and put it on PATH."
    # One outside name leads to loopback, as after DNS rebinding. No other name resolves.
    names = "--host-resolver-rules=MAP rebound.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=[names, "--no-proxy-server"]
        )


@pytest.fixture
def visit(browser):
    """Opens a service's page, and fails the test on a script error or a request elsewhere."""
    faults = []
    with browser.new_context() as context:

        def open_page(service, path="/", size=DESKTOP):
            page = context.new_page()
            page.set_viewport_size(size)
            page.on("pageerror", faults.append)
            page.on("console", lambda line: "Security Policy" in line.text and faults.append(line))
            page.on("request", lambda sent: sent.url.startswith(service.url) or faults.append(sent))
            page.goto(service.url + path)
            return page

        yield open_page
    assert faults == []


@pytest.fixture
def other_site(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def ask(page, question):
    before = page.locator(".answer").count()
    page.get_by_label("Your question").fill(question)
    page.keyboard.press("Enter")
    expect(page.locator(".answer")).to_have_count(before + 1)
    return page.locator(".answer").last


def tab_to(page, target, key="Tab"):
    for _ in range(30):
        page.keyboard.press(key)
        if target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"{target} cannot be reached by keyboard")


def overflows(page):
    return page.evaluate(
        "[document.documentElement, document.getElementById('scroller')]"
        ".some(element => element.scrollWidth > element.clientWidth)"
    )


def test_a_conversation_by_keyboard_alone(visit, service, assistant):
    page = visit(service)
    tab_to(page, page.get_by_role("combobox"), "Shift+Tab")
    page.keyboard.type("old mi")
    page.keyboard.press("Enter")
    expect(page.get_by_role("combobox")).to_have_value("The Old Mill Inn")
    page.keyboard.type("Is it clean?\n")

    answer = assistant.answer("Is it clean?", "the-old-mill-inn")
    [tally], cited = answer.entities, answer.evidence[0]
    split = ", ".join(f"{getattr(tally, side)} {side}" for side in SIDES if getattr(tally, side))
    expect(page.locator(".answer .bar")).to_have_accessible_name(split)
    expect(page.locator(".wording")).to_have_text(answer.text.replace("[", "").replace("]", ""))

    citation = page.locator(".wording").get_by_label("Open source 1")
    tab_to(page, citation, "Shift+Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#source mark")).to_have_text(cited.text)
    whole = assistant.store.review(cited.entity, cited.doc_id).text
    expect(page.locator("#source-text")).to_have_text(whole)
    page.keyboard.press("Escape")
    expect(citation).to_be_focused()


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_comparison_has_true_bars_side_by_side(visit, service, assistant, size):
    page = visit(service, size=size)
    bars = ask(page, COMPARISON).locator(".bar").all()
    left, right = (bar.bounding_box() for bar in bars)
    assert left["y"] == right["y"] and left["x"] + left["width"] < right["x"]
    for bar, tally in zip(bars, assistant.answer(COMPARISON).entities, strict=True):
        for side in SIDES:
            width = sum(part.bounding_box()["width"] for part in bar.locator(f".{side}").all())
            share = getattr(tally, side) / tally.mentions
            assert width / left["width"] == pytest.approx(share, abs=0.04)
    assert not overflows(page)
    expect(page.get_by_label("Your question")).to_be_in_viewport()


def test_suggestions_have_answers_and_follow_ups_have_history(visit, service):
    page = visit(service)
    suggestions = page.get_by_role("group", name="Suggested questions").get_by_role("button")
    suggestions.last.click()
    expect(page.locator(".answered .tally")).to_have_count(2)
    ask(page, QUIET)
    expect(ask(page, "Is it clean?").locator("figcaption")).to_contain_text("Harbour Light Hotel")

    page.get_by_role("combobox").click()
    page.get_by_role("option", name="Saffron Table").click()
    expect(ask(page, "Is the food good?").locator("figcaption")).to_contain_text("Saffron Table")
    ask(page, QUIET)
    suggestions.first.click()
    expect(page.locator(".answer").nth(5).locator("figcaption")).to_contain_text("Saffron Table")

    page.get_by_role("button", name="New chat").click()
    expect(ask(page, "Is it clean?")).to_contain_text("Which one do you mean")


def test_namesakes_can_be_told_apart_and_long_evidence_is_paged(visit, start, writable):
    for number in range(61):
        review = {"review_id": number, "text": f"Room {number} was very quiet."}
        put_review(
            writable.store,
            review | {"entity_id": f"inn/{number // 60}", "entity_name": "Kestrel Lodge"},
        )
    page = visit(start(writable))
    ask(page, "Is Kestrel Lodge quiet?").get_by_role("button", name="Kestrel Lodge (inn/0)").click()
    page.get_by_text("Evidence: 60 passages").click()
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".evidence p")).to_have_count(60)
    page.get_by_label("Open source 60").click()
    assert (
        page.locator("#source mark").inner_text() in page.locator(".evidence p").last.inner_text()
    )


def test_markup_in_names_reviews_and_questions_stays_text(visit, start, tmp_path):
    markup = "<video src=x onerror=window.ran=1><svg onload=window.ran=1>"  # Import keeps these.
    name = f"Kestrel Lodge {markup}{'o' * 80}"
    sentences = {"0": "We arrived late 😀😀.", "1": f"The breakfast was delicious [1] {markup}."}
    entity = {"name": name, "reviews": {"0": {"sentences": sentences}}, "faqs": {}}
    (tmp_path / "knowledge.json").write_text(json.dumps({"hotel": {"1": entity}}))
    with Assistant.open(tmp_path / "knowledge.json") as assistant:
        page = visit(start(assistant), size=PHONE)
        page.get_by_role("combobox").click()
        page.get_by_role("option", name=markup).click()
        answer = ask(page, f"{markup} Is the breakfast delicious?")
        expect(answer.locator("figcaption")).to_contain_text(name)
        expect(answer.locator(".wording")).to_contain_text(f"[1] {markup}")
        answer.locator(".wording").get_by_label("Open source 1").click()
        expect(page.locator("#source mark")).to_have_text(sentences["1"])
    assert page.locator("video, svg").count() == 0
    assert page.evaluate("window.ran") is None and not overflows(page)


def test_the_page_asks_for_the_token_and_reports_failures(visit, start, assistant):
    page = visit(start(assistant, token="secret"))
    page.get_by_label("Token", exact=True).fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_text("That token was refused")).to_be_visible()
    page.get_by_label("Token", exact=True).fill("secret")
    page.keyboard.press("Enter")
    expect(ask(page, QUIET).locator(".bar")).to_be_visible()
    page.context.set_offline(True)
    page.get_by_label("Your question").fill(QUIET)
    page.keyboard.press("Enter")
    expect(page.get_by_role("log").get_by_role("alert")).to_contain_text("cannot be reached")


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
