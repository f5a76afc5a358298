"""Takes page.png again, from the example reviews: python docs/images/screenshot.py"""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

from wordofmouth import Assistant
from wordofmouth.cli.asking import EXAMPLE
from wordofmouth.serving.server import started
from wordofmouth.serving.settings import Settings

QUESTIONS = ("Is it quiet?", "Has it got better?")

with started(Settings(port=0)) as server, sync_playwright() as playwright:
    server.answer_with(Assistant.open(EXAMPLE))
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1200, "height": 1110}, device_scale_factor=1.5)
    page.goto(server.url)
    page.locator(".row").first.click()
    page.locator(".themes .bar").first.wait_for()
    for number, question in enumerate(QUESTIONS):
        page.get_by_label("Your question").fill(question)
        page.keyboard.press("Enter")
        page.locator(".answer").nth(number).wait_for()
    page.mouse.move(0, 0)
    page.screenshot(path=Path(__file__).with_name("page.png"))
