"""Random histories of a store, against a model in which every review knows who it is."""

import json
import os
import random
from collections import Counter
from dataclasses import dataclass, field
from itertools import count

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from wordofmouth.ingest import importing
from wordofmouth.store.store import Store
from wordofmouth.store.traces import Trace

THINGS = ["room", "bed", "breakfast", "garden", "shower", "view", "bar", "pool", "lobby", "lift"]
WORDS = ["quiet", "noisy", "clean", "dirty", "lovely", "slow", "cold", "warm", "tiny", "dated"]
VERSIONS = 3


@dataclass(eq=False)
class Review:
    """One that is `anonymous` has a common text too, so that only its platform's id tells it."""

    number: int
    anonymous: bool = False
    texts: list[str] = field(default_factory=list)

    def __post_init__(self):
        chance = random.Random(self.number)
        self.hotel = ("Alder Inn", "Birch Lodge")[self.number % 3 == 0]
        self.date = "2025-01-31" if self.anonymous else f"2025-02-{13 + self.number}"
        self.author = "" if self.anonymous or self.number % 4 == 1 else f"Pat {self.number}"
        for _ in range(VERSIONS):
            a, b, c, d = *chance.sample(THINGS, 2), *chance.sample(WORDS, 2)
            self.texts.append(f"The {a} was {c} and we found the {b} very {d}.")
        if self.anonymous or self.number % 4 == 2:
            self.texts[0] = "Great stay!"


REVIEWS = [Review(number, anonymous=number > 9) for number in range(14)]
some_reviews = st.lists(st.sampled_from(REVIEWS), min_size=1, max_size=8, unique=True)
layouts = st.sampled_from(["ids", "row numbers", "no ids"])
choices = st.integers(0, 1_000)


@pytest.fixture
def history(new_location, wom, killed, report, exported, write, own_cache, monkeypatch):
    monkeypatch.setattr(importing, "BATCH_ROWS", 2)
    numbers = count()

    class History(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.location, self.files, self.dumps = new_location(), [], []
            self.version = dict.fromkeys(REVIEWS, 0)
            self.stored, self.removed = set(), set()
            Store(self.location, create=True).close()

        def export_of(self, reviews, layout, text=None):
            reviews = [r for r in reviews if layout == "ids" or not r.anonymous] or REVIEWS[:1]
            lines = [("" if layout == "no ids" else "id,") + "hotel,date,author,review"]
            for row, review in enumerate(reviews, 1):
                own = {"ids": f"rev-{review.number:05},", "row numbers": f"{row},"}.get(layout, "")
                said = text or review.texts[self.version[review]]
                lines.append(f"{own}{review.hotel},{review.date},{review.author},{said}")
            content, name = "\n".join(lines), f"{layout[:3]}place.csv"
            if not text:
                self.files.append((content, name, reviews))
            return content, name, reviews

        def run_import(self, content, name, reviews):
            report(self.location, write(content, name))
            self.stored |= set(reviews) - self.removed

        def pick(self, reviews, choice):
            return sorted(reviews, key=REVIEWS.index)[choice % len(reviews)] if reviews else None

        def uid(self, review):
            lines = map(json.loads, wom("export", self.location).stdout.splitlines())
            found = (Trace._make(row) for record in lines for row in record["history"]["traces"])
            return next(trace.uid for trace in found if trace.doc_id == f"rev-{review.number:05}")

        @rule(reviews=some_reviews, layout=layouts)
        def import_overlapping(self, reviews, layout):
            self.run_import(*self.export_of(reviews, layout))

        @rule(choice=choices)
        def import_an_old_file_again(self, choice):
            if self.files:
                self.run_import(*self.files[choice % len(self.files)])

        @rule(reviews=some_reviews, layout=layouts, statements=st.integers(5, 90))
        def be_killed_and_resume(self, reviews, layout, statements):
            content, name, reviews = self.export_of(reviews, layout)
            killed(statements, "import", write(content, name), "--into", self.location)
            found, expected = self.found(), self.expected(self.stored | set(reviews) - self.removed)
            assert self.expected(self.stored) <= found <= expected
            self.run_import(content, name, reviews)

        @rule(review=st.sampled_from(REVIEWS))
        def correct(self, review):
            self.run_import(*self.export_of([review], "ids"))
            self.version[review] = min(self.version[review] + 1, VERSIONS - 1)
            self.run_import(*self.export_of([review], "ids"))

        @rule(choice=choices, by_platform=st.booleans())
        def remove(self, choice, by_platform):
            if review := self.pick(self.stored, choice):
                self.run_import(*self.export_of([review], "ids"))
                if by_platform:
                    self.run_import(*self.export_of([review], "ids", "[deleted]"))
                else:
                    assert wom("remove", self.location, "--review", self.uid(review)).exit_code == 0
                self.stored.remove(review)
                self.removed.add(review)

        @rule(choice=choices)
        def undo(self, choice):
            if review := self.pick(self.removed, choice):
                undone = wom("remove", self.location, "--review", self.uid(review), "--undo")
                assert undone.exit_code == 0
                self.removed.remove(review)
                self.dumps.clear()
                for version in range(self.version[review] + 1):
                    self.version[review] = version
                    self.run_import(*self.export_of([review], "ids"))

        @rule(order=st.randoms(use_true_random=False))
        def move_to_a_store_made_of_its_exports(self, order):
            if self.stored | self.removed:
                dump = wom("export", self.location).stdout
                self.dumps = [*self.dumps[-1:], write(dump, f"{next(numbers)}.jsonl")]
                self.location = new_location()
                for path in order.sample(self.dumps, len(self.dumps)):
                    report(self.location, path)

        def expected(self, reviews):
            return Counter((r.hotel, r.date, r.texts[self.version[r]]) for r in reviews)

        def found(self):
            records = [record for record in exported(self.location) if "text" in record]
            return Counter((r["entity_name"], r["date"], r["text"]) for r in records)

        @invariant()
        def nothing_is_lost_or_doubled_or_back(self):
            assert self.found() == self.expected(self.stored)

    return History


def test_any_history_ends_as_the_model_does(history):
    run_state_machine_as_test(
        history,
        settings=settings(
            max_examples=int(os.environ.get("WOM_HISTORIES", 3)),
            stateful_step_count=25,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
