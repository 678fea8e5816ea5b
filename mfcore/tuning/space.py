"""Which settings can be tuned, and over which values. All of it comes from Config's table."""

import math
from typing import Any

import numpy as np

from mfcore.model.config import NUMBERS, Config

SWEEP_POINTS = 10
MAP_SIDE = 8
# By here the best score has long stood still, and each suggestion costs more than its trial.
MOST_TRIALS = 1_000


def tunable(config: Config) -> dict[str, tuple[float, float]]:
    """The range of each setting that this method uses."""
    used = config.used()
    return {name: each.search for name, each in NUMBERS.items() if each.search and name in used}


def sweep_grid(config: Config, name: str) -> dict[str, list[Any]]:
    """One setting across its range, with its present value among the others."""
    values = _slider_steps(name, tunable(config)[name], SWEEP_POINTS)
    return {name: sorted({*values, getattr(config, name)})}


def map_grid(config: Config) -> dict[str, list[Any]]:
    """K against regularization; or against epochs, for a method that learns its own."""
    ranges = tunable(config)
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
