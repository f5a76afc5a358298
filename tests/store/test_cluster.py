"""`--ray` on a real Ray cluster, which listens on loopback alone."""

import json
import os
import signal
import socket
import tempfile
from functools import partial

import pytest

from wordofmouth.cli.importing import load_encoder
from wordofmouth.cluster import ordered_map
from wordofmouth.errors import WomError
from wordofmouth.store import encoding
from wordofmouth.store.store import Store

pytestmark = [
    pytest.mark.usefixtures("loopback_only"),
    pytest.mark.filterwarnings("ignore::DeprecationWarning"),
]


@pytest.fixture(scope="module")
def loopback_only():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        yield patch


@pytest.fixture(scope="module")
def address(loopback_only):
    from ray._private.node import Node
    from ray.cluster_utils import Cluster

    # The dashboard's process asks cloud metadata services where it is, even with statistics off.
    loopback_only.setattr(Node, "start_api_server", lambda *_, **__: None)
    with tempfile.TemporaryDirectory() as folder:
        # Ray leaves its address and a token in these.
        loopback_only.setenv("RAY_TMPDIR", folder)
        loopback_only.setenv("HOME", folder)
        cluster = Cluster()
        cluster.add_node(
            num_cpus=2,
            resources={"TPU": 0},
            node_ip_address="127.0.0.1",
            include_dashboard=False,
            no_monitor=True,
        )
        yield cluster.address
        cluster.shutdown()


@pytest.fixture(scope="module")
def joined(address):
    """One connection for several tests, so that they share workers, which are slow to start."""
    import ray

    with ray.init(address):
        yield address


def test_a_wrong_address_is_refused_at_once():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        for wrong in (f"127.0.0.1:{unused.getsockname()[1]}", "local"):
            with pytest.raises(WomError, match="Cannot join a Ray cluster"):
                list(ordered_map(lambda: str, [1], wrong))


def test_an_import_survives_a_killed_worker(address, example, wom, exported, tmp_path, monkeypatch):
    killed = tmp_path / "killed"
    driver = os.getpid()

    def mortal_encoder(model):
        encoder = load_encoder(model)
        encode = encoder.encode

        def encode_or_die(texts):
            if os.getpid() != driver and not killed.exists():
                killed.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return encode(texts)

        encoder.encode = encode_or_die
        return encoder

    monkeypatch.setattr("wordofmouth.cli.importing.load_encoder", mortal_encoder)
    monkeypatch.setattr(encoding, "BATCH_DOCUMENTS", 4)
    here, there = tmp_path / "here.db", tmp_path / "there.db"
    for location, options in {here: ["--encode"], there: ["--ray", address]}.items():
        result = wom("import", example / "reviews.csv", "--into", location, *options)
        assert result.exit_code == 0, result.output
    assert killed.exists()
    assert exported(here) == exported(there)
    with Store(here, load_encoder(None)) as one, Store(there, one.encoder) as other:
        features = "SELECT * FROM wom_features ORDER BY document"
        assert one.database.run(features) == other.database.run(features)


def test_predictions_are_those_of_one_machine(joined, example, wom, write, tmp_path, monkeypatch):
    monkeypatch.setattr("wordofmouth.research.evaluation.predict._CASES_A_TASK", 2)
    questions = [
        f"How is the {topic} at {name}?"
        for name in ("the Harbour Light Hotel", "the Old Mill Inn")
        for topic in ("wifi", "view", "breakfast")
    ]
    logs = write([[{"speaker": "U", "text": question}] for question in questions], "logs.json")
    monkeypatch.chdir(example)
    outputs = []
    for options in ([], ["--ray", joined]):
        result = wom("predict", "reviews.csv", logs, "-o", tmp_path / "out.json", *options)
        assert result.exit_code == 0, result.output
        outputs.append(json.loads((tmp_path / "out.json").read_text()))
    assert outputs[0] == outputs[1]
    assert len({json.dumps(label) for label in outputs[0]}) > 1


def test_a_workers_error_is_one_line(joined, tmp_path):
    with pytest.raises(WomError, match=r"^On a Ray worker: .* is not a model bundle"):
        list(ordered_map(partial(load_encoder, tmp_path), [1], joined))
