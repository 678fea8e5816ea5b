from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright

from mfcore.store.home import Store
from tests.browser.driver import Server, launch_chromium, new_page


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def page(browser):
    """Fails the test if the page shows a crash or asks another host for anything."""
    page, foreign = new_page(browser), []
    local = ("http://127.0.0.1:", "data:", "blob:", "file:")
    page.on("request", lambda sent: sent.url.startswith(local) or foreign.append(sent.url))
    yield page
    crashes = page.get_by_text("a fault in MF Studio").or_(page.get_by_test_id("stException"))
    crash_count = crashes.count()
    page.context.close()
    assert not crash_count
    assert not foreign


@pytest.fixture
def store(tmp_path):
    """The store that `serve` serves. Fill it before or while the server runs."""
    return Store(tmp_path / "home")


@pytest.fixture
def serve(store):
    with ExitStack() as servers:
        yield lambda *flags, **options: servers.enter_context(Server(store.home, *flags, **options))
