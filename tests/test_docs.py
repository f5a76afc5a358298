"""The manual's examples run, its links lead somewhere, and its command reference is current."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [ROOT / "README.md", ROOT / "docs" / "answers.md"], ids=str)
def test_examples_run_on_the_example_reviews(page, wom, example, tmp_path, monkeypatch, capsys):
    shutil.copytree(example, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    for program in blocks(page, "python"):
        exec(program, {})
        assert "reviews of Harbour Light Hotel mention this" in capsys.readouterr().out
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    commands = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("wom ")]
    assert commands
    for command in commands:
        if command[0] != "serve":
            assert wom(*command, input="").exit_code == 0, command


def test_the_readme_shows_a_real_answer(wom):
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
