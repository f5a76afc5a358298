"""Replies in the question's language, and quotes in their own."""

import re
from dataclasses import replace
from string import Formatter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordofmouth.answer import Evidence, Tally, Theme, Topic
from wordofmouth.languages.replies import ENGLISH, Replies, every_language, replies
from wordofmouth.stages.aggregate.figures import figures_in
from wordofmouth.stages.hits import Hits
from wordofmouth.stages.plan import Plan, Question
from wordofmouth.stages.wording.counted import topic_text
from wordofmouth.stages.wording.quotes import MAX_QUOTE_CHARACTERS, quote, uncited_quote
from wordofmouth.stages.wording.scope import described
from wordofmouth.stages.wording.themes import themes_text
from wordofmouth.store.filters import Filters


def fields(template):
    return [(name.split(".")[0], spec) for _, name, spec, _ in Formatter().parse(template) if name]


def sentence(text, **parts):
    return Evidence("fern", "review", "1", text, 0.9, 1, polarity="positive", **parts)


@pytest.mark.parametrize(
    "language", sorted({*every_language(), *["es", "fr", "de", "it", "pt", "nl"]})
)
def test_every_language_has_every_sentence_with_the_same_values(language):
    templates = every_language()[language].templates
    assert templates.keys() == ENGLISH.templates.keys()
    for key, template in templates.items():
        assert dict(fields(template)).keys() == dict(fields(ENGLISH.templates[key])).keys(), key
        for choices in filter(None, (spec for _, spec in fields(template))):
            forms = dict(choice.split("=", 1) for choice in choices.split("|"))
            assert "other" in forms, key
            assert all(re.fullmatch(r"\d+|zero|one|two|few|many|other", own) for own in forms), key


@given(st.integers(0, 10**7), st.dates(), st.lists(st.sampled_from("abc"), min_size=1))
def test_english_follows_cldr_too(count, date, items):
    british = Replies("en_GB")
    assert ENGLISH.plural(count) == british.plural(count)
    assert ENGLISH.number(count) == british.number(count)
    assert ENGLISH.day(date) == british.day(date)
    assert ENGLISH.listed(items, "or") == british.listed(items, "or")


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("es", "3 de las 12.500 reseñas de Fern lo mencionan: 2 son positivas y 1 es negativa."),
        ("de", "3 der 12.500 Bewertungen zu Fern erwähnen das: 2 sind positiv und 1 ist negativ."),
        ("fi", "3 of the 12,500 reviews of Fern mention this: 2 are positive and 1 is negative."),
    ],
)
def test_plurals_numbers_and_lists_are_the_languages_own(language, expected):
    topic = Topic("", (Tally("fern", "Fern", 12_500, 3, 2, 1),), (sentence("Good."),))
    text = topic_text(topic, Question("", None), [Hits(None, ())], replies(language))
    assert text.startswith(expected)


def test_a_complaint_is_not_headed_with_praise():
    praise, complaint = sentence("Friendly staff."), sentence("The staff were rude.")
    evidence = praise, replace(complaint, polarity="negative", citation=2)
    theme = Theme("fern", "friendly staff", "", 2, 1, 1, 0, 0, evidence)
    text = themes_text([Tally("fern", "Fern", 2)], [theme], None, ENGLISH)
    assert text.endswith("""Main complaints: on 'staff' (1 review), "The staff were rude" [2].""")


def test_filters_are_stated_in_the_language():
    filters = Filters.parse({"since": "2025-03-05", "min_rating": 4.5, "language": "de"})
    expected = "avis en allemand notés 4,5 ou plus depuis le 5 mars 2025"
    assert described(filters, replies("fr")) == expected


@pytest.mark.parametrize("kind", ["topic", "themes", "ranking", "trend", "help"])
@pytest.mark.parametrize(("asked", "worded"), [("es", "es"), ("fi", "en")])
def test_an_english_bundle_answers_no_other_language(assistant, kind, asked, worded):
    plan = assistant.planner.question("Is it quiet?"), assistant.finder.resolve("Old Mill")
    plan = Plan((), "opinion", kind, plan[:1], plan[1:], language=asked)
    answer = assistant.answerer.answer(plan)
    assert (answer.status, answer.language, answer.evidence) == ("clarify", worded, ())
    assert "--model multilingual" in answer.text and not answer.knowledge_seeking
    assert assistant.answerer.answer(replace(plan, language="en")).status != "clarify"


def test_a_quote_in_another_language_is_marked_and_translated():
    item = sentence("Muy limpio.", language="es")
    assert quote(item, "", replies("es")) == '"Muy limpio" [1]'
    assert quote(item, "", replies("nl")) == '"Muy limpio" [1] (in het Spaans)'
    translated = quote(replace(item, translation="Very clean."), "")
    assert translated == '"Muy limpio" [1] (in Spanish; translated: "Very clean")'


def test_a_long_translation_is_cut_to_the_place_of_the_quote():
    before, after = "Llegamos tarde y cansados. " * 6, " We left early the next day." * 6
    translation = f"{'We arrived late and tired. ' * 6}The pool was freezing.{after}"
    text = "La piscina estaba helada."
    span = len(before), len(before + text)
    item = sentence(text, language="es", span=span, translation=translation)
    assert quote(item, "").endswith('translated: …"The pool was freezing"…)')


def test_a_quote_without_spaces_is_cut_at_a_clause_or_a_whole_letter():
    chinese = uncited_quote(sentence("房间非常干净而且很安静，" * 30), "")
    assert chinese.endswith('很安静"…') and 100 < len(chinese) < MAX_QUOTE_CHARACTERS + 4
    assert uncited_quote(sentence("ที่" * 100), "") == f'"{"ที่" * 66}"…'


@pytest.mark.parametrize(
    ("asked_in", "question", "written_in", "sentence", "figure"),
    [
        ("es", "¿Cuánto cuesta?", "es", "Pagamos 18,50 € por 2 noches.", "18,50 €"),
        ("en", "How long is the wait?", "es", "Éramos 4 y esperamos media hora.", "media hora"),
        ("fr", "C'est loin ?", "de", "Zu zweit sind es zehn Gehminuten.", "zehn Gehminuten"),
        ("de", "Wie lange dauert es?", "fr", "2 plats en une demi-heure.", "une demi-heure"),
        ("it", "Quanto si aspetta?", "it", "In 3 abbiamo atteso mezz'ora.", "mezz'ora"),
        ("pt", "Quanto custa?", "pt", "Paguei vinte reais por 2 dias.", "vinte reais"),
        ("nl", "Hoe ver is het?", "nl", "Met 2 man een kwartier lopen.", "een kwartier"),
        ("en", "What does it cost?", "zh", "停车费是20€。", "20€"),
    ],
)
def test_figures_are_found_across_languages(asked_in, question, written_in, sentence, figure):
    assert figures_in(sentence, question, written_in, asked_in) == [figure]


@pytest.mark.parametrize("kind", ["topic", "themes", "ranking", "trend"])
def test_every_kind_says_how_many_reviews_were_left_out(reviewed, kind):
    texts = {"The room was quiet.": "en", "Una habitación tranquila.": "es", "Sehr ruhig.": "de"}
    rows = (("Fern Hotel", text, code, "2025-03-05") for text, code in texts.items())
    assistant = reviewed(*rows, header=("hotel", "review", "language", "date"), model="fast")
    asked = (assistant.planner.question("quiet?"),), (assistant.finder.resolve("Fern Hotel"),)
    answer = assistant.answerer.answer(Plan((), "opinion", kind, *asked))
    assert [(own.reviews, own.left_out) for own in answer.entities] == [(1, 2)]
    assert answer.text.endswith(
        "2 reviews in other languages are left out. To include them, run with --model multilingual."
    )
    assert assistant.report("Fern Hotel").count("2 reviews in other languages are left out") == 1


def test_a_store_with_nothing_readable_says_why(reviewed):
    assistant = reviewed("La habitación era muy tranquila y estaba limpia.", model="fast")
    for answer in assistant.ranking("quiet"), assistant.answer("help"):
        assert "1 review in another language is left out" in answer.text


def test_spanish_reviews_give_every_kind_of_answer(reviewed):
    slow = [
        ("Casa Olmo", f"El servicio es muy lento, esperamos {n} minutos.") for n in (40, 50, 55)
    ]
    tasty = [("Casa Olmo", f"La paella estaba deliciosa, fuimos {n} veces.") for n in (2, 3, 4)]
    quick = [("Bar Lirio", f"El servicio es muy rápido, incluso siendo {n}.") for n in (8, 9)]
    assistant = reviewed(*slow, *tasty, *quick, model="multilingual")
    olmo = (assistant.finder.resolve("Casa Olmo"),)

    def answer(kind, language, text=None, entities=olmo, form="open"):
        asked = (Question(text, assistant.encoder.question(text), form),) if text else ()
        return assistant.answerer.answer(
            Plan((), "opinion", kind, asked, entities, language=language)
        )

    themes = answer("themes", "es")
    assert "Principales quejas: servicio lento (3 reseñas)" in themes.text
    assert "Principales elogios: paella" in themes.text and themes.language == "es"
    waits = answer("topic", "de", "Wie lange muss man warten?", form="figure")
    assert {value.text for value in waits.values} == {"40 minutos", "50 minutos", "55 minutos"}
    assert waits.text.endswith("(auf Spanisch).")
    assert answer("ranking", "fr", "service ?", ()).text.startswith("Bar Lirio ")
    assert (
        "¿Qué dicen las reseñas de Casa Olmo sobre el servicio?" in answer("help", "es").suggestions
    )
    assert answer("topic", "es", "¿La paella lleva conejo?").suggestions == ("¿Qué tal la paella?",)
    assert answer("topic", "fi", "Onko palvelu hidasta?").language == "en"
