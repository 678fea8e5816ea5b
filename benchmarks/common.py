"""The splits and the stopwatch that all benchmarks share."""

import os
import statistics
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.model_selection import train_test_split

import mfcore
from mfcore.data.ratings import Ratings
from mfcore.fitting.scoring import HeldOutRatings
from mfcore.metrics.metric import METRICS
from mfcore.model.factors import Factors


def data_folder() -> Path:
    if not (folder := os.environ.get("MF_STUDIO_TEST_DATA")):
        raise SystemExit("Set MF_STUDIO_TEST_DATA to the folder of real rating files.")
    return Path(folder)


def published_split(name: str, side_files: bool = False) -> tuple[Ratings, Ratings]:
    """The training and test parts of "100K", "u1" or "1M"."""
    small = data_folder() / "ml-100k"
    sides = {"items": small / "u.item", "users": small / "u.user"} if side_files else {}
    if name == "u1":
        base = mfcore.read_ratings(small / "u1.base", **sides)
        return base, mfcore.read_ratings(small / "u1.test")
    if name == "100K":
        ratings, share = mfcore.read_ratings(small / "u.data", **sides), 0.2
    else:
        large = data_folder() / "ml-1m"
        sides = {"items": large / "movies.dat"} if side_files else {}
        ratings, share = mfcore.read_ratings(large / "ratings.dat.gz", **sides), 0.1
    train, test = train_test_split(np.arange(len(ratings)), test_size=share, random_state=2024)
    return replace(ratings.take(train), has_gaps=True), ratings.take(test)


def factors_rmse(factors: Factors, train: Ratings, test: Ratings) -> float:
    outcome = HeldOutRatings(train, train.align(test)).outcome(factors)
    return METRICS["rmse"].score(outcome) or 0.0


def held_out_rmse(model: mfcore.Model, test: Ratings) -> float:
    return factors_rmse(model.factors, model.ratings, test)


def timed[Result](action: Callable[[], Result], repeats: int = 1) -> tuple[float, Result]:
    """The median seconds of several calls, and the last call's result."""
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = action()
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds), result
