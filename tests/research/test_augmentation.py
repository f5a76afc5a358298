from pathlib import Path
from random import Random

import pytest

from wordofmouth.dialogue import Turn
from wordofmouth.ingest.labels import Label, Reference
from wordofmouth.research.experts.fuzzy import FuzzyNames
from wordofmouth.research.training.corpus import Corpus, Example, Knowledge
from wordofmouth.research.training.noise import Versions
from wordofmouth.research.training.settings import Validation
from wordofmouth.research.training.synonyms import Thesaurus
from wordofmouth.research.training.unseen import synthesise


@pytest.fixture(scope="module")
def corpus(track_data):
    return Corpus.read(track_data, Validation(train=0.3, tune=0.4))


@pytest.fixture(scope="module")
def thesaurus():
    return Thesaurus(Path("/usr/share/wordnet"))


def test_no_dialogue_is_in_two_parts(corpus):
    parts = [{own.turns[0] for own in corpus.parts[name]} for name in ("val", "tune", "report")]
    assert all(parts) and sum(map(len, parts)) == len(set.union(*parts))


def test_synthetic_dialogues_follow_the_entity_last_named(track_data):
    knowledge, entity_counts = Knowledge(track_data / "knowledge.json"), set()
    for reference, (question, answer) in knowledge.faqs.items():
        if "stairs" in answer:
            neighbour = knowledge.names[f"hotel/{(int(reference.entity[-1]) + 1) % 4}"]
            knowledge.faqs[reference] = question, f"No, but {neighbour} has one."
    said = ["I need a room.", "Try Larkspur Lodge.", "No.", "Or Harbour View.", "Is it quiet?"]
    moved_on = Example(
        tuple(map(Turn, "USUSU", said)), Label(True, (Reference("hotel/3", "review", "0", 0),))
    )
    for turns, label, *_ in synthesise([moved_on], knowledge, 600, Random(0)):
        [faq] = label.knowledge
        named = knowledge.fuzzy.recency(turns)
        assert len(turns) <= 10 and "".join(turn.speaker for turn in turns) in "USUSUSUSU"
        assert turns[-1].text == knowledge.faqs[faq][0]
        assert named[faq.entity] == 1
        entity_counts.add(len(named))
    assert entity_counts == {1, 2, 3}


def test_synonyms_stand_in_where_a_round_trip_changes_nothing(thesaurus):
    text = "Is the Acorn comfortable?"
    versions = Versions([{text: "Is the Acorn snug?"}, {text: text.lower()}, {}], thesaurus)
    assert [versions.text(text, version) for version in range(4)] == [
        text,
        "Is the Acorn snug?",
        "Is the Acorn comfy?",
        "Is the Acorn comfy?",
    ]


def test_four_languages_give_five_and_twenty_five_times_the_data(corpus, thesaurus):
    versions, examples = Versions([{}] * 4, thesaurus), corpus.parts["tune"]
    assert len(set(versions.pairings(examples, with_knowledge=False))) == 5 * len(examples)
    assert len(set(versions.pairings(examples, with_knowledge=True))) == 25 * len(examples)


@pytest.mark.parametrize(
    ("text", "entities"),
    [
        ("Is the larkspurr lodge nice?", ("a",)),
        ("Willow & Wren or the Harbour View?", ("b", "c")),
        ("Try Pipers Old Town.", ("e",)),
        ("Try Piper's.", ("d",)),
        ("I need a restaurant.", ()),
        ("", ()),
    ],
)
def test_fuzzy_matching(text, entities):
    names = ["Larkspur Lodge", "Willow and Wren", "The Harbour View Hotel", "Pipers"]
    fuzzy = FuzzyNames(
        dict(zip("abcdef", [*names, "Pipers Old Town", "Q Restaurant"], strict=True))
    )
    assert fuzzy.named_in(text) == entities


def test_the_last_turn_with_a_name_comes_first(corpus):
    texts = ["Larkspur Lodge?", "Or Copper Kettle, or Harbour View.", "Are they quiet?"]
    recency = corpus.knowledge.fuzzy.recency([Turn("U", text) for text in texts])
    assert recency == {"hotel/1": 1, "hotel/3": 1, "hotel/0": 0.5}
