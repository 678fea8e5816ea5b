"""The one epoch loop: progress, best epoch, stop, continue and divergence, for every method."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from mfcore.data.ratings import Ratings
from mfcore.errors import UserError
from mfcore.fitting.intervals import fit_intervals
from mfcore.fitting.model import Model
from mfcore.fitting.scoring import Epoch, best_epoch, held_out
from mfcore.methods.task import Snapshot, Task, Uncertainty
from mfcore.metrics.metric import METRICS, Predictions
from mfcore.model.config import Config
from mfcore.model.factors import Factors
from mfcore.model.memory import Size, check_memory
from mfcore.model.registry import METHODS
from mfcore.numerics.arrays import NamedArrays
from mfcore.numerics.compiled import one_blas_thread
from mfcore.recommend.background import Background

# Unclipped predictions this many scale widths off are no longer an attempt at the ratings.
_DIVERGED_WIDTHS = 3.0
_DIVERGENCE_SAMPLE = 2_000
# An error measured on this many ratings is within about 0.002 of the whole part's.
TRAIN_SAMPLE = 100_000


class DivergedError(UserError):
    """Training blew up, so there is no model."""


@dataclass(frozen=True)
class Checkpoint:
    """A usable model, and what its method needs to go on from the last epoch."""

    model: Model
    state: NamedArrays


def fit(
    ratings: Ratings,
    config: Config | None = None,
    validation: Ratings | None = None,
    on_epoch: Callable[[Epoch], object] | None = None,
) -> Model:
    """Learn from `ratings` alone.

    Given `validation`, each epoch is scored on it and the best epoch's weights are returned;
    without it, the last epoch's. `on_epoch` is called with each epoch's scores.
    """
    training = Training(ratings, config or Config(), validation)
    training.run(on_epoch)
    return training.model()


class Training:
    """A fit that can be watched, stopped and continued. It runs up to epoch `config.epochs`."""

    def __init__(
        self,
        ratings: Ratings | Background,
        config: Config,
        validation: Ratings | None = None,
        resume: Checkpoint | None = None,
    ) -> None:
        background = ratings if isinstance(ratings, Background) else None
        ratings = ratings.ratings if isinstance(ratings, Background) else ratings
        for name, given in (("ratings", ratings), ("validation", validation or ratings)):
            if not isinstance(given, Ratings):
                raise UserError(f"{name} must come from mfcore.read_ratings. Pass it through that.")
        if not ratings:
            raise UserError("No ratings are left to train on. Hold out fewer, or load more.")
        config = config.for_feedback(ratings.feedback)
        check_memory(config, Size(len(ratings), len(ratings.users), len(ratings.items)))
        self._ratings, self._config, self._resume = ratings, config, resume
        self._background = background or Background(ratings)
        self._validation = ratings.align(validation) if validation else None
        self._offset, self._unit = _target_units(ratings, config)
        self._sample = ratings.pairs.thinned(_DIVERGENCE_SAMPLE)
        self.history: list[Epoch] = list(resume.model.history) if resume else []
        self._best: tuple[Factors, Uncertainty | None] | None = None
        self._latest: Snapshot | None = None

    def run(
        self,
        on_epoch: Callable[[Epoch], object] | None = None,
        should_stop: Callable[[], bool] = lambda: False,
    ) -> None:
        """Train until the last epoch, or until `should_stop`. Raises DivergedError."""
        ratings, config = self._ratings, self._config
        metric = METRICS[ratings.feedback.metric]
        # Lists hide what was trained on, so only predictions have a training score.
        seen = ratings.pairs.thinned(TRAIN_SAMPLE) if metric.judges is Predictions else None
        parts = [held_out(ratings, each) if each else None for each in (seen, self._validation)]
        started = time.perf_counter() - (self.history[-1].seconds if self.history else 0.0)

        is_watched = on_epoch is not None or self._validation is not None

        def report(snapshot: Snapshot) -> bool:
            number, seconds = len(self.history) + 1, time.perf_counter() - started
            # Scoring can take as long as an epoch, so it is left out where nobody would look.
            if not (is_watched or number == config.epochs or should_stop() or _is_lost(snapshot)):
                self.history.append(Epoch(number, seconds, metric.name))
                return True
            factors = self._checked(snapshot.factors)
            scores = [metric.score(part.outcome(factors)) if part else None for part in parts]
            loss = snapshot.loss() if snapshot.loss else None
            epoch = Epoch(number, seconds, metric.name, scores[0], scores[1], loss)
            self.history.append(epoch)
            self._latest = snapshot
            if best_epoch(self.history) is epoch:
                self._best = (
                    factors,
                    snapshot.uncertainty and snapshot.uncertainty.times(self._unit),
                )
            if on_epoch:
                on_epoch(epoch)
            return not should_stop()

        task = Task(
            ratings,
            targets=(ratings.values - np.float32(self._offset)) / np.float32(self._unit),
            config=config,
            epochs=range(len(self.history) + 1, config.epochs + 1),
            state=self._resume.state if self._resume else None,
            report=report,
            should_stop=should_stop,
            prior=self._background.prior if config.prior else None,
        )

        with one_blas_thread():
            METHODS[config.method].train(task)

    @property
    def factors(self) -> Factors:
        """Of the best epoch so far."""
        return self._best[0] if self._best else self.model().factors

    def model(self) -> Model:
        """The best epoch so far. May be called from `on_epoch`."""
        if self._best is None:
            assert self._resume is not None
            return replace(self._resume.model, config=self._config, history=tuple(self.history))
        factors, uncertainty = self._best
        intervals = fit_intervals(factors, self._ratings, self._validation, uncertainty)
        return Model(self._config, self._background, factors, tuple(self.history), intervals)

    def checkpoint(self) -> Checkpoint:
        """May be called from `on_epoch`; its state is then valid until that returns."""
        assert self._latest is not None
        return Checkpoint(self.model(), self._latest.state())

    def _checked(self, learned: Factors) -> Factors:
        """A copy in rating units, unless training has diverged."""
        (low, high), sample = self._ratings.scale, self._sample
        width = max(high - low, abs(low), abs(high), 1.0)
        with np.errstate(all="ignore"):
            factors = learned.rescaled(self._offset, self._unit)
            errors = factors.predict(sample.user_rows, sample.item_rows) - sample.values
            finite = all(np.isfinite(table).all() for table in factors[1:])
            if finite and np.abs(errors).mean() < _DIVERGED_WIDTHS * width:
                return factors
        raise DivergedError(
            f"Training diverged in epoch {len(self.history) + 1}: its steps were so large that "
            "the errors grew without limit. Lower the learning rate to a tenth and train again."
        )


def _is_lost(snapshot: Snapshot) -> bool:
    """A quick look only: once one row is no longer a number, most others soon follow."""
    return not np.isfinite(snapshot.factors.user_factors[:100]).all()


def _target_units(ratings: Ratings, config: Config) -> tuple[float, float]:
    """Methods see standardized ratings, so that one set of defaults suits every scale."""
    if config.recipe == "plain" or not ratings.feedback.is_explicit:
        return 0.0, 1.0
    mean = float(ratings.values.mean(dtype=np.float64))
    if config.recipe == "textbook":
        return mean, 1.0
    return mean, float(ratings.values.std(dtype=np.float64)) or 1.0
