"""Ten browsers at once; 200 runs in a row: `python -m benchmarks.load [cold|visitors|runs]`."""

import itertools
import sys
from functools import partial

import numpy as np
from playwright.sync_api import Browser, expect

import mfcore
from benchmarks.browsing import (
    memory_in_mb,
    seconds_until,
    wait_until_idle,
    watched_page,
    workbench,
)
from benchmarks.common import data_folder
from mfcore.store.home import Store
from tests.browser.driver import Server, add_finished_run, button, choose, visit, wait_until

TRAINERS, READERS, ROUNDS = 3, 7, 6


def visitors(browser: Browser, store: Store, server: Server, is_cold: bool = False) -> None:
    """Three train with Keras, while seven keep choosing users, all seven at a time."""
    run_id = add_finished_run(store, store.datasets.all()[0].id)
    pages = [watched_page(browser) for _ in range(TRAINERS + READERS)]
    trainers, readers = pages[:TRAINERS], pages[TRAINERS:]
    for page in readers:
        visit(page, f"{server.url}/predictions?run={run_id}")
    for seed, page in enumerate(trainers):
        visit(page, f"{server.url}/?epochs=100000&seed={seed}")
    for page in [] if is_cold else pages:  # until they have loaded their chart code
        page.evaluate("window.preloading")
    for page in trainers:
        button(page, "Train").click()
        button(page, "Stop").wait_for()
    expect(trainers[-1].get_by_text("behind 2 other jobs")).to_be_visible()

    print("Three are training or queued.", file=sys.stderr, flush=True)
    seconds, users = [], itertools.count(100)
    for _ in range(ROUNDS):
        for page in readers:
            user = next(users)
            page.evaluate(_AWAIT_TEXT, f"User {user} rated")
            choose(page, "User", str(user))
        seconds += [page.evaluate("window.answered") for page in readers]
        print("Round:", np.round(seconds[-READERS:], 2), file=sys.stderr, flush=True)

    errors = sum(page.get_by_test_id("stAlertContentError").count() for page in pages)
    assert len(store.jobs.active()) == TRAINERS
    median, high = np.percentile(seconds, [50, 95])
    print(f"{len(seconds)} answers: median {median:.2f} s, 95th percentile {high:.2f} s")
    print(f"Errors shown: {errors}")


_AWAIT_TEXT = """(text) => {
    const tooLate = new Promise((resolve) => setTimeout(resolve, 30000, Infinity));
    const answer = new Promise((resolve) => new MutationObserver((_, observer) => {
        if (!document.querySelector('[data-testid="stMain"]').textContent.includes(text)) return;
        observer.disconnect();
        resolve((performance.now() - watch.input) / 1000);
    }).observe(document, { subtree: true, childList: true, characterData: true }));
    window.answered = Promise.race([answer, tooLate]);
}"""


def runs(browser: Browser, store: Store, server: Server) -> None:
    """Keras runs of two epochs, each started on the page, which then shows its predictions."""
    page = watched_page(browser)
    visit(page, f"{server.url}/?epochs=2")
    navigation, memory = page.get_by_test_id("stSidebarNav"), {}
    for number in range(1, 201):
        button(page, "Train").click()
        wait_until(lambda n=number: (run := store.runs.find(n)) and not run.state.active)
        if number % 2 == 0:
            shown = "document.body.textContent.includes('that it never saw')"
            seconds_until(page, navigation.get_by_role("link", name="Predictions").click, shown)
            navigation.get_by_role("link", name="Train").click()
        if number in (10, 200):
            wait_until_idle(server)
            memory[number] = memory_in_mb(server)
    for name, early in memory[10].items():
        late = memory[200][name]
        print(
            f"{name}: {early:.0f} MB after 10 runs, {late:.0f} after 200, {late / early - 1:+.0%}"
        )


def main() -> None:
    for name in sys.argv[1:] or ["cold", "visitors", "runs"]:
        with workbench() as (browser, store), Server(store.home) as server:
            store.datasets.add(mfcore.read_ratings(data_folder() / "ml-100k" / "u.data"), "u.data")
            wait_until_idle(server)
            {"cold": partial(visitors, is_cold=True), "visitors": visitors, "runs": runs}[name](
                browser, store, server
            )


if __name__ == "__main__":
    main()
