"""Driving the review page in the Chromium on PATH, for benchmarks and tests."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from playwright.sync_api import Browser, Page, expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
PATIENCE = 120_000  # milliseconds; the first run of a tracker compiles its kernels
_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-quic",
    "--disable-gpu",
]


@contextmanager
def chromium() -> Iterator[Browser]:
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET) as browser:
        yield browser


@contextmanager
def review(*words: object) -> Iterator[tuple[subprocess.Popen[str], str]]:
    """The running command, and the address that it printed."""
    command = [sys.executable, "-m", "vot_trackers", "review", *map(str, words), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield server, server.stdout.readline().strip()
        finally:
            server.terminate()


class Driver:
    """Works the page as a user does. Places are in the frame's pixels."""

    def __init__(self, page: Page, address: str) -> None:
        self.page = page
        page.set_default_timeout(PATIENCE)
        page.goto(address)
        page.wait_for_selector("#stage[data-frame]")

    def module(self, name: str, expression: str) -> Any:
        """Evaluate an expression in which `m` is one of the page's modules."""
        return self.page.evaluate(f"import('./{name}.js').then((m) => {expression})")

    def go(self, number: int) -> None:
        self.page.fill("#frame", str(number))
        self.page.keyboard.press("Enter")
        self.shows(number)

    def shows(self, number: int) -> None:
        self.page.wait_for_selector(f"#stage[data-frame='{number}']")

    def point(self, x: float, y: float) -> None:
        place = self.module("stage", f"[m.toScreen({{x: {x}, y: {y}}}), m.stage.getBoundingClientRect().toJSON()]")
        self.page.mouse.move(*(sum(part[axis] for part in place) for axis in "xy"))

    def drag(self, x: float, y: float, *to: float) -> None:
        """A click, if there is nowhere to drag to."""
        self.point(x, y)
        self.page.mouse.down()
        if to:
            self.point(*to)
        self.page.mouse.up()
        self.settle()

    def press(self, *keys: str) -> None:
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def settle(self) -> None:
        """Wait until the page has done all that it was asked to."""
        self.module("actions", "m.finished()")

    def tracked(self) -> None:
        self.settle()
        expect(self.page.locator("#progress")).to_be_hidden()
