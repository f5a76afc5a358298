"""The reader's recipe, for a few steps on the project's own data and a team's pools."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from wordofmouth import Assistant, WomError
from wordofmouth.models.bundle import Bundle
from wordofmouth.models.encoder import Encoder
from wordofmouth.training.reader.benchmark import benchmark_pools
from wordofmouth.training.reader.network import Network
from wordofmouth.training.reader.pools import read_pools
from wordofmouth.training.reader.written import paraphrase_pools

WRITTEN = Path(__file__).parents[1] / "training-data"
POOL = """# campsite
0 The pitches were level.
1 No shop, sadly.

2 A pitch was £12 a night.

fact | Is there a shop? | 1-n 0? | no | | Must I drive for groceries?
number | How much is a pitch at {}? | 2= | | £12
absent | Is there a sauna?
"""
RECIPE = """
system = "reader"
written = "written"
pools = ["own"]
output = "{output}"
[reader]
base = "sentence-transformers/all-MiniLM-L6-v2"
steps = 3
words = 200
questions = 8
shares = {{ own = 1, pools = 1 }}
extras = {{ details = 1, serious = 1 }}
"""
SHALLOW = """rank = 4
[questions]
layers = [0, 1, 2, 4, 5]
rank = 6
steps = 3
questions = 4
[tuning]
steps = 3
words = 200
questions = 8
shares = { paraphrases = 1 }
"""


@pytest.fixture(scope="module")
def trained(tmp_path_factory, wom):
    """An adapter, and a whole model that it taught."""
    folder = tmp_path_factory.mktemp("reader")
    for name in ("written/pools", "written/paraphrases", "own"):
        (folder / name).mkdir(parents=True)
    for name in ("serious.txt", "details.txt", "pools/written-short.txt", "paraphrases/pantry.txt"):
        shutil.copy(WRITTEN / name, folder / "written" / name)
    (folder / "own/campsite.txt").write_text(POOL, "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for output, more in (
            ("adapter", SHALLOW),
            ("whole", 'teacher = "adapter/trained.safetensors"'),
        ):
            (folder / "recipe.toml").write_text(RECIPE.format(output=output) + more)
            result = wom("train", "recipe.toml")
            assert result.exit_code == 0, result.output
    return folder


@pytest.mark.parametrize("name", ["adapter", "whole"])
def test_the_run_time_computes_what_was_trained(trained, name):
    reviews = [["Lovely staff.", "We heard every car."], ["No elevator, sadly."]]
    network, asker = (
        Network.load(trained / name / f"{own}.safetensors").requires_grad_(False)
        for own in (("trained", "tuned-questions" if name == "adapter" else "trained"))
    )
    assert len(asker.body.encoder.layer) == (5 if name == "adapter" else 6)
    asked = asker.encode([["Is {} noisy?"]], precise=True)
    [expected] = network.heads(asked, network.encode(reviews, precise=True), asker.heads).numpy()
    encoder, rows = Encoder(Bundle.open(trained / name)), np.arange(3)
    pair = encoder.question("Is [MASK] noisy?"), encoder.sentences(reviews)
    relevance = encoder.matcher.rough(*pair) + encoder.matcher.token_match(*pair, rows)
    assert relevance == pytest.approx(expected[:, 0], abs=0.5)
    assert encoder.matcher.sides(*pair, rows) == pytest.approx(expected[:, 1:], abs=0.3)


def test_a_trained_bundle_answers(trained, example):
    with Assistant.open(example / "reviews.csv", model=trained / "whole") as assistant:
        assert assistant.summary("Harbour Light").entities[0].reviews == 12


def test_an_adapters_bundle_holds_no_base_weights(trained):
    assert not (trained / "adapter/weights.bin").exists()
    assert (trained / "whole/weights.bin").exists()


def test_a_pool_is_read_with_its_marks(tmp_path):
    (tmp_path / "pool.txt").write_text(POOL + "# hotel\n@ 0123456789\nabsent | Any spa?\n", "utf-8")
    [pool] = read_pools(tmp_path / "pool.txt", {})
    assert list(map(len, pool.reviews)) == [2, 1]
    shop, price, sauna = pool.asks
    assert (shop.marks, shop.unsure, price.marks, sauna.marks) == ({1: "-n"}, {0}, {2: "=."}, {})


def test_a_paraphrase_is_taught_against_its_own_near_misses_alone(tmp_path):
    lines = "? A lift? | - No elevator. | x A facelift.", "? Quiet? | x Quite big. | + Not a sound."
    (tmp_path / "inn.txt").write_text("\n".join(lines))
    [pool] = paraphrase_pools(tmp_path / "inn.txt")
    assert [(ask.marks, ask.unsure) for ask in pool.asks] == [
        ({0: "-"}, {2, 3}),
        ({3: "+"}, {0, 1}),
    ]


def test_a_label_past_the_pools_end_is_refused(tmp_path):
    (tmp_path / "pool.txt").write_text(POOL.replace("2=", "7="), "utf-8")
    with pytest.raises(WomError, match="How much is a pitch"):
        list(read_pools(tmp_path / "pool.txt", {}))


def test_the_benchmark_keeps_a_drink_to_those_who_had_it(shared_data):
    dstc11 = shared_data / "dstc11"
    pools = benchmark_pools(dstc11 / "knowledge.json", [], WRITTEN / "dstc11", str)
    entities = json.loads((dstc11 / "knowledge.json").read_bytes())
    reviews = {
        tuple(review["sentences"].values()): json.dumps(review).lower()
        for entity in entities["restaurant"].values()
        for review in entity["reviews"].values()
    }
    cited = [
        [review for review in pool.reviews for _ in review][row]
        for pool in pools
        for ask in pool.asks
        if len(ask.questions) > 1 and all("beer" in text.lower() for text in ask.questions)
        for row in ask.marks
    ]
    assert cited and all("beer" in reviews.get(tuple(review), "beer") for review in cited)
