import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu import BLEU

from wordofmouth.research.ensemble.composing import compose
from wordofmouth.research.ensemble.consensus import consensus
from wordofmouth.research.ensemble.similarities import SIMILARITIES, weighted
from wordofmouth.research.experts.precedents import Precedents

words = st.sampled_from(["the", "room", "was", "very", "quiet", "not"])
texts = st.lists(words, min_size=1, max_size=9).map(" ".join)


@given(texts, texts)
def test_similarities_agree_with_the_reference_libraries(candidate, reference):
    rouge = RougeScorer(["rouge1", "rouge2", "rougeL"]).score(reference, candidate)
    expected = {f"rouge_{name[-1].lower()}": value.fmeasure for name, value in rouge.items()}
    for order in (1, 2, 3, 4):
        bleu = BLEU(max_ngram_order=order, smooth_method="add-k", smooth_value=1)
        expected[f"bleu_{order}"] = bleu.corpus_score([candidate], [[reference]]).score / 100
    ours = {name: SIMILARITIES[name]([candidate], [reference]).item() for name in expected}
    assert ours == pytest.approx(expected)


def test_word_error_rate_is_negative_and_over_the_reference():
    assert SIMILARITIES["wer"](["a b"], ["a c d e", "a b"]).tolist() == [[-0.75, 0]]


@pytest.mark.parametrize("name", SIMILARITIES)
def test_a_lower_beam_wins_when_it_is_closest_to_the_first_ones(name):
    middle = "guests praise quiet clean spacious bright modern suites overlooking lovely gardens"
    n_best_lists = [[middle.replace(word, f"x{word}x"), "no idea"] for word in middle.split()]
    n_best_lists[-1].append(middle)
    assert consensus(n_best_lists, weighted({name: 1})) == middle


def test_lower_beams_are_candidates_and_not_voters():
    lists = [["it is quiet", *["ask the desk"] * 4], ["it is quiet", "ask the desk"]]
    assert consensus(lists) == "it is quiet"


def test_precedents_are_the_likest_turns_under_this_turns_names():
    precedents = Precedents(
        [
            ("Is it quiet?", [("WREN", "Loud trams."), ("ASH", "Loud bar.")], "Both are loud."),
            ("Is breakfast good?", [("WREN", "Cold eggs.")], "The eggs at Wren are cold."),
            ("Is it quiet?", [("WREN", "Loud trams.")], "No, the wren is loud."),
        ]
    )
    near, far = precedents.likest("Quiet at night?", [(r"OAK \1", "Loud trams.")], 2)
    assert near.response == r"No, the Oak \1 is loud." and far.response == "Both are loud."
    assert near.say > far.say and not near.applies
    votes = precedents.likest("Quiet?", [("WREN", "Loud trams.")], 3)
    assert [vote.applies for vote in votes] == [True, False, False]


def test_a_composed_response_states_only_what_its_sources_do():
    sources = ["It is loud. Yes. Anything else?", "Well no. Trams run all night. And the"]
    voters = ["It is loud. Trams run all night. Dogs bark. Shall I book it?", "Shall I book it?"]
    composed = compose(sources, voters, [9, 1], weighted({"rouge_l": 1}))
    assert composed == "It is loud. Trams run all night. Shall I book it?"


@given(st.lists(texts.flatmap(lambda t: st.sampled_from([t, f"{t}.", f"{t}?"])), min_size=1))
def test_some_response_is_always_composed(sources):
    composed = compose(sources, sources, [1] * len(sources), weighted({"rouge_2": 1}))
    assert any(composed.startswith(source) for source in sources)


def test_weights_decide_between_similarities():
    lists = [["a b c d", "d c b a e f"], ["e f c d"], ["e f a b"]]
    assert consensus(lists, weighted({"rouge_1": 50, "wer": 1})) == "d c b a e f"
    assert consensus(lists, weighted({"rouge_1": 1, "wer": 50})) == "e f c d"
