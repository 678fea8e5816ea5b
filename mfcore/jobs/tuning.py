"""Tuning as a job."""

import time
from dataclasses import replace

from mfcore.data.splits import Part, Parts
from mfcore.jobs.cache import LEAST_BYTES
from mfcore.jobs.context import JobContext
from mfcore.store.searches import Search
from mfcore.tuning.grids import cells, fill_grid
from mfcore.tuning.plans import Plan, Trial
from mfcore.tuning.trials import Folds


def tuning_folds(parts: Parts, plan: Plan) -> Folds:
    """The only way in for ratings, and where the test part is left behind."""
    if plan.folds == 1:
        return Folds(parts.train, parts.validation)
    return Folds(parts.ratings.cut(parts.labels != Part.TEST), None, plan.folds, plan.split.seed)


def tune(context: JobContext, search_id: int) -> None:
    searches = context.store.searches
    search = searches.get(search_id)
    plan = search.plan
    folds = tuning_folds(context.prepare(search.dataset_id, plan.split, plan.config), plan)
    context.derived.cache.trim(LEAST_BYTES)  # the folds have copies of what they need
    context.step(0.0, "Preparing the ratings")
    stint = _Stint(context, search)
    if plan.grid:
        fill_grid(folds, plan, stint.earlier, stint.should_stop, stint.keep)
        return
    from mfcore.tuning.search import importances, search_trials  # noqa: PLC0415  (loads Optuna)

    for trial in search_trials(folds, plan.config, stint.earlier, stint.should_stop):
        stint.keep(trial)
    shares = importances(plan.config, searches.trials(search_id))
    searches.set_importances(search_id, shares)


class _Stint:
    """One stretch of work on a search: its clock, its progress and its new trials."""

    def __init__(self, context: JobContext, search: Search) -> None:
        self._context, self._search = context, search
        self.earlier = context.store.searches.trials(search.id)
        self._added: list[Trial] = []
        self._cell_count = len(cells(search.plan))
        self._began = time.monotonic() - (self.earlier[-1].elapsed if self.earlier else 0.0)

    def keep(self, trial: Trial) -> None:
        trial = replace(trial, elapsed=time.monotonic() - self._began)
        self._context.store.searches.add_trial(self._search.id, trial)
        self._added.append(trial)

    def should_stop(self) -> bool:
        done = len(self.earlier) + len(self._added)
        if self._search.plan.grid:
            self._context.report(done / self._cell_count, f"{done} of {self._cell_count} tried")
            return self._context.should_stop()
        elapsed, budget = time.monotonic() - self._began, self._search.seconds
        left = f"{budget - elapsed:.0f} s left" if elapsed < budget else "finishing it"
        self._context.report(elapsed / max(budget, elapsed), f"Trial {done + 1}, {left}")
        # One trial always ends, or a budget shorter than a trial would never get anywhere.
        return self._context.should_stop() or (elapsed >= budget and bool(self._added))
