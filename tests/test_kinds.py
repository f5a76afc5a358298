"""Themes, rankings, trends, help, one side, further quotes, and what an answer says of filters."""

import re
from dataclasses import replace
from html.parser import HTMLParser

import pytest

from wordofmouth import Assistant, WomError
from wordofmouth.serving.replies import AnswerPage
from wordofmouth.stages.plan import Plan
from wordofmouth.store import inventory

QUIET, NOISY = "The room was wonderfully quiet on night {}.", "It was terribly noisy on night {}."
TASTY, STALE = "Breakfast was delicious on day {}.", "Breakfast was stale and awful on day {}."
FRIENDLY = "The staff were very friendly on day {}."
DATED = ("hotel", "review", "date")


def rows(name, template, count, *rest):
    return [(name, template.format(n), *rest) for n in range(1, count + 1)]


@pytest.fixture
def store(reviewed):
    return lambda *own, header=("hotel", "review"): reviewed(*own, header=header, model="fast")


def planned(assistant, kind, name, question=None, **parts):
    questions = (assistant.planner.question(question),) if question else ()
    plan = Plan((), "opinion", kind, questions, (assistant.finder.resolve(name),))
    return assistant.answerer.answer(replace(plan, **parts))


def quoted(answer):
    """Checks that each quote is of the evidence that it cites."""
    cited = {item.citation: item for item in answer.evidence}
    found = [(text, cited[int(n)]) for text, n in re.findall(r'"([^"]+)" \[(\d+)\]', answer.text)]
    assert all(text in item.text for text, item in found)
    return [(item.entity, item.document, item.sentence) for _, item in found]


def test_themes_are_the_commonest_points_in_reviewers_words(store):
    battery = rows("Zen 14", "The battery is dead after {} minutes.", 5)
    keyboard = rows("Zen 14", "The keyboard is a joy to type on, even after {} months.", 3)
    assistant = store(*battery, *keyboard, header=("product", "review"))
    answer = assistant.summary("Zen 14")
    assert (answer.kind, answer.status) == ("themes", "answered")
    assert [(t.positive, t.negative) for t in answer.themes] == [(0, 5), (3, 0)]
    assert "battery" in answer.themes[0].name and "keyboard" in answer.themes[1].name
    assert len(quoted(answer)) == 2
    [complaint] = assistant.summary("Zen 14", side="negative").themes
    assert {item.text for item in complaint.evidence} == {text for _, text in battery}


@pytest.mark.parametrize("side", [None, "positive", "negative"])
@pytest.mark.parametrize("name", ["Harbour Light", "Old Mill", "Saffron Table"])
def test_a_themes_counts_rest_on_its_evidence(assistant, name, side):
    answer = assistant.summary(name, side=side)
    counts = [t.mentions if side is None else getattr(t, side) + t.mixed for t in answer.themes]
    assert counts and counts == sorted(counts, reverse=True)
    assert counts == [len({item.document for item in t.evidence}) for t in answer.themes]
    assert {item for t in answer.themes for item in t.evidence} == set(answer.evidence)
    assert [item.citation for item in answer.evidence] == list(range(1, len(answer.evidence) + 1))
    assert side is None or {item.polarity for item in answer.evidence} == {side}
    assert quoted(answer)
    first = answer.themes[0]
    [asked] = planned(assistant, "topic", name, first.question).entities
    assert (asked.mentions, asked.negative) == (first.mentions, first.negative)


def test_a_page_trims_the_themes_evidence_and_no_count(assistant):
    answer = assistant.summary("Old Mill")
    page = AnswerPage.of(answer, 3)
    assert {e.citation for theme in page.themes for e in theme.evidence} == {1, 2, 3}
    assert [t.mentions for t in page.themes] == [t.mentions for t in answer.themes]


def test_a_host_is_no_theme(store):
    names = rows("Fern Flat", "We loved Priya, who met us on day {}.", 6)
    answer = store(*names, *rows("Fern Flat", TASTY, 3)).summary("Fern Flat")
    assert answer.themes and not any("priya" in theme.name for theme in answer.themes)


def test_no_complaints_are_made_up(store):
    answer = store(*rows("Fern Hotel", FRIENDLY, 4)).summary("Fern Hotel", side="negative")
    assert (answer.status, answer.themes) == ("no_evidence", ())
    assert answer.text.endswith("I found no specific complaints.")


def test_two_of_two_does_not_outrank_eighteen_of_twenty(store):
    assistant = store(
        *rows("Tiny Inn", QUIET, 2),
        *rows("Fern Hotel", QUIET, 18),
        *rows("Fern Hotel", NOISY, 2),
        *rows("Oak Lodge", NOISY, 9),
        *rows("Elm House", TASTY, 3),
    )
    best = assistant.ranking("quiet")
    assert [(t.name, t.positive, t.negative) for t in best.entities] == [
        ("Fern Hotel", 18, 2),
        ("Tiny Inn", 2, 0),
        ("Oak Lodge", 0, 9),
    ]
    assert "cannot be told apart from Tiny Inn." in best.text
    assert len(quoted(best)) == 3
    worst = assistant.ranking("quiet", worst=True)
    assert worst.text.startswith("Oak Lodge has clearly the worst")
    assert assistant.ranking("Is it noisy?").entities[0].name == "Oak Lodge"
    listed = assistant.ranking("quiet", entities=["Oak Lodge", "Elm House"])
    assert [(t.name, t.mentions) for t in listed.entities] == [("Elm House", 0), ("Oak Lodge", 9)]


def test_several_wishes_must_all_be_met(store):
    assistant = store(
        *rows("Oak Lodge", QUIET, 12),
        *rows("Oak Lodge", STALE, 4),
        *rows("Fern Hotel", QUIET, 4),
        *rows("Fern Hotel", TASTY, 4),
    )
    answer = assistant.ranking(["quiet", "good breakfast"])
    assert [t.name for t in answer.entities] == ["Fern Hotel", "Oak Lodge"]
    assert [[t.positive for t in topic.entities] for topic in answer.topics] == [[4, 12], [4, 0]]


def test_a_fact_is_ranked_by_yes_and_no(store):
    assistant = store(
        *rows("Oak Lodge", "Sadly there was no pool for our {} children.", 5),
        *rows("Fern Hotel", "We swam in the pool on day {}.", 3),
    )
    answer = assistant.answer("Which hotel has a pool?")
    assert [(t.name, t.yes, t.no) for t in answer.entities] == [
        ("Fern Hotel", 3, 0),
        ("Oak Lodge", 0, 5),
    ]


def test_the_best_is_ranked_by_praise_and_not_by_having_one(store):
    assistant = store(
        *rows("Oak Lodge", "The breakfast was dreadful on day {}.", 5),
        *rows("Fern Hotel", "The breakfast was superb on day {}.", 3),
    )
    answer = assistant.answer("Which hotel does the nicest breakfast?")
    assert [(t.name, t.positive, t.yes) for t in answer.entities] == [
        ("Fern Hotel", 3, None),
        ("Oak Lodge", 0, None),
    ]


@pytest.mark.parametrize("worst", [False, True])
def test_a_matter_of_taste_is_ranked_by_who_has_it(store, worst):
    small, large = "The room was very small on floor {}.", "The room was huge on floor {}."
    assistant = store(*rows("Oak Lodge", large, 5), *rows("Fern Hotel", small, 3))
    answer = assistant.ranking("small rooms", worst=worst)
    assert [(t.name, t.yes) for t in answer.entities] == [("Fern Hotel", 3), ("Oak Lodge", 0)]


def test_with_no_wish_whole_reviews_are_ranked_by_their_ratings(store):
    own = *rows("Oak Lodge", FRIENDLY, 6, "2/5"), *rows("Fern Hotel", FRIENDLY, 6, "5/5")
    answer = store(*own, header=("hotel", "review", "rating")).ranking()
    assert [(t.name, t.positive, t.negative) for t in answer.entities] == [
        ("Fern Hotel", 6, 0),
        ("Oak Lodge", 0, 6),
    ]


def test_a_ranking_keeps_to_its_category(assistant):
    names = {tally.name for tally in assistant.ranking("service", category="Restaurant").entities}
    assert "Saffron Table" in names and "Harbour Light Hotel" not in names
    with pytest.raises(WomError, match="Use one of hotel, restaurant"):
        assistant.ranking("quiet", category="spa")


def test_a_large_catalogue_is_shortlisted_and_follows_a_removal(store, tmp_path, monkeypatch):
    monkeypatch.setenv("WOM_CACHE", str(tmp_path / "cache"))
    others = [(f"Inn {n}", FRIENDLY.format(n)) for n in range(220)]
    assistant = store(
        *others, *rows("Fern Hotel", QUIET, 6), *rows("Oak Lodge", "Very quiet, all {} nights.", 3)
    )
    answer = assistant.ranking("quiet")
    assert [(t.name, t.positive) for t in answer.entities] == [("Fern Hotel", 6), ("Oak Lodge", 3)]
    assert "Of all 222, I read the" in answer.text
    assert inventory.count_lacking(assistant.store.database, assistant.encoder) > 180
    with Assistant.open(tmp_path / "reviews.csv") as other:
        assert other.ranking("quiet") == answer
    indexes = "SELECT COUNT(*) FROM wom_features WHERE document < 0"
    assert assistant.store.database.run(indexes) == [(1,)]
    assistant.store.remove_entity(answer.entities[0].id)
    assert assistant.store.database.run(indexes) == [(0,)]
    assert [t.name for t in assistant.ranking("quiet").entities] == ["Oak Lodge"]


@pytest.mark.parametrize(
    ("earlier", "later", "count", "change"),
    [
        (STALE, TASTY, 10, "better"),
        (TASTY, STALE, 10, "worse"),
        (STALE, TASTY, 2, None),
        (STALE, FRIENDLY, 10, "better"),
    ],
)
def test_a_change_is_claimed_only_beyond_chance(store, earlier, later, count, change):
    own = *rows("Fern", earlier, count, "2024-02-10"), *rows("Fern", later, count, "2025-08-20")
    answer = store(*own, header=DATED).trend("Fern", "breakfast")
    assert answer.entities[0].change == change
    assert (f"have got {change}" in answer.text) == bool(change)
    assert (answer.periods[0].since, answer.periods[-1].until) == ("2024-02-10", "2025-08-20")
    assert sum(period.mentions for period in answer.periods) == answer.entities[0].mentions
    assert answer.periods[0].mentions == count
    assert quoted(answer)


def test_a_trend_needs_dates(store):
    answer = store(*rows("Fern Hotel", TASTY, 3)).trend("Fern Hotel", "breakfast")
    assert answer.status == "no_evidence" and "have no dates" in answer.text


def test_one_side_keeps_the_counts_whole(store):
    assistant = store(*rows("Fern Hotel", TASTY, 5), *rows("Fern Hotel", STALE, 2))
    answer = planned(assistant, "topic", "Fern Hotel", "How is the breakfast?", side="negative")
    assert [(e.citation, e.polarity) for e in answer.evidence] == [(1, "negative"), (2, "negative")]
    assert (answer.entities[0].positive, answer.entities[0].negative) == (5, 2)
    assert answer.text.startswith("2 of the 7 reviews of Fern Hotel that mention this are negative")


@pytest.mark.parametrize("side", [None, "negative"])
@pytest.mark.parametrize("kind", ["topic", "themes", "ranking", "trend"])
def test_asking_for_more_quotes_everything_once_and_then_says_so(assistant, kind, side):
    question, seen = None if kind == "themes" else "Is it quiet and clean?", []
    for shown in range(40):
        answer = planned(assistant, kind, "Old Mill", question, side=side, shown=shown)
        if not quoted(answer):
            break
        seen += quoted(answer)
    assert answer.text.startswith("There is nothing more")
    assert sorted(seen) == sorted((e.entity, e.document, e.sentence) for e in answer.evidence)


@pytest.mark.parametrize("kind", ["topic", "themes", "ranking", "trend"])
def test_every_kind_states_its_filters_and_a_field_that_is_lacking(assistant, store, kind):
    def ask(assistant, name, filters):
        return {
            "topic": lambda: assistant.answer("Is it quiet?", name, filters=filters),
            "themes": lambda: assistant.summary(name, filters),
            "ranking": lambda: assistant.ranking("quiet", filters=filters),
            "trend": lambda: assistant.trend(name, "quiet", filters),
        }[kind]()

    filters = {"since": "2026-02-01", "min_rating": "2/5"}
    answer = ask(assistant, "Harbour Light", filters)
    assert (answer.kind, answer.to_dict()["filters"]) == (kind, filters)
    assert answer.text.endswith("only reviews rated 2/5 or higher since 1 February 2026.")
    none = ask(assistant, "Harbour Light", {"since": "2040-01-01"})
    assert none.text.startswith("There are no reviews since 1 January 2040.")
    bare = ask(store(*rows("Fern Hotel", QUIET, 3)), "Fern Hotel", {"traveller_type": "family"})
    assert (bare.status, bare.filters) == ("no_evidence", {"traveller_type": "family"})
    assert bare.text == (
        "The reviews of Fern Hotel have no types of traveller. "
        "So I cannot pick out reviews by families."
    )


def test_help_suggests_only_what_is_answered(assistant):
    answer = assistant.answer("help")
    assert (answer.kind, answer.status) == ("help", "not_needed")
    replies = [assistant.answer(question) for question in answer.suggestions]
    assert {reply.status for reply in replies} == {"answered"}
    assert {reply.kind for reply in replies} == {"topic", "themes", "ranking", "trend"}


def test_the_terminal_charts_a_trend_and_a_ranking(wom, example):
    source = example / "reviews.csv"
    trend = wom("ask", source, "Has the breakfast at the Harbour Light got better?").stdout
    assert len(re.findall(r"^  \w{3}\S* 20\d\d.* \d+  [-+~=]+ ", trend, re.MULTILINE)) >= 2
    ranking = wom("ask", source, "Which hotel is quietest?").stdout
    assert re.search(r"^  1\. \w.* \d+  \++", ranking, re.MULTILINE)


def test_the_report_is_self_contained_and_keeps_reviews_as_text(wom, write, tmp_path):
    own = [
        *rows("Fern", STALE, 20, "2024-02-10"),
        *rows("Fern", TASTY, 20, "2025-08-20"),
        *rows("Fern", "The staff were rude & said 1<{}.", 3, "2025-08-20"),
        *rows("Oak Lodge", TASTY, 30, "2025-08-20"),
    ]
    source = write([dict(zip(DATED, row, strict=True)) for row in own], "reviews.json")
    result = wom("summary", source, "Fern", "--html", tmp_path / "report.html")
    assert result.exit_code == 0, result.output
    page, tags, parser = (tmp_path / "report.html").read_text(), set(), HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.update([tag, *dict(attributes)])
    parser.feed(page)
    assert not tags & {"script", "link", "img", "src", "href"}
    assert "rude &amp; said 1&lt;2" in page
    changes, standings = page.split("<h2>What has changed")[1].split("<h2>Against the rest")
    assert re.search(r'breakfast.*class="better"', changes)
    assert re.search(r'breakfast.*20 of 43.*0 of 30.*class="worse"', standings)
