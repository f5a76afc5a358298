from pathlib import Path

import pytest

from wordofmouth import Assistant
from wordofmouth.dialogue import Turn
from wordofmouth.store.filters import Filters
from wordofmouth.training.understanding.conversations import fill_store


@pytest.fixture(scope="session")
def written():
    return Path(__file__).parents[2] / "training-data"


class Catalogue:
    def __init__(self, path, text):
        fill_store(path, text)
        self.path, self.assistant = path, Assistant.open(path)
        self.finder = self.assistant.finder

    def plan(self, *texts, entity=None, filters=None):
        """A text that begins "S: " is the system's."""
        turns = tuple(
            Turn("S", text[3:]) if text.startswith("S: ") else Turn("U", text) for text in texts
        )
        page = entity and self.finder.resolve(entity)
        return self.assistant.planner.plan(turns, page, Filters.parse(filters))


@pytest.fixture(scope="session")
def catalogue(tmp_path_factory, private_cache):
    """Make a store from the text of a catalogue."""
    made = []

    def make(text):
        made.append(Catalogue(tmp_path_factory.mktemp("catalogue") / "store.db", text))
        return made[-1]

    yield make
    for one in made:
        one.assistant.close()


@pytest.fixture(scope="session")
def town(catalogue, written):
    return catalogue((written / "conversations/catalogues/town.txt").read_text(encoding="utf-8"))


@pytest.fixture(scope="session")
def chain(catalogue):
    """More branches of one chain than the index returns for a key."""
    branches = [f"b{n} | Kofferie Branch {n} | cafe" for n in range(60)]
    return catalogue("\n".join([*branches, "end | Kofferie Wrenfield | cafe", "> cafe | Good."]))
