from dataclasses import replace

import numpy as np
import pytest

import mfcore
from benchmarks.generated import generated_ratings
from mfcore.data.ratings import Ratings
from mfcore.methods import sgd
from mfcore.methods.blocks import Blocks
from mfcore.methods.task import Task
from mfcore.model.biases import BIAS_SHRINKAGE
from mfcore.model.factors import Factors
from mfcore.numerics import compiled
from tests.samples import small_ratings


def one_epoch(ratings, config, state):
    reported = []
    sgd.train(Task(ratings, ratings.values, config, range(1, 2), state, reported.append, bool))
    return reported[0].factors._asdict()


@pytest.mark.parametrize("k", [3, 16, 37])
@pytest.mark.parametrize("recipe", ["standard", "plain"])
def test_a_step_follows_the_gradient_that_keras_computes(k, recipe):
    import tensorflow as tf

    from mfcore.model.network import keras, predicted_offset

    # No two ratings share a row, so an epoch is one step from the start for each.
    rows = np.arange(4)
    ratings = Ratings.from_columns(rows, rows, [1.5, -0.5, 0.25, 2.0])
    random = np.random.default_rng(0)
    start = {
        name: random.normal(0, 0.3, (4, k) if "factors" in name else 4).astype(np.float32)
        for name in Factors._fields[1:]
    }
    rate, penalty = 0.02, 0.05
    config = mfcore.Config(
        method="sgd", recipe=recipe, k=k, learning_rate=rate, regularization=penalty, prior=False
    )
    is_plain = recipe == "plain"
    taste_weight = penalty * (1 if is_plain else 101)
    penalties = {
        name: keras.regularizers.L2(taste_weight if "factors" in name else BIAS_SHRINKAGE)
        for name in start
    }
    inputs = [keras.Input(shape=(), dtype="int32") for _ in range(2)]
    network = keras.Model(inputs, predicted_offset(*inputs, start, penalties))
    tables = {name: network.get_layer(name).embeddings for name in start}
    with tf.GradientTape() as tape:
        errors = network([rows, rows])[:, 0] - ratings.values
        half_objective = (tf.reduce_sum(errors**2) + sum(network.losses)) / 2
    gradients = tape.gradient(half_objective, tables)

    stepped = one_epoch(ratings, config, start)

    taste_step = rate if is_plain else rate * np.sqrt(130 / 31)
    for name, gradient in gradients.items():
        step = taste_step if "factors" in name else 1 / (1 + BIAS_SHRINKAGE)
        change = -step * tf.convert_to_tensor(gradient).numpy().reshape(start[name].shape)
        np.testing.assert_allclose(stepped[name] - start[name], change, atol=1e-6)


@pytest.fixture(scope="module")
def many():
    return generated_ratings(250_000)


def test_blocks_hold_each_rating_once_and_those_run_together_share_no_row(many):
    numbered = np.arange(len(many), dtype=np.float32)
    blocks = Blocks(many, numbered, np.random.default_rng(0))
    diagonals = [blocks.diagonal(shift) for shift in range(blocks.size)]

    assert blocks.size == 4
    entries = np.sort(np.concatenate([np.concatenate(each) for each in diagonals]), order="target")
    np.testing.assert_array_equal(entries["target"], numbered)
    np.testing.assert_array_equal(blocks.users.rows[entries["user"]], many.user_rows)
    np.testing.assert_array_equal(blocks.items.rows[entries["item"]], many.item_rows)
    for diagonal in diagonals:
        for side in ("user", "item"):
            seats = np.concatenate([np.unique(block[side]) for block in diagonal])
            assert len(seats) == len(set(seats))


@pytest.mark.parametrize("method", ["sgd", "bayes"])
def test_the_number_of_cores_does_not_change_the_result(many, method, monkeypatch):
    fits = []
    for cores in (1, 4):
        monkeypatch.setattr(compiled, "CORES", cores)
        fits.append(mfcore.fit(many, mfcore.Config(method=method, k=8, epochs=2)).factors)

    for alone, together in zip(*fits, strict=True):
        np.testing.assert_array_equal(alone, together)


def test_the_strongest_penalty_on_offer_empties_the_tastes_without_diverging(many):
    config = mfcore.Config(method="sgd", epochs=3, regularization=1.0)

    factors = mfcore.fit(many, config).factors

    assert np.abs(factors.user_factors).mean() < 1e-3
    assert not mfcore.fit(many, replace(config, biases=False)).factors.user_bias.any()


def test_the_training_loss_is_the_squared_error_plus_the_penalty():
    ratings = small_ratings()
    settled = {"method": "sgd", "k": 2, "epochs": 60, "prior": False}
    free, held = (
        mfcore.fit(ratings, mfcore.Config(**settled, regularization=each)) for each in (0, 0.02)
    )

    def error(model):
        misses = model.factors.predict(*ratings.pairs[:2]) - ratings.values
        return np.mean(misses**2) / ratings.values.var()

    assert free.history[-1].training_loss == pytest.approx(error(free), rel=0.1)
    assert held.history[-1].training_loss > 1.5 * error(held)
