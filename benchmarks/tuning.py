"""Tuning on MovieLens 100K: `python -m benchmarks.tuning [ours] [cornac] [surprise] [pages]`.

Every tuner trains on the same 70,000 ratings and chooses by the same 10,000. The other 20,000
are the test part, on which each winner is scored once.
"""

import argparse
import itertools
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import mfcore
from benchmarks.common import data_folder, held_out_rmse, timed
from mfcore.data.ratings import Ratings
from mfcore.data.splits import Parts, Split
from mfcore.jobs.tuning import tuning_folds
from mfcore.model.factors import Factors
from mfcore.store.home import Store
from mfcore.tuning.plans import Plan
from mfcore.tuning.trials import best_trial

SPLIT = Split(validation=0.1, test=0.2, seed=2024)
SEEDS = range(3)
# Factors, epochs and learning rate: a full grid, and then further out from its best corner.
SURPRISE_SLICES = [
    *itertools.product((50, 100, 150), (20, 40, 80), (0.005, 0.01, 0.02)),
    *((200, 80, 0.005), (150, 120, 0.005), (200, 120, 0.005)),
]


class Outcome(NamedTuple):
    trials: int
    validation_rmse: float
    settings: dict[str, Any]
    test_rmse: Callable[[], float]  # refits the winner, so it is called after the clock stops


def ours(parts: Parts, seconds: float, seed: int) -> Outcome:
    from mfcore.tuning.search import search_trials

    plan, deadline = Plan(mfcore.Config(method="sgd", seed=seed), SPLIT), time.monotonic() + seconds
    folds = tuning_folds(parts, plan)
    trials = list(search_trials(folds, plan.config, [], lambda: time.monotonic() > deadline))
    best = best_trial(trials)

    def test_rmse() -> float:
        model = mfcore.fit(parts.train, best.config(plan), parts.validation)
        return held_out_rmse(model, parts.test)

    return Outcome(len(trials), best.score, best.settings, test_rmse)


def cornac(parts: Parts, seconds: float, seed: int) -> Outcome:
    import cornac
    import optuna

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    train = parts.train
    data = cornac.data.Dataset.from_uir(_triples(train), seed=seed)

    def rmse(settings: dict[str, Any], part: Ratings) -> float:
        model = cornac.models.MF(**settings, num_threads=2).fit(data)
        rows = [
            np.array([known.get(row, -1) for row in rows.tolist()], dtype=rows.dtype)
            for known, rows in ((data.uid_map, part.user_rows), (data.iid_map, part.item_rows))
        ]
        tables = model.u_biases, model.i_biases, model.u_factors, model.i_factors
        predicted = Factors(float(model.global_mean), *tables).predict(*rows, train.scale)
        return float(np.sqrt(np.mean(np.square(predicted - part.values))))

    def objective(trial: optuna.Trial) -> float:
        trial.suggest_int("k", 4, 128, log=True)
        trial.suggest_int("max_iter", 10, 100, log=True)
        trial.suggest_float("learning_rate", 0.002, 0.1, log=True)
        trial.suggest_float("lambda_reg", 0.01, 0.5, log=True)
        return rmse(trial.params, parts.validation)

    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    # It starts from the best settings known for this data.
    study.enqueue_trial({"k": 64, "max_iter": 15, "learning_rate": 0.02, "lambda_reg": 0.04})
    study.optimize(objective, timeout=seconds)
    best = study.best_params
    return Outcome(len(study.trials), study.best_value, best, lambda: rmse(best, parts.test))


def surprise(parts: Parts, seconds: float, seed: int) -> Outcome:
    """GridSearchCV has no clock, so it gets the grid a slice at a time until the time is up."""
    import pandas as pd
    from surprise import SVD, Dataset, Reader, accuracy
    from surprise.model_selection import GridSearchCV

    deadline = time.monotonic() + seconds
    reader = Reader(rating_scale=tuple(parts.train.scale))
    data = Dataset.load_from_df(pd.DataFrame(_triples(parts.train)), reader)
    train, validation = data.build_full_trainset(), _triples(parts.validation)

    class SameSplit:
        def split(self, data: Any) -> Iterator[Any]:
            yield train, validation

        def get_n_folds(self) -> int:
            return 1

    searches = []
    for factors, epochs, rate in SURPRISE_SLICES:
        grid = {"n_factors": [factors], "n_epochs": [epochs], "lr_all": [rate]}
        grid |= {"reg_all": [0.02, 0.05, 0.08, 0.1, 0.12, 0.15], "init_std_dev": [0.1, 0.02]}
        search = GridSearchCV(SVD, grid | {"random_state": [seed]}, ["rmse"], SameSplit(), n_jobs=2)
        search.fit(data)
        searches.append(search)
        if time.monotonic() > deadline:
            break
    best = min(searches, key=lambda search: search.best_score["rmse"])
    settings = best.best_params["rmse"]
    return Outcome(
        sum(len(search.param_combinations) for search in searches),
        best.best_score["rmse"],
        settings,
        lambda: accuracy.rmse(SVD(**settings).fit(train).test(_triples(parts.test)), False),
    )


def _triples(ratings: Ratings) -> list[tuple[int, int, float]]:
    return list(zip(*(column.tolist() for column in ratings.pairs), strict=True))


TUNERS = {
    "ours": (ours, 10, SEEDS),
    "cornac": (cornac, 20, SEEDS),
    "surprise": (surprise, 200, [0]),
}


def compare(name: str, parts: Parts, time_share: float) -> None:
    tuner, seconds, seeds = TUNERS[name]
    mfcore.fit(parts.train, mfcore.Config(method="sgd", epochs=1), parts.validation)  # compiles
    for seed in seeds:
        took, outcome = timed(lambda seed=seed: tuner(parts, seconds * time_share, seed))
        print(
            f"{name}, seed {seed}: {outcome.trials} trials in {took:.1f} s, validation RMSE "
            f"{outcome.validation_rmse:.4f}, test RMSE {outcome.test_rmse():.4f}",
            outcome.settings,
            flush=True,
        )


def pages(ratings: Ratings) -> None:
    """In Chromium, which shares the cores with the server and its worker."""
    from playwright.sync_api import sync_playwright

    from tests.browser import driver

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        store = Store(Path(folder, "home"))
        dataset = store.datasets.add(ratings, "MovieLens 100K")
        page = driver.new_page(driver.launch_chromium(playwright))

        def click(target: Any, shown: str) -> float:
            """Seconds from the click until a script in the page sees `shown` come true."""
            return target.evaluate(
                f"""async target => {{
                    const began = performance.now(), text = () => document.body.textContent;
                    const points = () => [...document.querySelectorAll("svg text")]
                        .filter(label => /^★?\\d\\.\\d{{3}}$/.test(label.textContent));
                    target.click();
                    while (!({shown})) await new Promise(done => setTimeout(done, 20));
                    return (performance.now() - began) / 1000;
                }}"""
            )

        def report(what: str, seconds: list[float]) -> None:
            print(f"{what}: median {statistics.median(seconds):.2f} s of {np.round(seconds, 2)}")

        def tab(name: str) -> Any:
            return page.get_by_role("tab", name=name)

        def switch_tabs() -> list[float]:
            turns = [("What does", "Try its whole range"), ("Find good", "Time budget")] * 4
            return [click(tab(name), f"text().includes('{sign}')") for name, sign in turns]

        with driver.Server(store.home, env={"MF_STUDIO_WARM_UP": "0"}) as server:
            query = f"method=sgd&test={SPLIT.test}&split_seed={SPLIT.seed}&view=Heat+map"
            driver.visit(page, f"{server.url}/tune?{query}")
            draw = driver.button(page, "Draw the map")
            done = "/Search {}: [^·:]+· Scored/.test(text()) && points().length >= 64"
            first, *later = (click(draw, done.format(number)) for number in range(1, 5))
            print(f"8 × 8 heat map, with the worker's start: {first:.2f} s")
            report("8 × 8 heat map", later)

            click(tab("Find good"), "text().includes('Time budget')")
            driver.nudge(page, "Time budget", -1)
            click(driver.button(page, "Find good settings"), "text().includes('mattered most')")
            trials = store.searches.trials(store.searches.all(dataset.id)[0].id)
            print(f"10 s search, watched: {len(trials)} trials, {best_trial(trials).score:.4f}")

            report("Changing tabs, idle", switch_tabs())
            click(driver.button(page, "Search 10 s more"), "text().includes('s left')")
            report("Changing tabs during a search", switch_tabs())
            stop = driver.button(page, "Stop")
            report("Stop", [click(stop, "text().includes('Resume')")])

            driver.go_to(page, "How it works")
            step = driver.button(page, "Step")
            steps = []
            for epoch in range(1, 6):
                page.wait_for_timeout(700)
                steps.append(click(step, f"text().includes('Epoch {epoch}.')"))
            report("How it works, Step", steps)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=[*TUNERS, "pages"])
    parser.add_argument("--time-share", type=float, default=1.0, help="shortens every budget")
    arguments = parser.parse_args()
    ratings = mfcore.read_ratings(data_folder() / "ml-100k" / "u.data")
    for name in arguments.parts:
        if name == "pages":
            pages(ratings)
        else:
            compare(name, SPLIT.apply(ratings), arguments.time_share)


if __name__ == "__main__":
    main()
