"""Starting the studio and using it as a visitor would. The tests and the benchmark share this."""

import base64
import io
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from PIL import Image
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[2]
PATIENCE = 180  # seconds; only a failure waits this long
BROWSER_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
SETTLED = """() => ["picture", "failed"].includes(document.querySelector("#result").dataset.stage)
    && !document.querySelector("#studio[aria-busy=true]")"""


class Studio(NamedTuple):
    address: str
    process: subprocess.Popen


def content_at(data_url):
    return base64.b64decode(data_url.partition(",")[2])


def picture_at(data_url):
    return Image.open(io.BytesIO(content_at(data_url)))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running_studio(*options, folder=ROOT, environment=None):
    with tempfile.TemporaryDirectory() as scratch, Path(scratch, "log").open("w") as log:
        command = [sys.executable, "app.py", "--port", str(free_port()), *map(str, options)]
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + PATIENCE
            while not (opened := re.search(r"open at (\S+) ", Path(log.name).read_text())):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"the studio did not start:\n{Path(log.name).read_text()}")
                time.sleep(0.1)
            yield Studio(opened[1], process)
        finally:
            process.terminate()
            try:
                process.wait(PATIENCE)
            finally:
                process.kill()


@contextmanager
def chromium():
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if not executable:
        raise RuntimeError("chromium is not on PATH: install it, on Debian with `apt-get install chromium`")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=BROWSER_FLAGS)


class Visitor:
    def __init__(self, browser, address, **context):
        self.page = browser.new_context(**{"viewport": {"width": 1366, "height": 900}, **context}).new_page()
        self.page.set_default_timeout(PATIENCE * 1000)
        self.requested, self.script_errors = [], []
        self.page.on("request", lambda request: self.requested.append(request.url))
        self.page.on("pageerror", lambda error: self.script_errors.append(error))
        self.page.goto(address)
        self.page.wait_for_selector("#examples button")

    def settle(self):
        self.page.wait_for_function(SETTLED, polling=100)

    def give(self, label, file):
        """Pick a file for the input with this label."""
        self.page.set_input_files(f"input[aria-label='{label}']", file)

    def open(self, photo):
        self.give("Your photo", photo)
        self.settle()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()
        self.settle()

    def dot(self, joint):
        return self.page.locator(f".dot[aria-label='{joint}']")

    def place_of(self, joint):
        """In fractions of the picture."""
        return tuple(self.dot(joint).evaluate("dot => [dot.style.left, dot.style.top].map(v => parseFloat(v) / 100)"))

    def on_screen(self, place):
        self.page.locator("#editor").scroll_into_view_if_needed()
        box = self.page.locator("#editor").bounding_box()
        return box["x"] + place[0] * box["width"], box["y"] + place[1] * box["height"]

    def stroke(self, start, end):
        self.page.mouse.move(*self.on_screen(start))
        self.page.mouse.down()
        self.page.mouse.move(*self.on_screen(end), steps=3)
        self.page.mouse.up()

    def drag(self, joint, place):
        self.stroke(self.place_of(joint), place)

    def note(self, control):
        return self.page.locator(f"[data-note={control}]").text_content()

    def download(self, name, folder):
        with self.page.expect_download() as started:
            self.page.get_by_text(name, exact=True).click()
        started.value.save_as(folder / started.value.suggested_filename)
        return folder / started.value.suggested_filename

    def picture(self, selector="#result"):
        return picture_at(self.page.locator(selector).get_attribute("src"))
