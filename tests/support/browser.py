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


# The lowest contrast, as WCAG defines it, between any visible text and what lies behind it.
LOWEST_CONTRAST = """() => {
  const luminance = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((value) => value / 255)
    .map((value) => value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4)
    .reduce((sum, value, index) => sum + value * [0.2126, 0.7152, 0.0722][index], 0.05);
  const behind = (node) => getComputedStyle(node).backgroundColor === "rgba(0, 0, 0, 0)"
    ? behind(node.parentElement) : getComputedStyle(node).backgroundColor;
  return Math.min(...[...document.querySelectorAll("main *")].filter((node) => node.innerText).map((node) => {
    const ratio = luminance(getComputedStyle(node).color) / luminance(behind(node));
    return Math.max(ratio, 1 / ratio);
  }));
}"""
