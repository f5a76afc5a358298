"""Each kind of answer as it is drawn, the filters, and the overview."""

import pytest
from playwright.sync_api import expect

QUIET = "Is the Harbour Light quiet?"
COMPARISON = "Which has better service, Saffron Table or Luca's?"
SIDES = ("positive", "mixed", "neutral", "negative")


def check_counts_open_their_reviews(part):
    counts = part.locator(".legend button").all()
    assert counts
    for count in counts:
        count.click()
        expect(part.locator(".quotes .caption")).to_contain_text(count.inner_text())
        expect(part.locator(".evidence li")).to_have_count(int(count.inner_text().split()[0]))


def test_the_main_path(visit, service, assistant, size):
    page = visit(service, size=size)
    page.pick("Harbour Light Hotel")
    card, answer = page.ask("Is it quiet?"), assistant.answer(QUIET)
    [tally] = answer.entities
    expect(card.locator(".verdict")).to_have_text(tally.verdict.title())
    expect(card.locator(".legend")).to_contain_text(f"{tally.yes} said yes")
    check_counts_open_their_reviews(card)
    page.check_usable()
    card.locator(".wording").get_by_label("Open source 1").click()
    expect(page.locator("#source mark")).to_have_text(answer.evidence[0].text)
    expect(page.locator("#source-details")).to_contain_text("out of 5")
    page.get_by_role("button", name="Close").click()
    page.reload()
    expect(page.locator(".verdict")).to_be_visible()
    expect(page.ask("Is it clean?").locator("figcaption")).to_contain_text("Harbour Light")


def test_a_comparison_has_true_bars_side_by_side(visit, service, assistant, size):
    page = visit(service, size=size)
    bars = page.ask(COMPARISON).locator(".bar").all()
    left, right = (bar.bounding_box() for bar in bars)
    assert left["y"] == right["y"] and left["x"] + left["width"] < right["x"]
    for bar, tally in zip(bars, assistant.answer(COMPARISON).entities, strict=True):
        for side in SIDES:
            width = sum(part.bounding_box()["width"] for part in bar.locator(f".{side}").all())
            share = getattr(tally, side) / tally.mentions
            assert width / left["width"] == pytest.approx(share, abs=0.04)
    assert not page.overflows()
    expect(page.get_by_label("Your question")).to_be_in_viewport()


def test_figures_themes_rankings_trends_and_help_are_drawn(visit, service, assistant, size):
    page = visit(service, size=size)

    def ask(question):
        return page.ask(question), assistant.answer(question)

    card, answer = ask("How much is parking at the Harbour Light?")
    expect(card.locator(".figure")).to_have_text([value.text for value in answer.values])
    card.get_by_role("group", name="Figures").get_by_role("button").first.click()
    expect(page.locator("#source mark")).to_contain_text(answer.values[0].text)
    page.keyboard.press("Escape")

    card, answer = ask("Tell me about the Old Mill")
    expect(card.locator(".themes bdi")).to_have_text([theme.name for theme in answer.themes])
    expect(card.locator("q")).to_have_text([theme.evidence[0].text for theme in answer.themes])

    card, answer = ask("Which hotel is quietest?")
    expect(card.locator(".ranking bdi")).to_have_text([tally.name for tally in answer.entities])
    check_counts_open_their_reviews(card.locator(".ranking > li").last)

    card, answer = ask("Has the Harbour Light got better?")
    columns = card.get_by_role("group", name="By period").get_by_role("button")
    expect(columns).to_have_count(len(answer.periods))
    columns.last.click()
    expect(card.locator(".evidence li")).to_have_count(answer.periods[-1].mentions)
    page.check_usable()

    card, answer = ask("Help")
    card.get_by_role("button", name=answer.suggestions[0]).click()
    expect(page.locator(".answered")).to_have_count(5)


def test_a_filter_that_the_question_implied_can_be_removed(visit, service):
    page = visit(service)
    card = page.ask("What do families say about the Harbour Light breakfast this year?")
    chips = card.get_by_role("group", name="Filters applied").get_by_role("button")
    expect(chips).to_have_count(2)
    card.get_by_label("Remove filter: Traveller type: family").click()
    expect(chips).to_have_count(1)
    card.get_by_label("Remove filter: From 1 Jan 2026").click()
    expect(card.locator("figcaption")).to_contain_text("of 12 reviews")
    expect(chips).to_have_count(0)


def test_controls_filter_the_answer_and_the_overview(visit, start, reviewed, size):
    rows = [
        ("Fern Hotel", "The room was quiet and we slept very well.", *details)
        for details in [
            ("2026-03-01", 9, "family", "en"),
            ("2025-03-01", 9, "family", "en"),
            ("2026-03-02", 6, "family", "en"),
            ("2026-03-03", 9, "solo", "en"),
            ("2026-09-01", 9, "family", "en"),
        ]
    ]
    header = ("name", "review", "date", "rating", "traveller_type", "language")
    with reviewed(*rows, header=header, model="fast") as assistant:
        page = visit(start(assistant), size=size)
        page.pick("Fern Hotel")
        card = page.ask("Is it quiet?")
        page.unfold()
        page.get_by_text("Filters").click()
        expect(page.get_by_label("Out of")).to_have_value("10")
        given = {"From": "2026-01-01", "To": "2026-06-30", "Rated from": "8"}
        for label, value in (given | {"Traveller type": "family", "Language": "en"}).items():
            page.get_by_label(label, exact=True).fill(value)
        page.get_by_role("button", name="Apply").click()
        expect(page.locator("#overview h2")).to_have_text("Themes in 1 review")
        page.check_usable()
        page.unfold()
        expect(card.locator("figcaption")).to_contain_text("1 of 1 review")
        card.get_by_label("Remove filter: Rated at least 8 out of 10").click()
        expect(card.locator("figcaption")).to_contain_text("2 of 2 reviews")
        expect(page.get_by_label("Rated from", exact=True)).to_have_value("")


def test_every_count_of_the_overview_opens_its_quotes(visit, service, assistant, size):
    page = visit(service, size=size)
    page.emulate_media(color_scheme="dark" if size == "phone" else "light")
    page.pick("The Old Mill Inn")
    page.unfold()
    themes = page.locator("#overview .themes > li")
    expect(themes).to_have_count(len(assistant.summary("Old Mill", limit=10).themes))
    for theme in themes.all()[3::-1]:
        check_counts_open_their_reviews(theme)
    page.check_usable()


def test_a_foreign_quote_is_marked_and_translated(visit, service, assistant):
    answer = assistant.answer("Is the Harbour Light quiet?").to_dict()
    foreign = {"text": "غرفة هادئة", "language": "ar", "translation": "A quiet room"}
    answer |= {"evidence": [answer["evidence"][0] | foreign], "evidence_total": 1}
    page = visit(service)
    page.route("**/v1/answer", lambda route: route.fulfill(json=answer))
    page.ask("Is it quiet?").get_by_role("button", name="Evidence: 1 passage").click()
    expect(page.locator(".quote bdi[lang=ar][dir=auto]")).to_have_text("غرفة هادئة")
    expect(page.locator(".quote")).to_contain_text("Arabic")
    expect(page.locator(".quote .translation")).to_have_text("A quiet room")
