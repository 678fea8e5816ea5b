"""Top picks, Try it yourself, Explore and Evaluate, timed in Chromium.

    python -m benchmarks.list_pages 1M 32M sparse

Each time runs from the click until the result is drawn. The server is fresh, so the first page
also opens the ratings and the model. 32M and sparse are generated.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Locator, Page, sync_playwright

import mfcore
from benchmarks.common import data_folder, timed
from benchmarks.generated import generated_ratings
from mfcore.data.ratings import Ratings
from mfcore.jobs.lists import warm_lists
from mfcore.store.home import Store
from tests.browser.driver import Server, add_finished_run, launch_chromium, new_page, settle, visit

SETS: dict[str, Callable[[], Ratings]] = {
    "1M": lambda: mfcore.read_ratings(
        data_folder() / "ml-1m/ratings.dat.gz", items=data_folder() / "ml-1m/movies.dat"
    ),
    "32M": lambda: generated_ratings(32_000_000),
    "sparse": lambda: generated_ratings(3_000_000, 500_000, 200_000),
}
# Clicks, then waits until the text of what the selector matches is there and has changed.
_STOPWATCH = """async (target, selector) => {
    const read = () => [...document.querySelectorAll(selector)]
        .map(each => "|" + each.textContent).join("");
    const frame = () => new Promise(requestAnimationFrame);
    const before = read(), started = performance.now();
    target.click();
    while (!read() || read() === before) {
        if (performance.now() - started > 30000) throw new Error("Nothing changed: " + selector);
        await frame();
    }
    await frame();
    return (performance.now() - started) / 1000;
}"""
_LIST, _MAP, _BARS = "td strong", ".annotation-text", ".textpoint"


def time_pages(page: Page) -> None:
    def click(what: str, target: Locator, selector: str) -> None:
        print(f"  {what}: {target.evaluate(_STOPWATCH, selector):.2f} s", flush=True)
        settle(page)

    def link(title: str) -> Locator:
        return page.get_by_test_id("stSidebarNav").get_by_role("link", name=title)

    click("Predictions, first view", link("Predictions"), _LIST)
    for option in (1, 2, 3):
        page.get_by_role("combobox", name="User").click()
        click("another user's list", page.get_by_role("option").nth(option), _LIST)
    click("Try it yourself, first view", link("Try it yourself"), '[data-testid="stFeedback"]')
    for place in (0, 1, 2):
        star = page.get_by_test_id("stFeedback").nth(place).locator("button").last
        click("a new user's list", star, "td")
    for view in ("first", "second"):
        click(f"Explore, {view} view", link("Explore"), _MAP)
        click(f"Evaluate, {view} view", link("Evaluate"), _BARS)
    click("Explore, third view", link("Explore"), _MAP)
    click("marking a user on the map", page.get_by_label("Mark a user's"), ".legendtext")


def main(name: str) -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        store, ratings = Store(Path(folder, "home")), SETS[name]()
        config = mfcore.Config(method="sgd", epochs=20 if name == "1M" else 2)
        run = store.runs.get(add_finished_run(store, store.datasets.add(ratings, name).id, config))
        model = store.runs.model(run, store.datasets.parts(run.dataset_id, ratings, run.split))
        seconds, ranking = timed(model.prepare_ranking)  # a worker does this after each run
        store.runs.save_ranking(run, ranking)
        megabytes = sum(array.nbytes for array in ranking.values()) / 1e6
        print(f"{ratings!r}: second stage {seconds:.1f} s, {megabytes:.0f} MB")
        with Server(store.home, env={"MF_STUDIO_WARM_UP": "0"}) as server:
            page = new_page(launch_chromium(playwright))
            visit(page, server.url)
            time.sleep(3)  # the workers start
            time_pages(page)


if __name__ == "__main__":
    warm_lists()
    for chosen in sys.argv[1:] or SETS:
        main(chosen)
