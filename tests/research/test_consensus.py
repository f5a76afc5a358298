import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu import BLEU

from wordofmouth.research.ensemble.consensus import consensus
from wordofmouth.research.ensemble.similarities import SIMILARITIES, weighted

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


def test_weights_decide_between_similarities():
    lists = [["a b c d", "d c b a e f"], ["e f c d"], ["e f a b"]]
    assert consensus(lists, weighted({"rouge_1": 50, "wer": 1})) == "d c b a e f"
    assert consensus(lists, weighted({"rouge_1": 1, "wer": 50})) == "e f c d"
