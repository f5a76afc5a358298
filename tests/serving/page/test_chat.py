"""The conversation: asking, following up, and coming through reloads and failures."""

import json
import re

import pytest
from playwright.sync_api import expect

from wordofmouth import Assistant
from wordofmouth.ingest.importing import put_review
from wordofmouth.progress import running

QUIET = "Is the Harbour Light quiet?"


def tab_to(page, target, key="Tab"):
    for _ in range(30):
        page.keyboard.press(key)
        if target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"{target} cannot be reached by keyboard")


def test_a_conversation_by_keyboard_alone(visit, service, assistant):
    page = visit(service)
    tab_to(page, page.get_by_label("Asking about"), "Shift+Tab")
    page.keyboard.type("old mi")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Asking about")).to_have_value("The Old Mill Inn")
    page.keyboard.type("Is it clean?\n")

    answer = assistant.answer("Is it clean?", "the-old-mill-inn")
    [tally], cited = answer.entities, answer.evidence[0]
    expect(page.locator(".answer figcaption")).to_contain_text(f"{tally.mentions} of 12 reviews")
    expect(page.locator(".wording")).to_have_text(answer.text.replace("[", "").replace("]", ""))

    citation = page.locator(".wording").get_by_label("Open source 1")
    tab_to(page, citation, "Shift+Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#source mark")).to_have_text(cited.text)
    whole = assistant.store.review(cited.entity, cited.doc_id).text
    expect(page.locator("#source-text")).to_have_text(whole)
    page.keyboard.press("Escape")
    expect(citation).to_be_focused()


def test_suggestions_have_answers_and_follow_ups_have_history(visit, service):
    page = visit(service)
    suggestions = page.get_by_role("group", name="Suggested questions").get_by_role("button")
    suggestions.first.click()
    expect(page.locator(".answered")).to_be_visible()
    page.ask(QUIET)
    expect(page.ask("Is it clean?").locator("figcaption")).to_contain_text("Harbour Light Hotel")

    page.get_by_label("Asking about").click()
    page.get_by_role("option", name="Saffron Table").click()
    expect(page.ask("Is the food good?").locator("figcaption")).to_contain_text("Saffron Table")
    page.ask(QUIET)
    suggestions.first.click()
    expect(page.locator(".answer").nth(5)).to_contain_text("Saffron Table")

    page.get_by_role("button", name="New chat").click()
    expect(page.ask("Is it clean?")).to_contain_text("Which one do you mean")


def test_namesakes_can_be_told_apart_and_long_evidence_is_paged(visit, start, writable):
    for number in range(61):
        review = {"review_id": number, "text": f"Room {number} was very quiet."}
        put_review(
            writable.store,
            review | {"entity_id": f"inn/{number // 60}", "entity_name": "Kestrel Lodge"},
        )
    page = visit(start(writable))
    page.ask("Is Kestrel Lodge quiet?").get_by_role("button", name="Kestrel Lodge (inn/0)").click()
    page.get_by_text("Evidence: 60 passages").click()
    for shown in (20, 40):
        expect(page.locator(".evidence p")).to_have_count(shown)
        page.get_by_role("button", name="Show more").click()
    expect(page.locator(".evidence p")).to_have_count(60)
    page.get_by_label("Open source 60").click()
    expect(page.locator("#source")).to_be_visible()
    marked = page.locator("#source mark").inner_text()
    expect(page.locator(".evidence p").last).to_contain_text(marked)


def test_markup_in_names_reviews_and_questions_stays_text(visit, start, tmp_path):
    markup = (
        "<video src=x onerror=window.ran=true><svg onload=window.ran=true>"  # Import keeps these.
    )
    name = f"Kestrel Lodge {markup}{'o' * 80}"
    sentences = {"0": "We arrived late 😀😀.", "1": f"The breakfast was delicious [1] {markup}."}
    entity = {"name": name, "reviews": {"0": {"sentences": sentences}}, "faqs": {}}
    (tmp_path / "knowledge.json").write_text(json.dumps({"hotel": {"1": entity}}))
    with Assistant.open(tmp_path / "knowledge.json") as assistant:
        page = visit(start(assistant), size="phone")
        page.get_by_label("Asking about").click()
        page.get_by_role("option", name=markup).click()
        answer = page.ask(f"{markup} Is the breakfast delicious?")
        expect(answer.locator("figcaption")).to_contain_text(name)
        expect(answer.locator(".wording")).to_contain_text(f"[1] {markup}")
        answer.locator(".wording").get_by_label("Open source 1").click()
        expect(page.locator("#source mark")).to_have_text(sentences["1"])
    assert page.locator("video, svg").count() == 0
    assert page.evaluate("window.ran") is None and not page.overflows()


def test_closing_the_token_dialog_is_no_error_and_it_can_be_opened_again(visit, start, assistant):
    page = visit(start(assistant, token="secret"))
    token = page.get_by_label("Token", exact=True)
    expect(token).to_be_visible()
    page.check_usable()
    page.get_by_role("button", name="Not now").click()
    expect(page.get_by_role("button", name="Enter token")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
    page.send(QUIET)
    token.fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_text("That token was refused")).to_be_visible()
    token.fill("secret")
    page.keyboard.press("Enter")
    expect(page.locator(".answer .bar")).to_be_visible()
    expect(page.get_by_role("button", name="Saffron Table")).to_be_visible()


def test_a_conversation_survives_reload_links_and_back(visit, service):
    page = visit(service)
    page.pick("Juniper B&B")
    wording = page.ask(QUIET).locator(".wording").text_content()
    page.reload()
    expect(page.locator(".wording")).to_have_text(wording)
    expect(page.get_by_label("Asking about")).to_have_value("Juniper B&B")
    page.get_by_role("link", name="API reference").click()
    page.get_by_role("link", name="Back to the chat").click()
    expect(page.locator(".wording")).to_have_text(wording)
    page.get_by_role("button", name="New chat").click()
    expect(page.locator(".answer")).to_have_count(0)
    page.go_back()
    expect(page.locator(".wording")).to_have_text(wording)
    expect(page.ask("Is it clean?").locator("figcaption")).to_contain_text("Harbour Light Hotel")


def test_a_conversation_survives_a_restart_and_old_errors_go(visit, serving, assistant):
    with serving(assistant) as service:
        page = visit(service)
        page.ask(QUIET)
    page.send("Is the Old Mill noisy?")
    expect(page.get_by_role("log").get_by_role("alert")).to_contain_text("cannot be reached")
    with serving(assistant, port=service.base_url.port):
        expect(page.ask("Is it clean?").locator("figcaption")).to_contain_text("Harbour Light")
        expect(page.get_by_role("alert")).to_have_count(0)
        page.get_by_role("button", name="Try again").click()
        expect(page.locator(".turn").nth(1).locator("figcaption")).to_contain_text("Old Mill")


def test_a_slow_question_can_be_sent_again_and_its_follow_up_waits(visit, service):
    page = visit(service)
    expect(page.get_by_role("button", name="Saffron Table").first).to_be_visible()
    page.clock.install()
    page.route("**/v1/answer", lambda _: None, times=1)
    page.send(QUIET)
    page.send("Is it clean?")
    page.clock.fast_forward(10_000)
    page.get_by_role("button", name="Try again").first.click()
    expect(page.locator(".answer figcaption")).to_have_text([re.compile("Harbour Light")] * 2)


def test_an_earlier_turns_choices_answer_that_turn(visit, service):
    page = visit(service)
    unclear = page.ask("Is it quiet?")
    page.ask("Is the food good at Saffron Table?")
    with page.expect_response("**/v1/answer") as reply:
        unclear.get_by_role("button", name="Juniper B&B").click()
    answer = reply.value.json()
    assert "quiet" in answer["question"] and answer["entities"][0]["id"] == "juniper-b&b"
    expect(page.locator(".answer").nth(2).locator("figcaption")).to_contain_text("Juniper B&B")


@pytest.mark.parametrize("typed", ["", "kestrel"])
def test_the_picker_reaches_the_whole_catalogue(visit, start, reviewed, typed):
    rows = [(f"Kestrel Lodge {number}", "It was quiet.") for number in range(100, 170)]
    with reviewed(*rows, model="fast") as assistant:
        page = visit(start(assistant))
        page.get_by_label("Asking about").click()
        options = page.get_by_role("listbox").get_by_role("option")
        if typed:
            with page.expect_response(f"**/v1/entities?q={typed}*"):
                page.get_by_label("Asking about").fill(typed)
        for shown in (30, 60):
            expect(options).to_have_count(shown)
            options.last.evaluate("option => option.scrollIntoView()")
        expect(options).to_have_count(70)
        page.get_by_role("option", name="Kestrel Lodge 169").click()
        expect(page.get_by_label("Asking about")).to_have_value("Kestrel Lodge 169")


def test_a_first_import_shows_its_progress_and_questions_wait(visit, start, assistant):
    service = start(None)
    with running("Importing", 8000) as job:
        page = visit(service, size="phone")
        page.send(QUIET)
        job.advance(1200)
        bar = page.get_by_role("progressbar", name="Importing")
        expect(bar).to_have_attribute("value", "1200")
        page.check_usable()
    service.server.answer_with(assistant)
    expect(page.locator(".answer .bar")).to_be_visible()
    expect(page.get_by_role("progressbar")).to_have_count(0)
