"""Trying one set of settings, on the validation part or by cross-validation."""

import statistics
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from mfcore.data.ratings import Ratings
from mfcore.errors import UserError
from mfcore.evaluation.diagnosis import Diagnosis, diagnose
from mfcore.evaluation.scores import Scorer
from mfcore.fitting.loop import DivergedError, Training
from mfcore.fitting.scoring import Epoch, best_epoch
from mfcore.model.config import Config
from mfcore.recommend.background import Background
from mfcore.tuning.plans import Ending, Trial

# A trial may be dropped after these shares of its epochs. Shares, not epoch numbers, so that
# a slow learner with many epochs isn't held to a quick one's pace.
_CHECKS = (0.3, 0.6)
_KEPT_RATINGS = 10_000_000


class Folds:
    """The pairs of training and validation ratings that every trial is scored on.

    These are all that tuning ever sees: the caller leaves the test part out.
    """

    def __init__(
        self, ratings: Ratings, validation: Ratings | None, count: int = 1, seed: int = 0
    ) -> None:
        if count == 1 and validation is None:
            raise UserError(
                "Tuning needs ratings to check on, and this split has no validation part. Turn "
                "on cross-validation, or raise Validation share under Advanced on the Train page."
            )
        if len(ratings) < count:
            raise UserError(f"There are too few ratings for {count} folds. Choose fewer folds.")
        self.ratings, self.count = ratings, count
        self._kept = [(Background(ratings), validation)] if validation else None
        if count > 1:
            dealt = np.resize(np.arange(count, dtype=np.int8), len(ratings))
            self._fold_of = np.random.default_rng(seed).permutation(dealt)
            if count * len(ratings) <= _KEPT_RATINGS:  # or they would not fit in memory together
                self._kept = list(self)

    def __iter__(self) -> Iterator[tuple[Background, Ratings]]:
        return iter(self._kept or map(self._cut, range(self.count)))

    @cached_property
    def scorer(self) -> Scorer:
        """For the first fold."""
        return Scorer(*next(iter(self)))

    def _cut(self, fold: int) -> tuple[Background, Ratings]:
        held_out = self._fold_of == fold
        return Background(self.ratings.take(~held_out)), self.ratings.take(held_out)


def run_trial(
    folds: Folds,
    start: Config,
    settings: dict[str, Any],
    should_stop: Callable[[], bool],
    is_hopeless: Callable[[int, float], bool] = lambda check, loss: False,
) -> Trial | None:
    """None if it was stopped. `is_hopeless` gets each check's number and the best loss by then."""
    config = Config(**start.used() | settings)
    histories: list[list[Epoch]] = []
    checks: list[float] = []
    stopped = dropped = False

    def check(epoch: Epoch) -> None:
        nonlocal dropped
        if epoch.loss is None:
            raise UserError("Too little is held out to score a model on. Hold out more.")
        due = _CHECKS[len(checks) :] if len(histories) == 1 else ()
        if due and due[0] * config.epochs <= epoch.number < config.epochs:
            checks.append(_best_loss(histories[0]))
            dropped = is_hopeless(len(checks) - 1, checks[-1])

    def should_end() -> bool:
        nonlocal stopped
        stopped = stopped or should_stop()
        return stopped or dropped

    for train, validation in folds:
        training = Training(train, config, validation)
        histories.append(training.history)
        try:
            training.run(check, should_end)
        except DivergedError:
            return Trial(settings, Ending.DIVERGED, diagnosis=Diagnosis.DIVERGED)
        if stopped:
            return None
        if dropped:
            return Trial(settings, Ending.DROPPED, checks[-1:], checks=checks)
        if len(histories) == 1:
            diagnosis = diagnose(config, training.history, folds.scorer.score(training.factors))
    return Trial(
        settings,
        Ending.FINISHED,
        [_best_loss(history) for history in histories],
        last_loss=_mean([history[-1].loss for history in histories]),
        train_score=_mean([history[-1].train for history in histories]),
        checks=checks,
        diagnosis=diagnosis,
    )


def best_trial(trials: list[Trial]) -> Trial | None:
    finished = (trial for trial in trials if trial.ending is Ending.FINISHED)
    return min(finished, key=lambda trial: trial.loss, default=None)


def _best_loss(history: list[Epoch]) -> float:
    return best_epoch(history).loss or 0.0


def _mean(values: list[Any]) -> float | None:
    return None if None in values else statistics.fmean(values)
