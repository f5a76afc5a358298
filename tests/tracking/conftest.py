from pathlib import Path

import pytest

from wordofmouth.dialogue import Turn
from wordofmouth.models.bundle import Bundle
from wordofmouth.models.encoder import Encoder
from wordofmouth.stages.understand.inquiry import Inquiry
from wordofmouth.stages.understand.tracking.mentions import MentionFinder
from wordofmouth.stages.understand.tracking.tracker import LearnedTracker
from wordofmouth.store.filters import NO_FILTERS
from wordofmouth.store.store import Store
from wordofmouth.training.tracker_dialogues import fill_store


@pytest.fixture(scope="session")
def conversations():
    return Path(__file__).parents[2] / "training-data" / "conversations"


@pytest.fixture(scope="session")
def encoder():
    return Encoder(Bundle.open())


@pytest.fixture(scope="session")
def tracker():
    return LearnedTracker(Bundle.open())


class Catalogue:
    def __init__(self, path, text, encoder):
        self.store = Store(path, encoder, create=True)
        fill_store(self.store, text)
        self.finder = MentionFinder(self.store)

    def inquiry(self, *texts):
        """A text that begins "S: " is the system's."""
        turns = tuple(
            Turn("S", text[3:]) if text.startswith("S: ") else Turn("U", text) for text in texts
        )
        return Inquiry(turns, None, NO_FILTERS, self.store, self.finder, self.store.encoder)


@pytest.fixture(scope="session")
def catalogue(tmp_path_factory, encoder):
    """Make a store from the text of a catalogue."""
    made = []

    def make(text):
        made.append(Catalogue(tmp_path_factory.mktemp("catalogue") / "store.db", text, encoder))
        return made[-1]

    yield make
    for one in made:
        one.store.close()


@pytest.fixture(scope="session")
def town(catalogue, conversations):
    return catalogue((conversations / "catalogues" / "town.txt").read_text(encoding="utf-8"))


@pytest.fixture(scope="session")
def chain(catalogue):
    """More branches of one chain than the index returns for a key."""
    branches = [f"b{n} | Kofferie Branch {n} | cafe" for n in range(60)]
    return catalogue("\n".join([*branches, "end | Kofferie Wrenfield | cafe", "> cafe | Good."]))
