"""Takes page.png again, from the example reviews: python docs/images/screenshot.py"""

import shutil
import threading
from pathlib import Path

from playwright.sync_api import sync_playwright

from wordofmouth import Assistant
from wordofmouth.cli.asking import EXAMPLE
from wordofmouth.serving.server import create_server, listen
from wordofmouth.serving.settings import Settings

QUESTIONS = ("Is the wifi any good?", "Which is quieter, the Harbour Light or the Old Mill?")

settings = Settings(port=0)
listener = listen(settings)
server = create_server(Assistant.open(EXAMPLE), settings)
threading.Thread(target=server.run, args=[[listener]], daemon=True).start()
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1200, "height": 910}, device_scale_factor=1.5)
    page.goto(f"http://127.0.0.1:{listener.getsockname()[1]}")
    page.locator(".row").first.click()
    page.locator(".row .bar").first.wait_for()
    for number, question in enumerate(QUESTIONS):
        page.get_by_label("Your question").fill(question)
        page.keyboard.press("Enter")
        page.locator(".answer").nth(number).wait_for()
    page.mouse.move(0, 0)
    page.screenshot(path=Path(__file__).with_name("page.png"))
