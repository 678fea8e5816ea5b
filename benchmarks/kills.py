"""Kill the server at random moments, then check the store: `python -m benchmarks.kills [N]`."""

import random
import sys
import time
from collections import Counter
from pathlib import Path

import psutil
from playwright.sync_api import Page

from benchmarks.browsing import workbench
from benchmarks.common import held_out_rmse
from benchmarks.generated import generated_ratings
from mfcore.store.home import Store
from tests.browser.driver import Server, button, is_gone, new_page, wait_until


def upload(page: Page, server: Server, files: list[Path], chance: random.Random) -> None:
    page.goto(f"{server.url}/data")
    box = page.locator('[class*="st-key-ratings-upload"] input[type=file]')
    box.set_input_files(chance.choice(files))
    linger(server, chance, "scratch/*/*")


def train(page: Page, server: Server, files: list[Path], chance: random.Random) -> None:
    settings = f"method=sgd&k=512&epochs={chance.choice([2, 5, 5000])}"
    page.goto(f"{server.url}/?{settings}")
    button(page, "Train").click()
    linger(server, chance, "datasets/*/run-*/*/*.partial")


def linger(server: Server, chance: random.Random, being_saved: str) -> None:
    """Saving is so brief that half of the kills have to lie in wait for it."""
    lies_in_wait = chance.random() < 0.5
    deadline = time.monotonic() + (5 if lies_in_wait else chance.uniform(0, 2))
    while time.monotonic() < deadline:
        try:
            if lies_in_wait and any(server.home.glob(being_saved)):
                return
        except FileNotFoundError:
            return
        time.sleep(0.002)


def kill(server: Server, with_workers: bool) -> None:
    main = psutil.Process(server.process.pid)
    main.suspend()  # so that it starts no worker that isn't in the list
    workers = server.workers()
    for process in [main, *workers] if with_workers else [main]:
        process.kill()
    server.process.wait()
    wait_until(lambda: all(map(is_gone, workers)))


def open_everything(store: Store) -> set[str]:
    """Raises if anything is damaged. Returns what there is."""
    found = set()
    for dataset in store.datasets.all():
        ratings = store.datasets.ratings(dataset.id)
        assert len(ratings) == dataset.rating_count
        found.add(f"data set {dataset.id}")
        for run in store.runs.all(dataset.id):
            assert not run.state.active
            assert run.has_model or run.state != "finished"
            if run.has_model:
                parts = store.datasets.parts(dataset.id, ratings, run.split)
                model = store.runs.checkpoint(run, parts).model
                rmse = held_out_rmse(model, parts.validation)
                assert abs(rmse - run.best_epoch.validation_rmse) < 1e-6
                found.add(f"run {run.id}")
    return found


def main(kills: int = 100) -> None:
    chance, tally, known = random.Random(0), Counter(), set()
    with workbench() as (browser, store):
        # The plain file is read by the server itself, the packed one by a worker.
        files = [store.home.with_name(name) for name in ("ratings.csv", "ratings.csv.gz")]
        for file in files:
            generated_ratings(100_000).frame.to_csv(file, index=False)
        page = new_page(browser)
        for number in range(kills + 1):
            with Server(store.home, env={"MF_STUDIO_WARM_UP": "0"}) as server:
                assert not store.jobs.active()
                assert not any(store.home.rglob("*.partial"))
                found = open_everything(store)
                assert found >= known
                known = found
                if number < kills:
                    action = chance.choice([upload, train])
                    action(page, server, files, chance)
                    kill(server, with_workers=chance.random() < 0.5)
                    tally[f"during {action.__name__}"] += 1
                    tally["with a job under way"] += bool(store.jobs.active())
                    tally["with a file half-written"] += any(store.home.rglob("*.partial"))
    print(f"{kills} kills: {dict(tally)}")
    print(f"All {len(known)} data sets and runs open whole. No job or worker was left running.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
