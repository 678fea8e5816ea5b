"""The learned prior: a row is pulled towards what rows like it have, and not towards zero.

"Like it" is by its `features`, on which the rows of a table are regressed. `bayes` samples that
regression. For `keras` and `sgd` it is a ridge regression, solved exactly between two epochs, and a
table's penalty is the least, over W, of

    Σ weight × |row − features · W|² + ridge × |W|²

That of the tastes is multiplied by the regularization. So with none there is no pull at all, and
with very much, the regression too is shrunk to nothing.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from mfcore.methods.task import Task
from mfcore.model.biases import BIAS_SHRINKAGE
from mfcore.model.factors import Factors
from mfcore.numerics.arrays import Array, Floats
from mfcore.numerics.compiled import in_slices

SIDES = ("user", "item")
_ROWS_AT_ONCE = 20_000


class Pull(NamedTuple):
    """How much a row's tastes weigh for each of its ratings, and how much besides."""

    each: float = 1.0
    besides: float = 100.0
    ridge: float = 10_000.0  # in typical rows' weights
    bias_shrinkage: float = BIAS_SHRINKAGE
    bias_ridge: float = 4_000.0


class Penalty:
    """Of one table, whose rows may be in another `order`."""

    def __init__(self, task: Task, name: str, order: Array | slice = slice(None)) -> None:
        side, kind = name.split("_")
        counts, prior = getattr(task.ratings, f"per_{side}")[order], task.prior
        pull = (
            Pull(*prior["pull"]) if prior else Pull(besides=100 * (task.config.recipe != "plain"))
        )
        weights = pull.each * counts + pull.besides
        ridge = pull.ridge * np.median(weights[counts > 0])
        if kind == "bias":
            weights, ridge = np.full(len(counts), pull.bias_shrinkage), pull.bias_ridge
        self.weights = weights * (1.0 if kind == "bias" else task.config.regularization)
        if prior:
            self._known, self._order = prior[side], order
            self._say = np.zeros((len(counts), 1), np.float32)
            self._say[order, 0] = weights * (counts > 0)
            self._ridge = ridge

    @cached_property
    def _inverse(self) -> Array:
        square = self._crossed(self._known)
        return np.linalg.inv(square + self._ridge * np.eye(len(square)))

    def means(self, table: Floats) -> Floats:
        """What each row is pulled towards. A row without a rating stays at zero."""
        rows = np.empty_like(table).reshape(len(table), -1)
        rows[self._order] = table.reshape(rows.shape)
        slopes = (self._inverse @ self._crossed(rows)).astype(np.float32)
        parts = in_slices(lambda some: self._known[some] @ slopes, len(table), _ROWS_AT_ONCE)
        return (np.concatenate(parts) * (self._say > 0))[self._order].reshape(table.shape)

    def _crossed(self, table: Floats) -> Array:
        def part(rows: slice) -> Floats:
            return self._known[rows].T @ (self._say[rows] * table[rows])

        return np.asarray(np.sum(in_slices(part, len(table), _ROWS_AT_ONCE), 0, dtype=np.float64))


def centred(factors: Factors, task: Task) -> Factors:
    """The same predictions, with the typical user's and the typical item's tastes at zero.

    Unknown ids count as rows of zeros, so zero has to be typical, which a prior doesn't see to.
    """
    if not (task.prior and task.config.biases):
        return factors
    mean, user_bias, item_bias, users, items = factors
    rated = [
        (each > 0).astype(np.float32) for each in (task.ratings.per_user, task.ratings.per_item)
    ]
    user, item = rated[0] @ users / rated[0].sum(), rated[1] @ items / rated[1].sum()
    users, items = users - rated[0][:, None] * user, items - rated[1][:, None] * item
    user_bias = user_bias + users @ item + rated[0] * (user @ item / 2)
    item_bias = item_bias + items @ user + rated[1] * (user @ item / 2)
    return Factors(mean, user_bias, item_bias, users, items)
