"""The Runs page, the exports and the final model: `python -m benchmarks.exports PART`.

PART is pages, large or final.
"""

import os
import statistics
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import psutil
from playwright.sync_api import Page

import mfcore
from benchmarks.browsing import (
    seconds_to_rest,
    seconds_until,
    wait_until_idle,
    watched_page,
    workbench,
)
from benchmarks.common import data_folder, held_out_rmse, published_split, timed
from benchmarks.generated import generated_ratings
from mfcore import Config, Split
from mfcore.jobs.context import Lane, Task
from mfcore.jobs.derived import Need
from mfcore.jobs.exporting import export_bundle, export_picks, export_report
from mfcore.jobs.supervisor import Supervisor
from mfcore.jobs.training import derive
from mfcore.store.home import Store
from mfcore.store.jobs import State
from tests.browser.driver import Server, add_finished_run, button, new_page, visit, wait_until
from tests.browser.tables import tick_row

RUN_COUNT = 500


def show(name: str, seconds: list[float]) -> None:
    print(f"{name}: first {seconds[0]:.2f} s, median {statistics.median(seconds):.2f} s")


def fill_with_runs(store: Store) -> None:
    """The newest four are trained. The others repeat one's results, and have no files."""
    folder = data_folder() / "ml-1m"
    ratings = mfcore.read_ratings(folder / "ratings.dat.gz", items=folder / "movies.dat")
    dataset = store.datasets.add(ratings, "MovieLens 1M")
    first = add_finished_run(store, dataset.id)
    results = "checkpoint, best_epoch, last_epoch, scores, history"
    for seed in range(RUN_COUNT - 5):
        store.database.execute(
            f"UPDATE runs SET ({results}) = (SELECT {results} FROM runs WHERE id = ?) WHERE id = ?",
            *(first, store.runs.add(dataset.id, Config(method="sgd", seed=seed), Split())),
        )
    for seed in range(4):
        add_finished_run(store, dataset.id, Config(method="sgd", seed=seed))


def time_runs_page(page: Page) -> None:
    def open_page(title: str) -> float:
        link = page.get_by_test_id("stSidebarNav").get_by_role("link", name=title)
        return seconds_to_rest(page, link.click)

    opening = []
    for _ in range(5):
        open_page("Take it away")
        opening.append(open_page("Runs"))
    show(f"Opening Runs with {RUN_COUNT} runs", opening)
    ticks = [seconds_to_rest(page, lambda row=row: tick_row(page, row)) for row in range(4)]
    print("Ticking 1 to 4 runs:", ", ".join(f"{seconds:.2f} s" for seconds in ticks))


def time_export(page: Page, what: str) -> float:
    is_ready = f"document.body.textContent.includes('Download the {what}')"
    return seconds_until(page, button(page, f"Make the {what}").click, is_ready)


def pages() -> None:
    with workbench() as (browser, store):
        fill_with_runs(store)
        with Server(store.home) as server:
            page = watched_page(browser)
            visit(page, server.url)
            wait_until_idle(server)
            time_runs_page(page)
            reports = []
            for turn in range(4):
                store.runs.annotate(RUN_COUNT, str(turn))  # or the last report would be offered
                visit(page, f"{server.url}/take_away?run={RUN_COUNT}")
                reports.append(time_export(page, "report"))
            show("Report; the first also learns the ranker", reports)
            print(f"Top picks as CSV: {time_export(page, 'top picks'):.2f} s")
            seconds_to_rest(page, page.get_by_role("radio", name="Excel").click)
            print(f"Top picks as Excel: {time_export(page, 'top picks'):.2f} s")
            print(f"Bundle: {time_export(page, 'bundle'):.2f} s")
            report, reader, requests = next(store.scratch.glob("*/*.html")), new_page(browser), []
            reader.on("request", lambda request: requests.append(request.url))
            seconds, _ = timed(lambda: reader.goto(report.as_uri()))
            reader.wait_for_load_state("networkidle")
            size, others = report.stat().st_size / 1e6, len(requests) - 1
            print(
                f"The report has {size:.1f} MB, opens in {seconds:.2f} s, makes {others} requests"
            )


def workers_seconds() -> float:
    return sum(sum(worker.cpu_times()[:2]) for worker in psutil.Process().children())


def large() -> None:
    """Through real workers, on 500,000 generated users."""
    os.environ["MF_STUDIO_WARM_UP"] = "0"  # or one worker's warming would count for the other
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder))
        dataset = store.datasets.add(generated_ratings(3_000_000, 500_000, 2_000), "generated")
        configs = [Config(method="sgd", epochs=2, seed=seed) for seed in range(2)]
        first, second = (add_finished_run(store, dataset.id, config) for config in configs)
        supervisor = Supervisor(store)
        supervisor.start()

        def time_job(label: str, task: Task, lane: Lane = Lane.SIDE, **arguments: Any) -> None:
            before, job_id = workers_seconds(), supervisor.submit(task, lane, **arguments)
            wait_until(lambda: not store.jobs.get(job_id).state.active, 600)
            assert store.jobs.get(job_id).state is State.FINISHED, store.jobs.get(job_id)
            text = f"{label}: {workers_seconds() - before:.1f} s of processor time"
            if name := arguments.get("name"):
                text += f", {store.export_file(name).stat().st_size / 1e6:.0f} MB"
            print(text, flush=True)

        try:
            time_job("The ranker", derive, run_id=first, checkpoint="", need=Need.LISTS)
            time_job("Scoring a run", derive, run_id=second, checkpoint="", need=Need.TEST)
            time_job("Report", export_report, run_id=first, name="a.html")
            time_job("Top 10 as CSV", export_picks, run_id=first, name="a.csv", n=10, order="picks")
            time_job(
                "Bundle, with loading TensorFlow",
                export_bundle,
                Lane.TRAINING,
                run_id=first,
                name="a.zip",
            )
            statuses = [Path(f"/proc/{each.pid}/status") for each in psutil.Process().children()]
            peaks = [int(path.read_text().split("VmHWM:")[1].split()[0]) for path in statuses]
            print(f"Largest worker's peak: {max(peaks) / 1024:.0f} MB")
        finally:
            supervisor.close()


def final() -> None:
    """The 100K split's training part plays all the ratings, and its test part the future."""
    ratings, future = published_split("100K")
    overfitting = Config(method="sgd", k=64, regularization=0.0, epochs=40)
    for config in (*(Config(method=method) for method in ("keras", "sgd", "bayes")), overfitting):
        parts = Split().apply(ratings)
        source = mfcore.fit(parts.train, config, parts.validation)
        epochs = source.best_epoch.number
        retrained = mfcore.fit(ratings, replace(config, epochs=epochs))
        print(
            f"{config.method}, K {config.k}, epoch {epochs} of {config.epochs}: "
            f"source {held_out_rmse(source, future):.4f}, "
            f"final {held_out_rmse(retrained, future):.4f}"
        )


if __name__ == "__main__":
    {"pages": pages, "large": large, "final": final}[sys.argv[1]]()
