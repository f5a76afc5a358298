"""Text is stored at once, and encoded when it is first needed."""

import shutil

import pytest

from wordofmouth import Assistant
from wordofmouth.cli import importing
from wordofmouth.models.bundle import Bundle
from wordofmouth.store import encoding
from wordofmouth.store.store import Store

pytestmark = pytest.mark.usefixtures("own_cache")

ROOMS = [f"Room {number} was quiet." for number in range(5)]
EXPORT = "hotel,review_id,text\nOak,oak,Kind staff.\n" + "".join(
    f"Acorn,{number},{text}\n" for number, text in enumerate(ROOMS)
)


def test_the_stores_commands_load_no_model(tmp_path, write, wom, monkeypatch):
    monkeypatch.setattr(importing, "load_encoder", lambda model: pytest.fail("a model was loaded"))
    path, store = write(EXPORT), tmp_path / "s.db"
    assert wom("import", path, "--into", store).exit_code == 0
    for source in (path, store):
        for command in (["info"], ["export"], ["remove", "--review", "oak"]):
            assert wom(command[0], source, *command[1:]).exit_code == 0


def test_an_interrupted_encoding_resumes(location, write, report, encoder, monkeypatch):
    monkeypatch.setattr(encoding, "BATCH_DOCUMENTS", 2)
    report(location, write(EXPORT))
    encode = encoder.encode

    def interrupted(*arguments):
        if len(encoder.seen) == 4:
            raise KeyboardInterrupt
        return encode(*arguments)

    with Store(location, encoder) as store, monkeypatch.context() as patch:
        patch.setattr(encoder, "encode", interrupted)
        with pytest.raises(KeyboardInterrupt):
            store.pool("acorn")
    with Store(location, encoder) as store:
        assert store.pool("acorn").reviews == 5
    assert encoder.seen == ROOMS
    assert report(location)["encoded_again"] == 1


def test_a_store_remembers_its_model(tmp_path, write, wom, monkeypatch):
    shutil.copytree(Bundle.open().folder, tmp_path / "mine")
    monkeypatch.chdir(tmp_path)
    for options in (["--model", "mine"], []):
        assert wom("import", write(EXPORT), "--into", "s.db", *options).exit_code == 0
    assert wom("import", write(EXPORT), "--into", "s.db", "--model", "gone").exit_code == 1
    monkeypatch.chdir(tmp_path.parent)
    with Assistant.open(tmp_path / "s.db") as assistant:
        assert assistant.bundle.folder == tmp_path / "mine"
