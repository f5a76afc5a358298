"""Real browsers from PATH, and axe-core from npm. scripts/system-packages installs them."""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

SIZES = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 360, "height": 700}}

expect.set_options(timeout=30_000)


def installed(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"Install {names[0]}, or run scripts/system-packages."
    return found


@cache
def axe_source():
    root = subprocess.check_output([installed("npm"), "root", "--global"], text=True).strip()
    return (Path(root) / "axe-core" / "axe.min.js").read_text(encoding="utf-8")


class Visit:
    """A Playwright page, with the steps that many tests take."""

    def __init__(self, page):
        self.page = page

    def __getattr__(self, name):
        return getattr(self.page, name)

    def send(self, question):
        self.get_by_label("Your question").fill(question)
        self.keyboard.press("Enter")

    def ask(self, question):
        answers = self.locator(".answer")
        before = answers.count()
        self.send(question)
        expect(answers).to_have_count(before + 1)
        return answers.nth(before)

    def pick(self, name):
        self.get_by_role("combobox", name="Asking about").click()
        self.get_by_role("option", name=name).click()

    def unfold(self):
        """Opens or closes the overview, where the window is too narrow to have it always."""
        if (toggle := self.get_by_role("button", name="Overview")).is_visible():
            toggle.click()

    def overflows(self):
        return self.evaluate(
            "[...document.querySelectorAll('html, #scroller, #side')]"
            ".some(element => element.scrollWidth > element.clientWidth)"
        )

    def check_usable(self):
        if folder := os.environ.get("WOM_SCREENSHOTS"):
            test = os.environ["PYTEST_CURRENT_TEST"].split("::")[1].split()[0]
            self.screenshot(path=Path(folder) / f"{test}.png")
        assert not self.overflows()
        self.evaluate(f"() => {{ {axe_source()} }}")
        found = self.evaluate("axe.run({preload: false, resultTypes: ['violations']})")
        serious = [own for own in found["violations"] if own["impact"] in ("serious", "critical")]
        assert [(own["id"], own["nodes"][0]["html"]) for own in serious] == []


@pytest.fixture(params=SIZES)
def size(request):
    return request.param


@pytest.fixture(scope="module")
def browser():
    # One outside name leads to loopback, as after DNS rebinding. No other name resolves.
    names = "--host-resolver-rules=MAP rebound.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=installed("chromium", "chromium-browser"),
            args=[names, "--no-proxy-server", "--disable-gpu"],
        )


@pytest.fixture(scope="session")
def firefox_program():
    return installed("firefox-esr", "firefox")


@pytest.fixture
def visit(browser):
    """Opens a service's page, and fails the test on a script error or a request elsewhere."""
    faults, contexts = [], []

    def open_page(service, path="/", size="desktop"):
        url = service.url + path if path.startswith("/") else path
        allowed = (service.url, url, "data:")
        contexts.append(browser.new_context(viewport=SIZES[size]))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line))
        page.on("request", lambda sent: sent.url.startswith(allowed) or faults.append(sent))
        page.goto(url)
        return Visit(page)

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
