"""A real Chromium, for tests of the console's scripts."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.programs import require


@contextmanager
def chromium():
    # The build without windows takes a third of the time.
    program = shutil.which("chromium-headless-shell") or require("chromium")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=program, args=quiet)
