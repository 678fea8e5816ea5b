from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright

from mfcore.store.home import Store
from tests.browser.driver import Server, launch_chromium, new_page, wait_until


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


@pytest.fixture(scope="session")
def common_server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("common") / "home") as server:
        yield server


@pytest.fixture
def server(common_server):
    """Has an empty store. Starting a server for each test would take as long as the test."""
    store = Store(common_server.home)
    for dataset in store.datasets.all():
        store.datasets.remove(dataset.id)
    wait_until(lambda: not store.jobs.active())
    store.database.execute("DELETE FROM sqlite_sequence WHERE name != 'jobs'")
    store.database.close()
    return common_server


@pytest.fixture
def store(request, tmp_path):
    """That of `server`, or else the one that `serve` serves."""
    is_served = "server" in request.fixturenames
    return Store(request.getfixturevalue("server").home if is_served else tmp_path / "home")


@pytest.fixture
def serve(store):
    """For tests that need a server of their own."""
    with ExitStack() as servers:
        yield lambda *flags, **options: servers.enter_context(Server(store.home, *flags, **options))
