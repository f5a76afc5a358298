"""The manual's examples run, its links lead somewhere, and its command reference is current."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


ANSWER = "reviews of Harbour Light Hotel mention this"
SHOWN = {
    "README.md": ANSWER,
    "docs/answers.md": ANSWER,
    "docs/open-questions.md": "Main complaints",
    "docs/own-data.md": "The FAQ of Harbour Light Hotel says",
    "docs/store.md": "Juniper B&B",
    "docs/integrations.md": ANSWER,
    "docs/service.md": "r-1042",
    "docs/tutorial.md": '"id":"harbour-light-hotel"',
    "docs/wording.md": "Harbour Light",
}


@pytest.mark.parametrize("page", SHOWN)
def test_examples_run_on_the_example_reviews(page, run_examples):
    assert SHOWN[page] in run_examples(ROOT / page)


def test_every_page_with_examples_is_run():
    """research.md is run by the research tests, which have data in the track's layout."""
    runnable = [page for page in PAGES if blocks(page, "sh") or blocks(page, "python")]
    assert set(runnable) == {ROOT / page for page in (*SHOWN, "docs/research.md")}


def test_the_readme_shows_a_real_answer(wom, monkeypatch):
    monkeypatch.delenv("WOM_MODEL")
    shown = " ".join(blocks(ROOT / "README.md", "text")[0].split())
    assert shown in " ".join(wom("demo").stdout.split())


def test_links_lead_to_files():
    links = [(p, link) for p in PAGES for link in re.findall(r"\]\(([^):#]+)[)#]", p.read_text())]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []


def test_the_command_reference_is_current():
    script = ROOT / "scripts" / "command_reference.py"
    generated = subprocess.check_output([sys.executable, script], text=True)
    assert (ROOT / "docs" / "commands.md").read_text() == generated
    assert "[default: 8000;" in generated
