import os

import pytest
from support.browser import MISSING, chromium, find_chromium


@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(MISSING)
    with chromium() as running:
        yield running


@pytest.fixture
def open_page(browser):
    """Every page must load itself and nothing else, and raise no error or dialog."""
    pages, loaded, events = [], [], []

    def opened(path, **settings):
        page = browser.new_page(**settings)
        pages.append(page)
        loaded.append(path.as_uri())
        page.on("request", lambda request: events.append(request.url))
        for kind in ("console", "pageerror"):
            page.on(kind, lambda message: events.append(str(message)))
        page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
        page.goto(path.as_uri())
        return page

    yield opened
    for page in pages:
        page.close()
    assert events == loaded
