"""The main job in the browser, on MovieLens 100K: `python -m benchmarks.main_job`."""

import statistics
import subprocess
import sys
import time

from playwright.sync_api import Browser, Page

import mfcore
from benchmarks.browsing import (
    STOP_IS_SHOWN,
    drag,
    memory_in_mb,
    seconds_to_rest,
    seconds_until,
    wait_until_idle,
    watched_page,
    workbench,
)
from benchmarks.common import data_folder, timed
from mfcore.store.home import Store
from tests.browser.driver import PAGES, Server, button, choose, go_to, visit

CURVE = "document.querySelector('.js-plotly-plot')?.data?.[0]"


def show(name: str, seconds: list[float]) -> None:
    print(f"{name}: median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s")


def time_start(browser: Browser, store: Store) -> tuple[float, float]:
    """With an empty store and browser cache: until the controls, and the empty chart, show."""
    page, started = watched_page(browser), time.perf_counter()
    with Server(store.home.with_name(f"empty-{started}")) as server:
        page.goto(server.url, wait_until="commit")
        button(page, "Train").wait_for()
        controls = time.perf_counter() - started
        page.locator(".js-plotly-plot").wait_for()
        chart = time.perf_counter() - started
        page.context.close()
    return controls, chart


def time_first_click(browser: Browser, store: Store) -> tuple[float, float]:
    """With nothing compiled: from an immediate Train to its first point; importing TensorFlow."""
    importing = timed(
        lambda: subprocess.run(
            [sys.executable, "-c", "import tensorflow, keras"], capture_output=True
        )
    )[0]
    page, home = watched_page(browser), store.home.with_name(f"fresh-{time.perf_counter()}")
    with Server(home, env={"NUMBA_CACHE_DIR": str(home)}) as server:
        page.goto(server.url, wait_until="commit")
        seconds = seconds_until(page, button(page, "Train").click, f"{CURVE}?.y.length")
        page.context.close()
    return seconds, importing


def time_training(page: Page) -> tuple[float, float]:
    """From Train to the new run's first point, and from Stop to its verdict."""
    old = page.evaluate(f"{CURVE}?.y[0] ?? 0")
    is_new = f"{STOP_IS_SHOWN} && {CURVE}?.name === 'Train' && {CURVE}.y[0] !== {old}"
    first_point = seconds_until(page, button(page, "Train").click, is_new)
    verdict = "document.body.textContent.includes('Stopped. What it learned')"
    return first_point, seconds_until(page, button(page, "Stop").click, verdict)


def main() -> None:
    with workbench() as (browser, store):
        starts = [time_start(browser, store) for _ in range(5)]
        show("Command to first page", [controls for controls, _ in starts])
        show("Command to that page's empty chart", [chart for _, chart in starts])
        clicks = [time_first_click(browser, store) for _ in range(3)]
        show("A fresh install's immediate Train to its first point", [each for each, _ in clicks])
        show("Importing TensorFlow", [each for _, each in clicks])
        store.datasets.add(mfcore.read_ratings(data_folder() / "ml-100k" / "u.data"), "u.data")
        with Server(store.home) as server:
            page, timings = watched_page(browser), []
            for seed in range(5):
                visit(page, f"{server.url}/?epochs=500&seed={seed}")
                wait_until_idle(server) if seed == 0 else page.wait_for_timeout(1000)
                timings.append(time_training(page))
            show("Train to first point", [first for first, _ in timings])
            show("Stop", [stop for _, stop in timings])

            seconds_to_rest(page, lambda: go_to(page, "Predictions"))
            users = ["196", "22", "405", "7", "880"]
            choices = (seconds_to_rest(page, lambda u=u: choose(page, "User", u)) for u in users)
            show("Another user", list(choices))

            visit(page, f"{server.url}/?method=sgd")
            seconds_to_rest(page, page.get_by_role("radio", name="Instant").click)
            shares = [0.3, 0.5, 0.2, 0.6, 0.4]
            moves = (
                seconds_to_rest(page, lambda s=s: drag(page, "Regularization", s)) for s in shares
            )
            show("Slider released to new curves, Instant", list(moves))
            assert page.get_by_text("Previous settings").is_visible()

            for title in PAGES.values():
                go_to(page, title)
            for name, megabytes in memory_in_mb(server, "VmHWM").items():
                print(f"Peak memory after visiting every page, {name}: {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
