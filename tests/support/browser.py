"""Headless Chromium, from PATH or from STACKSETS_CHROMIUM."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

MISSING = "Chromium was not found: put chromium on PATH, or its path in STACKSETS_CHROMIUM."
_QUIET = ("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update")


def find_chromium():
    names = filter(None, (os.environ.get("STACKSETS_CHROMIUM"), "chromium", "chromium-browser", "google-chrome"))
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=[*_QUIET, "--disable-sync"])
        try:
            yield browser
        finally:
            browser.close()
