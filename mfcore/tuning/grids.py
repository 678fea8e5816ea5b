"""Trying every combination of one or two settings."""

from collections.abc import Callable
from itertools import product
from typing import Any

from mfcore.model.registry import METHODS
from mfcore.numerics.compiled import in_parallel
from mfcore.tuning.plans import Plan, Trial
from mfcore.tuning.trials import Folds, run_trial

# Up to here one fit can't keep the cores busy, and several fit in memory together.
_SIDE_BY_SIDE_RATINGS = 300_000


def cells(plan: Plan) -> list[dict[str, Any]]:
    """The first setting changes fastest, so that cheap and costly values of K alternate."""
    names = list(reversed(plan.grid))
    combinations = product(*(plan.grid[name] for name in names))
    return [dict(zip(names, values, strict=True)) for values in combinations]


def fill_grid(
    folds: Folds,
    plan: Plan,
    earlier: list[Trial],
    should_stop: Callable[[], bool],
    on_trial: Callable[[Trial], None],
) -> None:
    """Try the cells that `earlier` lacks. Both functions may be called from several threads."""
    tried = [trial.settings for trial in earlier]
    missing = [cell for cell in cells(plan) if cell not in tried]

    def fill(place: int) -> None:
        if not should_stop() and (
            trial := run_trial(folds, plan.config, missing[place], should_stop)
        ):
            on_trial(trial)

    # Keras keeps global state, so it trains one network at a time.
    if (
        not METHODS[plan.config.method].uses_tensorflow
        and len(folds.ratings) <= _SIDE_BY_SIDE_RATINGS
    ):
        in_parallel(fill, len(missing))
    else:
        for place in range(len(missing)):
            fill(place)
