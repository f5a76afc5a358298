import random

import pytest
from safetensors import safe_open

from wordofmouth.errors import WomError
from wordofmouth.models.bundle import SHIPPED, Bundle
from wordofmouth.models.heads import HEADS_FILE, PAIR_SLOTS, Heads, features_of, trained_on
from wordofmouth.training.understanding import examples
from wordofmouth.training.understanding.markup import Template, read_templates
from wordofmouth.training.understanding.scores import accuracies


@pytest.fixture(scope="module")
def writer(written):
    return examples.writer_for(written, written / "no-public-data")


def test_turns_that_were_never_trained_on(assistant, written, writer):
    unseen = examples.held_out_turns(written, writer)
    scores = accuracies(assistant.encoder, assistant.planner.heads, unseen)
    assert len(unseen) > 150
    assert min(scores[head] for head in ("act", "side", "span", "role")) > 0.9
    assert scores["topic"] > 0.85


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_bundles_heads_were_trained_on_its_reader(name):
    bundle = Bundle.open(name)
    with safe_open(bundle.folder / HEADS_FILE, "numpy") as heads:
        assert heads.metadata() == trained_on(bundle), (
            f"wom train recipes/understanding.toml -o {name}"
        )
    assert (bundle.folder / HEADS_FILE).stat().st_size < 1_600_000


def test_marks_lie_on_their_words(writer):
    template = Template("what do [w families] say of (the|the) [t pool]", {"act": ("topic",)})
    example = writer.write(template, untidy=False)
    assert example.text == "what do families say of the pool"
    assert [(mark, example.text[a:b]) for mark, a, b in example.marks] == [
        ("w", "families"),
        ("t", "pool"),
    ]


def test_no_markup_is_left_in_any_written_turn(written, writer):
    for path in (written / "turns").glob("*.txt"):
        for template in read_templates(path):
            text = writer.write(template).text.replace("[MASK]", "")
            assert not set(text) & set("[]<>{}|()"), template.text


def test_an_unknown_label_is_refused(tmp_path):
    (tmp_path / "turns.txt").write_text("# act=gossip\nwell I never")
    with pytest.raises(WomError, match="unknown label"):
        list(read_templates(tmp_path / "turns.txt"))


def test_heads_fitted_in_pytorch_label_new_turns_in_numpy(assistant, writer):
    pytest.importorskip("torch")
    import numpy as np

    from wordofmouth.training.understanding.network import fit, lesson_of

    templates = [
        Template("is the <topic> good [p in <year>]", {"act": ("help",), "intent": ("other",)}),
        Template("what do [w <who>] say of the <rare>", {"act": ("more",), "intent": ("fact",)}),
    ]
    turns = list({e.text: e for t in templates * 200 for e in [writer.write(t)]}.values())
    random.Random(0).shuffle(turns)
    encoder = assistant.encoder
    lessons = [lesson_of(e, features_of(encoder.question(e.text))) for e in turns[40:]]
    heads = Heads(fit(lessons, passes=10) | {"pairs": np.zeros(PAIR_SLOTS + 1)})
    scores = accuracies(encoder, heads, turns[:40])
    assert min(scores["act"], scores["intent"], scores["span"]) >= 0.9
