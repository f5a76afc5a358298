"""Fixtures that every test folder shares."""

import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

import wordofmouth
from wordofmouth.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["WOM_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def shared_data():
    """The benchmark data, kept beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("../shared/data is not here")
    return folder


@pytest.fixture(scope="session")
def example():
    """The folder of example reviews and FAQs that ships in the package."""
    return Path(wordofmouth.__file__).parent / "example"


@pytest.fixture(scope="session")
def assistant(private_cache, example):
    return wordofmouth.Assistant.open([example / "reviews.csv", example / "faqs.csv"])


@pytest.fixture(scope="session")
def wom():
    """Run the command line in this process: wom("ask", path, "Is it quiet?")."""

    def run(*arguments, input=None):
        return CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)

    return run
