"""Tests of the whole product: real processes, driven by Chromium."""

import pytest
from playwright.sync_api import sync_playwright

from tests.live.servers import program


@pytest.fixture
def chromium_arguments():
    return []


@pytest.fixture
def new_page(chromium_arguments):
    """Opens a page with storage of its own, as on another device.

    Fails the test on a script error, a blocked inline script or a request to another host.
    """
    faults = []

    def open_page(viewport):
        page = browser.new_page(viewport=viewport)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda m: "Content Security Policy" in m.text and faults.append(m.text))
        page.on("request", lambda r: is_outside(r.url) and faults.append(r.url))
        page.on("dialog", lambda dialog: dialog.accept())
        return page

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program("chromium"), args=chromium_arguments
        )
        yield open_page
        browser.close()
    assert faults == []


@pytest.fixture
def page(new_page):
    return new_page({"width": 1280, "height": 900})


def is_outside(url):
    return url.startswith("http") and not url.startswith("http://127.0.0.1:")


@pytest.fixture
def home(tmp_path, weights_downloads):
    """A new data folder, which shares the downloaded weights of other tests."""
    folder = tmp_path / "home"
    folder.mkdir()
    weights_downloads.mkdir(parents=True, exist_ok=True)
    (folder / "weights").symlink_to(weights_downloads)
    return folder
