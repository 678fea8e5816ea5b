"""Trying every combination of one or two settings, and naming what goes wrong where."""

from collections.abc import Callable
from enum import StrEnum
from itertools import product
from typing import Any

from mfcore.compiled import in_parallel
from mfcore.store.searches import Ending, Plan, Trial
from mfcore.tuning.trials import Folds, best_trial, run_trial

# Up to here one fit can't keep the cores busy, and several fit in memory together.
_SIDE_BY_SIDE_RATINGS = 300_000
# As shares of the best score. An nDCG is far noisier than an RMSE.
_AS_GOOD_RMSE, _AS_GOOD_NDCG = 0.004, 0.03


class Region(StrEnum):
    GOOD = "About right"
    UNDERFIT = "Underfit"
    OVERFIT = "Overfit"
    SLOW = "Too slow"
    HASTY = "Too hasty"
    DIVERGED = "Diverged"


# What a value below the best one suffers from, and what one above it does.
_FAULTS = {
    "k": (Region.UNDERFIT, Region.OVERFIT),
    "epochs": (Region.UNDERFIT, Region.OVERFIT),
    "regularization": (Region.OVERFIT, Region.UNDERFIT),
    "learning_rate": (Region.SLOW, Region.HASTY),
}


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
    if plan.config.method != "keras" and len(folds.ratings) <= _SIDE_BY_SIDE_RATINGS:
        in_parallel(fill, len(missing))
    else:
        for place in range(len(missing)):
            fill(place)


def regions(plan: Plan, trials: list[Trial]) -> list[Region]:
    """The region of each trial. It is overfit if holding it back would help, and so on."""
    best = best_trial(trials)
    *_, last = plan.grid

    def region(trial: Trial) -> Region:
        if best is None or trial.ending is Ending.DIVERGED:
            return Region.DIVERGED
        if _as_good(trial, best):
            return Region.GOOD
        # On a map, blame whichever setting costs more. A sweep has only `last`.
        alike = [other for other in trials if _differ_only_in(last, trial, other)]
        better = best_trial(alike) or trial
        k_costs_more = better.loss - best.loss > trial.loss - better.loss
        name, better = ("k", best) if k_costs_more else (last, better)
        return _FAULTS[name][trial.settings[name] > better.settings[name]]

    return [region(trial) for trial in trials]


def _as_good(trial: Trial, best: Trial) -> bool:
    share = _AS_GOOD_NDCG if best.loss < 0 else _AS_GOOD_RMSE
    return trial.loss - best.loss <= share * best.score


def _differ_only_in(name: str, one: Trial, other: Trial) -> bool:
    return one.settings | {name: None} == other.settings | {name: None}
