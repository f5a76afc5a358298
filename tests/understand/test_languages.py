import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordofmouth import Assistant
from wordofmouth.dialogue import Turn
from wordofmouth.languages.replies import replies
from wordofmouth.stages.understand.language import language_of, languages_of
from wordofmouth.stages.understand.mentions import mask_names
from wordofmouth.store.filters import NO_FILTERS
from wordofmouth.store.lexicon import ENGLISH, codes, language


@pytest.mark.parametrize(
    ("turns", "code"),
    [
        (["¿y el wifi?"], "es"),
        (["Warum?"], "de"),
        (["et le parking ?"], "fr"),
        (["Com'è la colazione?"], "it"),
        (["o quarto é limpo?"], "pt"),
        (["Hoe is de brunch?"], "nl"),
        (["Как отель?"], "ru"),
        (["Kahvaltı güzel mi?"], "tr"),
        (["早餐怎么样？"], "zh"),
        (["Wi-Fiは速いですか"], "ja"),
        (["Hoe is het ontbijt?", "en de wifi?"], "nl"),
        (["¿Es tranquilo?", 'S: Sí. "The walls are thick and it is quiet" [1].', "parking?"], "es"),
        (["Ist es ruhig?", "The Good View"], "de"),
        (["Ist es ruhig?", "Sorry, is it close to the station?"], "en"),
        (["Is it quiet?", 'S: Yes. "Es muy tranquilo por la noche" [1].', "wifi?"], "en"),
    ],
)
def test_a_turns_language_leans_on_the_turns_before_it(town, turns, code):
    turns = [Turn("S", text[3:]) if text.startswith("S: ") else Turn("U", text) for text in turns]
    assert languages_of(turns, town.finder, True)[-1].code == code


def test_an_english_bundle_knows_another_language_and_builds_nothing_on_it(town):
    refused = ["¿Es tranquilo el Ondine?", "S: Solo está configurado el inglés."]
    assert town.plan(*refused, "¿y el wifi?").language == "es"
    assert town.plan(*refused, "parking?").language == "en"
    assert town.plan(*refused, "why is that?").questions == ()


@pytest.mark.parametrize(
    "text",
    [
        *("brekfast qualty", "wat abt teh wifi", "y", "ta", "coq au vin?", "crème brûlée good?"),
        *("paella?", "is the pulpo a la gallega nice", "Café Brûlée", "zorbalis kleftiko?"),
        *("Is El Rincón De La Abuela any good?", "how is the smørrebrød", "B07QK3ZP1M?", "👍", "2"),
    ],
)
def test_odd_english_is_still_english(town, text):
    assert town.plan(text, entity="nest").language == "en"


def test_an_english_turn_loads_no_identifier():
    program = (
        "import sys; from wordofmouth.stages.understand.language import ENGLISH, language_of;"
        "language_of('hows teh brekfast qualty', ENGLISH); sys.exit('py3langid' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@given(st.text("aelyé¿' ?7ß東", max_size=20), st.sampled_from(codes()))
def test_any_text_has_a_language(text, code):
    assert len(language_of(text, language(code)).code) == 2


@pytest.mark.parametrize("code", codes()[1:])
def test_a_language_has_the_keys_of_english_and_knows_its_own_replies(code):
    own = language(code)
    assert set(ENGLISH.words) - set(own.words) == {"link", "variant"}
    assert set(ENGLISH.vocabulary) - set(own.vocabulary) == {"foreign"}
    assert len(own.kinds) == len(ENGLISH.kinds)
    for key in ("unnamed", "one", "several"):
        reply = replies(code)(f"clarify.{key}", name="Nest", names="Nest").lower()
        assert any(phrase in reply for phrase in own.vocabulary["asks_which"])


@pytest.fixture(scope="module")
def abroad(catalogue):
    names = ["L'Osteria Nuova", "Hôtel Ondine", "La Terraza", "Гостиница Космос", "金龙酒店"]
    names += ["ホテルさくら", "신라호텔", "Marmara Otel"]
    return catalogue("\n".join([*(f"{n} | {own} |" for n, own in enumerate(names)), ">  | Good."]))


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        ("fr", "L'Ondine est-il calme ?", "L'[MASK] est-il calme ?"),
        ("it", "Com'è il pane dell'Osteria Nuova?", "Com'è il pane dell'[MASK]?"),
        ("de", "Ist das Ondine Frühstück gut?", "Ist das [MASK] Frühstück gut?"),
        ("es", "¿Qué tal la terraza del Ondine?", "¿Qué tal la terraza del [MASK]?"),
        ("ru", "Космос тихий?", "[MASK] тихий?"),
        ("ru", "Гостиница тихая?", "Гостиница тихая?"),
        ("tr", "Marmara'da otel kahvaltısı iyi mi?", "[MASK]'da otel kahvaltısı iyi mi?"),
        ("zh", "请问金龙酒店安静吗？", "请问[MASK]安静吗？"),
        ("zh", "Ondine安静吗？", "[MASK]安静吗？"),
        ("zh", "酒店的押金多少？", "酒店的押金多少？"),
        ("ja", "ホテルさくらは静かですか", "[MASK]は静かですか"),
        ("ko", "신라호텔은 조용한가요?", "[MASK]은 조용한가요?"),
    ],
)
def test_names_are_found_in_any_script(abroad, code, text, expected):
    assert mask_names(text, abroad.finder.find(text, language(code))) == expected


@pytest.fixture(scope="module")
def multilingual(town):
    with Assistant.open(town.path, model="multilingual") as assistant:
        yield assistant


def planned(assistant, *texts):
    turns = tuple(Turn("U", text) for text in texts)
    return assistant.planner.plan(turns, assistant.finder.resolve("lotus"), NO_FILTERS)


@pytest.mark.parametrize(
    "text", ["Hur är maten?", "كيف هو الطعام؟", "อาหารอร่อยไหม", "Ortam güzel mi", "环境怎么样"]
)
def test_a_question_in_a_language_without_words_is_about_a_topic(multilingual, text):
    plan = planned(multilingual, text)
    assert (plan.kind, [entity.id for entity in plan.entities]) == ("topic", ["lotus"])
    assert [question.text for question in plan.questions] == [text]


@pytest.mark.parametrize(
    ("code", "question", "follow_up"),
    [
        ("es", "¿Qué opinan las familias de los postres?", "¿y en Zorbalis?"),
        ("fr", "Que pensent les familles des desserts ?", "et chez Zorbalis ?"),
        ("de", "Was halten Familien von den Desserts?", "und im Zorbalis?"),
        ("it", "Cosa pensano le famiglie dei dolci?", "e da Zorbalis?"),
        ("pt", "O que as famílias acham das sobremesas?", "e no Zorbalis?"),
        ("nl", "Wat vinden gezinnen van de toetjes?", "en bij Zorbalis?"),
    ],
)
def test_a_follow_up_keeps_the_question_in_each_language(multilingual, code, question, follow_up):
    first, plan = planned(multilingual, question), planned(multilingual, question, follow_up)
    assert (plan.language, [entity.id for entity in plan.entities]) == (code, ["zorba"])
    assert plan.filters.to_dict() == {"traveller_type": "family"}
    assert [q.text for q in plan.questions] == [q.text for q in first.questions] != []
