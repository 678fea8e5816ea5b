"""Which settings can be tuned, and over which values. All of it comes from Config's table."""

import math
from typing import Any

import numpy as np

from mfcore.data.ratings import Kind
from mfcore.model.config import NUMBERS, Config

SWEEP_POINTS = 10
MAP_SIDE = 8
# By here the best score has long stood still, and each suggestion costs more than its trial.
MOST_TRIALS = 1_000


def tunable(config: Config, kind: Kind) -> dict[str, tuple[float, float]]:
    """The range of each setting that makes a difference to this method on this kind of data."""
    # Counts are fitted by alternating least squares, which takes no steps.
    unused = {"learning_rate"} if kind is Kind.COUNTS else set()
    return {
        name: setting.search
        for name, setting in NUMBERS.items()
        if setting.search and getattr(config, name) is not None and name not in unused
    }


def sweep_grid(config: Config, kind: Kind, name: str) -> dict[str, list[Any]]:
    """One setting across its range, with its present value among the others."""
    values = _slider_steps(name, tunable(config, kind)[name], SWEEP_POINTS)
    return {name: sorted({*values, getattr(config, name)})}


def map_grid(config: Config, kind: Kind) -> dict[str, list[Any]]:
    """K against regularization; or against epochs, for a method that learns its own."""
    ranges = tunable(config, kind)
    other = "regularization" if "regularization" in ranges else "epochs"
    return {name: _slider_steps(name, ranges[name], MAP_SIDE) for name in ("k", other)}


def _slider_steps(name: str, ends: tuple[float, float], count: int) -> list[Any]:
    """The slider's own steps that lie nearest to an even spread on a log scale."""
    steps = [step for step in NUMBERS[name].steps if ends[0] <= step <= ends[1]]
    nearest = (
        min(steps, key=lambda step: abs(math.log(step / wanted)))
        for wanted in np.geomspace(*ends, count)
    )
    return sorted(set(nearest))
