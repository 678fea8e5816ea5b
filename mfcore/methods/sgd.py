"""Stochastic gradient descent, one rating at a time."""

import numpy as np

from mfcore.arrays import Array, Floats, NamedArrays
from mfcore.compiled import in_parallel, kernel
from mfcore.lanes import LANES, load, padded_table, repeated, store, total
from mfcore.methods.blocks import Blocks, Seating
from mfcore.methods.task import Snapshot, Task
from mfcore.model.biases import BIAS_SHRINKAGE
from mfcore.model.factors import Factors

BIAS, BIAS_STEP, BIAS_KEEP, STEP = range(4)
X = dict(init=0.05, bs=0.5, b0=0.0, pw=0.0, decay=0.0, l0=0.0, n0=0, ema=0, shr=BIAS_SHRINKAGE)


def train(task: Task) -> None:
    config = task.config
    random = np.random.default_rng(config.seed)
    blocks = Blocks(task.ratings, task.targets, random)
    users = _Side("user", task, blocks.users, task.ratings.per_user, random)
    items = _Side("item", task, blocks.items, task.ratings.per_item, random)
    for epoch in task.epochs:
        rate = np.float32(config.learning_rate / (1 + X["decay"] * (epoch - 1)))
        for shift in range(blocks.size):
            diagonal = blocks.diagonal(shift)
            in_parallel(
                lambda part: descend(
                    diagonal[part],
                    users.tastes,
                    users.extras,
                    items.tastes,
                    items.extras,
                    rate,
                    np.float32(config.regularization),
                ),
                len(diagonal),
            )
        (ub, uf), (ib, itf) = users.learned(), items.learned()
        if not task.report(
            Snapshot(Factors(0.0, ub, ib, uf, itf), lambda: users.state() | items.state())
        ):
            return


class _Side:
    def __init__(
        self, name: str, task: Task, seating: Seating, counts: Array, random: np.random.Generator
    ) -> None:
        config = task.config
        self._name, self._k, self._seats = name, config.k, seating.seats
        counts = counts[seating.rows]
        self.tastes = padded_table(len(counts), config.k)
        self.extras = np.zeros((len(counts), 4), dtype=np.float32)
        if config.biases:
            step = X["bs"] / (counts + X["shr"]) + X["b0"]
            self.extras[:, BIAS_STEP] = step
            self.extras[:, BIAS_KEEP] = 1 - step * X["shr"] / np.maximum(counts, 1)
        self.extras[:, STEP] = ((np.maximum(counts, 1) + X["n0"]) / (100 + X["n0"])) ** -X["pw"]
        if task.state:
            self.tastes[:, : config.k] = task.state[f"{name}_factors"][seating.rows]
            self.extras[:, BIAS] = task.state[f"{name}_bias"][seating.rows]
        else:
            start = random.random((len(counts), config.k), dtype=np.float32) - np.float32(0.5)
            self.tastes[:, : config.k] = start * np.float32(X["init"] * 12**0.5)
            self.tastes[counts == 0] = 0

    def learned(self) -> tuple[Floats, Floats]:
        return self.extras[self._seats, BIAS], self.tastes[self._seats, : self._k]

    def state(self) -> NamedArrays:
        bias, factors = self.learned()
        return {f"{self._name}_bias": bias, f"{self._name}_factors": factors}


@kernel
def descend(
    entries: Array,
    user_tastes: Floats,
    user_extras: Floats,
    item_tastes: Floats,
    item_extras: Floats,
    rate: np.float32,
    penalty: np.float32,
) -> None:
    width = user_tastes.shape[1]
    one = np.float32(1)
    for entry in entries:
        user, item = entry.user, entry.item
        products = load(user_tastes, user, 0) * load(item_tastes, item, 0)
        for column in range(LANES, width, LANES):
            products += load(user_tastes, user, column) * load(item_tastes, item, column)
        user_bias, item_bias = user_extras[user, BIAS], item_extras[item, BIAS]
        error = entry.target - user_bias - item_bias - total(products)
        user_extras[user, BIAS] = (
            user_extras[user, BIAS_KEEP] * user_bias + user_extras[user, BIAS_STEP] * error
        )
        item_extras[item, BIAS] = (
            item_extras[item, BIAS_KEEP] * item_bias + item_extras[item, BIAS_STEP] * error
        )
        user_step, item_step = rate * user_extras[user, STEP], rate * item_extras[item, STEP]
        user_keep, item_keep = (
            repeated(one - user_step * penalty),
            repeated(one - item_step * penalty),
        )
        user_pull, item_pull = repeated(user_step * error), repeated(item_step * error)
        for column in range(0, width, LANES):
            p, q = load(user_tastes, user, column), load(item_tastes, item, column)
            store(user_tastes, user, column, user_keep * p + user_pull * q)
            store(item_tastes, item, column, item_keep * q + item_pull * p)
