"""The contract between the epoch loop and a method."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mfcore.data.ratings import Ratings
from mfcore.model.config import Config
from mfcore.model.factors import Factors
from mfcore.model.registry import METHODS
from mfcore.numerics.arrays import Floats, NamedArrays


class Uncertainty(NamedTuple):
    """A rating's variance is the product of its two noises, plus its two variances."""

    user_noise: Floats
    item_noise: Floats
    user_variance: Floats
    item_variance: Floats

    def times(self, unit: float) -> Uncertainty:
        """A copy for ratings that are `unit` times as large."""
        square = np.float32(unit**2)
        return Uncertainty(
            self.user_noise * square,
            self.item_noise.copy(),
            self.user_variance * square,
            self.item_variance * square,
        )


@dataclass(frozen=True)
class Snapshot:
    """A method's result after an epoch, in target units.

    The arrays may be the method's own live ones: the loop copies what it keeps. Rows without
    a rating are zero, unless the method knows something else about them.
    """

    factors: Factors
    # All that is needed to go on from here. Called only when a checkpoint is wanted.
    state: Callable[[], NamedArrays]
    # What the method itself knows about its errors, for ranges.
    uncertainty: Uncertainty | None = None
    # What it descends, per rating, as met in the course of the epoch. Called only if watched.
    loss: Callable[[], float] | None = None


@dataclass(frozen=True)
class Task:
    """A method's `train(task)` calls `report` after each of `epochs`, until that returns False."""

    ratings: Ratings
    targets: Floats  # the ratings' values; standardized, unless the recipe says otherwise
    config: Config
    epochs: range  # numbered from 1; starts later when a run is continued
    state: NamedArrays | None  # the last snapshot's, when a run is continued
    report: Callable[[Snapshot], bool]
    should_stop: Callable[[], bool]  # if so, a long epoch may be cut short, and is not reported
    prior: NamedArrays | None = None  # from `learn_prior`, unless that is switched off


def quick_fit(
    ratings: Ratings, targets: Floats, config: Config, prior: NamedArrays | None = None
) -> Factors:
    """The last epoch's factors, with nothing watched or checked."""
    last: list[Factors] = []

    def keep(snapshot: Snapshot) -> bool:
        last[:] = [snapshot.factors]
        return True

    epochs = range(1, config.epochs + 1)
    METHODS[config.method].train(Task(ratings, targets, config, epochs, None, keep, bool, prior))
    return last[0]
