"""Stochastic gradient descent, one rating at a time.

Prediction, on standardized ratings: r̂ = b_u + b_i + P[u] · Q[i].

Objective, the Keras method's: Σ (r − r̂)² plus the penalties in `prior`, which pull each row towards
a mean m with a weight w. Each rating carries 1/n of the penalties of its two rows, with n their
numbers of ratings. With e = r − r̂ its update is

    P[u] += η (e Q[i] − w (P[u] − m) / n)        b_u += (e − w (b_u − m) / n) / (n + w)

and likewise for the item. A bias so gets most of the way to its best value in one epoch. The
step η is the learning rate for a row of 100 ratings in the first epoch. It is smaller for busier
rows, which get more steps, and it falls with the distance already covered.

The plain recipe has one constant step for all rows, and w = λ n.
"""

from functools import partial

import numpy as np

from mfcore.data.feedback import Feedback
from mfcore.methods.blocks import Blocks, Seating
from mfcore.methods.prior import Penalty, centred
from mfcore.methods.task import Snapshot, Task
from mfcore.model.config import Config
from mfcore.model.factors import Factors
from mfcore.model.registry import Footprint, method
from mfcore.numerics.arrays import Array, Floats, NamedArrays
from mfcore.numerics.compiled import in_parallel, kernel
from mfcore.numerics.simd import LANES, load, padded_table, repeated, store, total

_USUAL_RATINGS, _STEP_SMOOTHING = 100, 30
_BIAS_HALVING_EPOCHS = 5
_HALVING_DISTANCE = 0.5  # learning rate × epochs
# The start is noise around a direction that all rows share, which the strongest taste grows from.
_START_SHARED, _START_NOISE = 0.33, 0.25
_BIAS, _BIAS_STEP, _BIAS_KEEP, _BIAS_PULL, _STEP, _SHRINK = range(6)


@method(
    "sgd",
    "Instant",
    "One rating at a time, compiled. Quick enough to follow the sliders.",
    feedback=Feedback.RATINGS,
    defaults={
        "k": 32,
        "epochs": 25,
        "regularization": 0.04,
        "learning_rate": 0.1,
        "biases": True,
        "prior": True,
    },
    footprint=Footprint(350, per_rating=44, table_copies=8),
    place=2,
    is_instant=True,
)
def train(task: Task) -> None:
    random = np.random.default_rng(task.config.seed)
    blocks = Blocks(task.ratings, task.targets, random)
    users = _Side("user", task, blocks.users, task.ratings.per_user, random)
    items = _Side("item", task, blocks.items, task.ratings.per_item, random)

    def follow_prior(epoch: int, side: int) -> None:
        (users, items)[side].follow_prior(epoch)

    def descend(diagonal: list[Array], rate: np.float32, block: int) -> float:
        return _descend(diagonal[block], *users.tables, *items.tables, rate)

    def loss(squares: float) -> float:
        return (squares + users.penalty() + items.penalty()) / len(task.ratings)

    for epoch in task.epochs:
        if task.prior and epoch > 1:
            in_parallel(partial(follow_prior, epoch), 2)
        rate = np.float32(_learning_rate(task.config, epoch))
        squares = sum(
            sum(in_parallel(partial(descend, blocks.diagonal(shift), rate), blocks.size))
            for shift in range(blocks.size)
        )
        tables = users.learned() | items.learned()
        factors = centred(Factors(0.0, **tables), task)
        if not task.report(Snapshot(factors, tables.copy, loss=partial(loss, squares))):
            return


def _learning_rate(config: Config, epoch: int) -> float:
    if config.recipe == "plain":
        return config.learning_rate
    covered = config.learning_rate * (epoch - 1) / _HALVING_DISTANCE
    return config.learning_rate / (1 + covered**2)


class _Side:
    """The users' or the items' tables, in the order of their seats."""

    def __init__(
        self, name: str, task: Task, seating: Seating, counts: Array, random: np.random.Generator
    ) -> None:
        k = task.config.k
        self._name, self._k, self._seats = name, k, seating.seats
        counts = counts[seating.rows]
        self.tastes = padded_table(len(counts), k)
        self._means = padded_table(len(counts) if task.prior else 0, k)
        # Each row's bias, next to the constants of its updates: one look-up fetches them all.
        self.extras = np.zeros((len(counts), 6), dtype=np.float32)
        self.tables = self.tastes, self._means, self.extras
        self._penalty, self._bias_penalty = (
            Penalty(task, f"{name}_{kind}", seating.rows) for kind in ("factors", "bias")
        )
        self._counts, self._has_biases = np.maximum(counts, 1), task.config.biases
        steps = np.sqrt((_USUAL_RATINGS + _STEP_SMOOTHING) / (self._counts + _STEP_SMOOTHING))
        self.extras[:, _STEP] = 1 if task.config.recipe == "plain" else steps
        self.extras[:, _SHRINK] = self.extras[:, _STEP] * self._penalty.weights / self._counts
        self._bias_means = np.zeros(len(counts), np.float32)
        self._pace_biases(1.0)
        if task.state:
            self.tastes[:, :k] = task.state[f"{name}_factors"][seating.rows]
            self.extras[:, _BIAS] = task.state[f"{name}_bias"][seating.rows]
        else:
            width = _START_NOISE / k**0.25
            start = random.random((len(counts), k), dtype=np.float32)
            start *= width
            np.add(start, _START_SHARED / k**0.5 - width / 2, out=self.tastes[:, :k])
            self.tastes[counts == 0] = 0

    def follow_prior(self, epoch: int) -> None:
        self._means[:] = self._penalty.means(self.tastes)
        self._pace_biases(1 / (1 + (epoch - 1) / _BIAS_HALVING_EPOCHS))
        self._bias_means = self._bias_penalty.means(self.extras[:, _BIAS])
        self.extras[:, _BIAS_PULL] = (1 - self.extras[:, _BIAS_KEEP]) * self._bias_means

    def _pace_biases(self, pace: float) -> None:
        weights = self._bias_penalty.weights
        self.extras[:, _BIAS_STEP] = steps = self._has_biases * pace / (self._counts + weights)
        self.extras[:, _BIAS_KEEP] = 1 - steps * weights / self._counts

    def penalty(self) -> float:
        away = self.tastes - self._means if len(self._means) else self.tastes
        biases = self._bias_penalty.weights @ np.square(self.extras[:, _BIAS] - self._bias_means)
        return float(self._penalty.weights @ np.einsum("rk,rk->r", away, away) + biases)

    def learned(self) -> NamedArrays:
        factors = self.tastes.take(self._seats, axis=0)[:, : self._k]
        return {
            f"{self._name}_bias": self.extras[:, _BIAS].take(self._seats),
            f"{self._name}_factors": np.ascontiguousarray(factors),
        }


@kernel
def _descend(
    entries: Array,
    user_tastes: Floats,
    user_means: Floats,
    user_extras: Floats,
    item_tastes: Floats,
    item_means: Floats,
    item_extras: Floats,
    rate: np.float32,
) -> float:
    """Returns the sum of the squared errors."""
    width, squares = user_tastes.shape[1], 0.0
    zero, one = np.float32(0), np.float32(1)
    for entry in entries:
        user, item = entry.user, entry.item
        products = load(user_tastes, user, 0) * load(item_tastes, item, 0)
        for column in range(LANES, width, LANES):
            products += load(user_tastes, user, column) * load(item_tastes, item, column)
        user_bias, item_bias = user_extras[user, _BIAS], item_extras[item, _BIAS]
        error = entry.target - user_bias - item_bias - total(products)
        squares += error * error
        user_extras[user, _BIAS] = (
            user_extras[user, _BIAS_KEEP] * user_bias
            + user_extras[user, _BIAS_STEP] * error
            + user_extras[user, _BIAS_PULL]
        )
        item_extras[item, _BIAS] = (
            item_extras[item, _BIAS_KEEP] * item_bias
            + item_extras[item, _BIAS_STEP] * error
            + item_extras[item, _BIAS_PULL]
        )
        # A strong penalty may take a row to zero, but not beyond.
        user_keep = repeated(max(one - rate * user_extras[user, _SHRINK], zero))
        item_keep = repeated(max(one - rate * item_extras[item, _SHRINK], zero))
        user_pull = repeated(rate * user_extras[user, _STEP] * error)
        item_pull = repeated(rate * item_extras[item, _STEP] * error)
        for column in range(0, width, LANES):
            p, q = load(user_tastes, user, column), load(item_tastes, item, column)
            m = n = repeated(0)
            if len(user_means):
                m, n = load(user_means, user, column), load(item_means, item, column)
            store(user_tastes, user, column, m + user_keep * (p - m) + user_pull * q)
            store(item_tastes, item, column, n + item_keep * (q - n) + item_pull * p)
    return squares
