"""Mini-batch training of the Keras network, through `Model.fit`.

Prediction, on standardized ratings: r̂ = b_u + b_i + P[u] · Q[i].

Objective: Σ (r − r̂)² plus the penalties in `prior`, over the number of ratings. Each table's
penalty is its layer's regularizer, whose means the callback renews between two epochs.
Biases start from the biases-only model. Each batch takes one optimizer step on that objective's
gradient, at a learning rate that falls with the epoch's number.

The textbook recipe instead has the batch's RMSE plus λ × each whole table's squares as its
loss, Keras' default initializer, and a constant learning rate.
"""

import math
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from mfcore.model.network import keras, predicted_offset  # isort: skip  (sets TensorFlow up)
import tensorflow as tf  # isort: skip
from mfcore.methods.keras.chunked import CHUNK, Chunked, tables_of  # isort: skip

from mfcore.methods.prior import Penalty, Pull, centred
from mfcore.methods.task import Snapshot, Task
from mfcore.model.biases import fit_biases
from mfcore.model.factors import Factors
from mfcore.numerics.arrays import Array, NamedArrays

START_SPREAD = 0.05  # as in Keras' default initializer
HALVING_EPOCHS = 8.0
AUTOMATIC_BATCHES = 16
LARGEST_AUTOMATIC_BATCH = 2**19
# XLA makes a step up to four times quicker, but takes half a second to compile.
_WORTH_COMPILING = 2**20
_NUMBERS_PER_CALL = 2**26
_OPTIMIZERS = {
    "adam": keras.optimizers.Adam,
    "adamax": keras.optimizers.Adamax,
    "sgd": keras.optimizers.SGD,
}


class _Pace(NamedTuple):
    batch_size: int
    steps_per_call: int  # Keras' callbacks, and so a stop, come only between calls
    steps_per_epoch: int
    is_compiled: bool = True


def train(task: Task) -> None:
    pace = _pace(task)
    _build(task, pace).fit(
        _batches(task, pace),
        initial_epoch=task.epochs.start - 1,
        epochs=task.epochs.stop - 1,
        steps_per_epoch=pace.steps_per_epoch,
        shuffle=False,
        verbose=0,
        callbacks=[_Reporter(task, pace.steps_per_epoch)],
    )


def _pace(task: Task) -> _Pace:
    ratings, config = task.ratings, task.config
    automatic = min(math.ceil(len(ratings) / AUTOMATIC_BATCHES), LARGEST_AUTOMATIC_BATCH)
    batch_size = min(config.batch_size or automatic, len(ratings))
    steps = math.ceil(len(ratings) / batch_size)
    numbers_per_step = (batch_size + len(ratings.users) + len(ratings.items)) * config.k
    if steps <= AUTOMATIC_BATCHES and numbers_per_step < _WORTH_COMPILING:
        return _Pace(batch_size, 1, steps, False)
    calls = min(steps, math.ceil(steps * max(numbers_per_step, 2**17) / _NUMBERS_PER_CALL))
    steps_per_call = math.ceil(steps / calls)
    return _Pace(batch_size, steps_per_call, steps_per_call * math.ceil(steps / steps_per_call))


def _build(task: Task, pace: _Pace) -> keras.Model:
    config = task.config
    textbook = config.recipe == "textbook"
    tables = _starting_tables(task)
    penalties = (
        dict.fromkeys(tables, keras.regularizers.L2(config.regularization))
        if textbook
        else {name: _RowPenalty(task, name, table) for name, table in tables.items()}
    )
    users, items = (keras.Input(shape=(), dtype="int32", name=side) for side in ("user", "item"))
    network = keras.Model((users, items), predicted_offset(users, items, tables, penalties))
    if pace.batch_size > CHUNK and pace.is_compiled:
        network = Chunked(network)
    network.compile(
        _OPTIMIZERS[config.optimizer](config.learning_rate),
        loss=_batch_rmse if textbook else "mse",
        jit_compile=pace.is_compiled,
        steps_per_execution=pace.steps_per_call,
    )
    network.optimizer.build(network.trainable_variables)
    if task.state:
        for number, variable in enumerate(_variables(network)):
            variable.assign(task.state[f"variable_{number}"])
    return network


def _variables(network: keras.Model) -> list[keras.Variable]:
    return [*network.trainable_variables, *network.optimizer.variables]


def _starting_tables(task: Task) -> NamedArrays:
    ratings, config = task.ratings, task.config
    textbook = config.recipe == "textbook"
    tables = {}
    for number, (side, counts) in enumerate(
        (("user", ratings.per_user), ("item", ratings.per_item))
    ):
        random = np.random.default_rng([config.seed, number])
        shape = len(counts), config.k + 1
        table = random.uniform(-START_SPREAD, START_SPREAD, shape).astype(np.float32)
        table[counts == 0] = 0  # no gradient reaches these rows, so they stay zero
        tables[f"{side}_factors"] = table[:, 1:]
        if config.biases:
            tables[f"{side}_bias"] = table[:, 0]
    if config.biases and not textbook:
        shrinkage = Pull(*task.prior["pull"] if task.prior else ()).bias_shrinkage
        biases = fit_biases(replace(ratings, values=task.targets), shrinkage)
        tables.update(user_bias=biases.user_bias, item_bias=biases.item_bias)
    return tables


class _RowPenalty(keras.Regularizer):
    """Each row's squared distance from its mean, times that row's weight."""

    def __init__(self, task: Task, name: str, table: Array) -> None:
        self._penalty = Penalty(task, name)
        weights = (self._penalty.weights / len(task.ratings)).astype(np.float32)
        self._weights = tf.Variable(weights[:, None], trainable=False)
        shape = table.reshape(len(table), -1).shape if task.prior else ()
        self._means = tf.Variable(tf.zeros(shape), trainable=False)

    def follow(self, table: Array) -> None:
        self._means.assign(self._penalty.means(table))

    def __call__(self, table: Any) -> Any:
        return tf.reduce_sum(self._weights * tf.square(table - self._means))


def _batch_rmse(targets: Any, predicted: Any) -> Any:
    return tf.sqrt(tf.reduce_mean(tf.square(targets - predicted)))


def _batches(task: Task, pace: _Pace) -> tf.data.Dataset:
    """An endless walk round the shuffled ratings. Batches of one size compile only once."""
    count, size = len(task.ratings), pace.batch_size
    order = np.arange(count, dtype=np.int32)
    np.random.default_rng(task.config.seed).shuffle(order)
    order = np.concatenate([order, order[:size]])
    columns = task.ratings.user_rows, task.ratings.item_rows, task.targets[:, None]
    shuffled = tuple(tf.convert_to_tensor(column[order]) for column in columns)

    @tf.autograph.experimental.do_not_convert
    def batch(step: tf.Tensor) -> Any:
        start = step * size % count
        users, items, targets = (
            tf.ensure_shape(column[start : start + size], [size, *column.shape[1:]])
            for column in shuffled
        )
        return (users, items), targets

    first, last = (
        (end - 1) * pace.steps_per_epoch for end in (task.epochs.start, task.epochs.stop)
    )
    return tf.data.Dataset.range(first, last).map(batch)


class _Reporter(keras.callbacks.Callback):
    """Sets each epoch's learning rate, hands its weights to the loop, and relays a stop."""

    def __init__(self, task: Task, steps_per_epoch: int) -> None:
        super().__init__()
        self._task, self._last_step = task, steps_per_epoch - 1

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        config = self._task.config
        slowdown = 1 if config.recipe == "textbook" else 1 + (epoch / HALVING_EPOCHS) ** 2
        self.model.optimizer.learning_rate = config.learning_rate / slowdown
        for table in self.model.trainable_variables if self._task.prior else ():
            table.regularizer.follow(table.numpy())

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        self.model.stop_training = batch < self._last_step and self._task.should_stop()

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if not self.model.stop_training:  # a broken epoch is dropped, and done again on Continue
            # These tensors keep their values: TensorFlow copies a variable before it next changes.
            values = [variable.value.read_value() for variable in _variables(self.model)]
            factors, loss = centred(self._factors(), self._task), partial(float, logs["loss"])
            snapshot = Snapshot(factors, partial(_state, values), loss=loss)
            self.model.stop_training = not self._task.report(snapshot)

    def _factors(self) -> Factors:
        tables = {name: table.numpy() for name, table in tables_of(self.model).items()}
        users, items = tables["user_factors"], tables["item_factors"]
        user_bias = tables.get("user_bias", np.zeros_like(users[:, :1]))
        item_bias = tables.get("item_bias", np.zeros_like(items[:, :1]))
        return Factors(0.0, user_bias.ravel(), item_bias.ravel(), users, items)


def _state(values: list[tf.Tensor]) -> NamedArrays:
    return {f"variable_{number}": np.asarray(value) for number, value in enumerate(values)}
