"""The main path in Firefox ESR, through WebDriver BiDi: Playwright cannot drive that build."""

import json
import re
import subprocess

import pytest
from websockets.sync.client import connect

FOUND = """async (selector) => {
  while (!document.querySelector(selector)) await new Promise((done) => setTimeout(done, 20));
  return document.querySelector(selector);
}"""
ENTER = "\ue007"


class Tab:
    def __init__(self, socket):
        self.socket, self.sent = socket, 0
        self.call("session.new", capabilities={})
        self.context = self.call("browsingContext.create", type="tab")["context"]

    def call(self, method, **params):
        self.sent += 1
        self.socket.send(json.dumps({"id": self.sent, "method": method, "params": params}))
        while (reply := json.loads(self.socket.recv(60))).get("id") != self.sent:
            pass
        assert reply["type"] == "success", reply
        return reply["result"]

    def do(self, method, **params):
        return self.call(method, context=self.context, **params)

    def read(self, selector, use="(found) => found.textContent"):
        """Waits for the element."""
        script = f"({FOUND})({json.dumps(selector)}).then({use})"
        target = {"context": self.context}
        reply = self.call("script.evaluate", expression=script, target=target, awaitPromise=True)
        return reply["result"].get("value")

    def click(self, selector):
        self.read(selector, "(found) => { found.focus(); found.click(); }")

    def type(self, selector, text):
        self.click(selector)
        keys = [{"type": step, "value": key} for key in text for step in ("keyDown", "keyUp")]
        self.do("input.performActions", actions=[{"type": "key", "id": "keys", "actions": keys}])


@pytest.fixture(scope="module")
def tab(firefox_program, tmp_path_factory):
    profile = tmp_path_factory.mktemp("firefox")
    command = [firefox_program, "--headless", "--profile", profile, "--remote-debugging-port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = next(found[0] for line in process.stderr if (found := re.search(r"ws:\S+", line)))
            with connect(f"{url}/session", proxy=None, open_timeout=60) as socket:
                yield Tab(socket)
        finally:
            process.terminate()


@pytest.mark.parametrize("width", [1280, 360])
def test_the_main_path(tab, service, assistant, width):
    tab.do("browsingContext.setViewport", viewport={"width": width, "height": 800})
    tab.do("browsingContext.navigate", url=service.url, wait="complete")
    tab.click("#restart")
    tab.click("#overview .row")
    tab.read("#overview .themes")
    tab.type("#question", f"Is it quiet?{ENTER}")
    answer = assistant.answer("Is it quiet?", "harbour-light-hotel")
    [tally] = answer.entities
    assert tab.read(".answer .verdict") == tally.verdict.title()
    assert tab.read("#scroller", "(own) => own.scrollWidth <= own.clientWidth")
    tab.click(".answer .legend .yes button")
    tab.read(".answer .evidence li")
    assert tab.read(".answer .evidence", "(list) => list.children.length") == tally.yes
    tab.click(".wording .citation")
    assert tab.read("#source[open] mark") == answer.evidence[0].text
    tab.do("browsingContext.reload", wait="complete")
    tab.type("#question", f"Has it got better?{ENTER}")
    assert "2026" in tab.read(".turn:nth-child(2) .trend")
