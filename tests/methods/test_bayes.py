from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mfcore
from mfcore.data.ratings import Ratings
from mfcore.fitting.loop import Training
from mfcore.methods.attributes import MOST_ATTRIBUTES, attributes
from mfcore.methods.bayes.average import blend, centred
from mfcore.methods.bayes.gibbs import Given, draw_rows
from mfcore.methods.bayes.priors import Moments, Prior
from mfcore.numerics.csr import CSR
from mfcore.numerics.simd import padded_table
from tests.samples import small_ratings


def assert_normal(draws, mean, covariance):
    """Whitened by the expected distribution, the draws must be standard normal."""
    white = np.linalg.solve(np.linalg.cholesky(covariance), (draws - mean).T)
    tolerance = 6 / np.sqrt(len(draws))
    np.testing.assert_allclose(white.mean(axis=1), 0, atol=tolerance)
    np.testing.assert_allclose(np.cov(white), np.eye(len(mean)), atol=1.5 * tolerance)


@pytest.mark.parametrize(("k", "count"), [(2, 0), (2, 5), (14, 40), (15, 97), (32, 250)])
@pytest.mark.parametrize("overshoot", [0.0, 0.6])
def test_rows_are_drawn_from_the_posterior_of_a_linear_regression(k, count, overshoot):
    random, size, copies = np.random.default_rng(0), k + 1, 4_000
    others = padded_table(count, k + 2)
    others[:, :size] = random.normal(0, 0.5, (count, size))
    others[:, size] = random.uniform(0.5, 1.5, count)
    values = random.normal(size=count).astype(np.float32)
    root = random.normal(size=(size, size))
    precision, prior_mean = root @ root.T / size + np.eye(size), random.normal(size=size)
    level, trust = 2.0, 0.8
    # Many users with the very same ratings give many draws from one posterior.
    ratings = CSR(
        np.arange(copies + 1) * count,
        np.tile(np.arange(count, dtype=np.int32), copies),
        np.tile(values, copies),
    )
    table = padded_table(copies, k + 2)
    table[:, size] = trust
    given = Given(others, precision.astype(np.float32), level, overshoot)
    pulls = np.tile(precision @ prior_mean, (copies, 1)).astype(np.float32)

    for _ in range(16 if overshoot else 1):
        means, misses = draw_rows(table, ratings, given, pulls, random)

    design = np.column_stack([others[:, :k], np.ones(count)])
    targets, weights = values - others[:, k], others[:, size] ** 2
    weighted = level * trust**2 * weights * design.T
    covariance = np.linalg.inv(precision + weighted @ design)
    mean = covariance @ (precision @ prior_mean + weighted @ targets)
    np.testing.assert_allclose(means[0], mean, atol=1e-4)
    assert_normal(table[:, :size], mean, covariance)
    squares = (targets - table[:, :size] @ design.T) ** 2
    np.testing.assert_allclose(misses, squares @ weights, rtol=1e-3, atol=1e-4)


def test_the_prior_is_drawn_from_its_normal_wishart_posterior():
    random = np.random.default_rng(0)
    known, rows = random.normal(size=(12, 3)), random.normal(size=(12, 2)) @ [[1, 0.7], [0, 0.5]]
    moments = Moments(12, known.T @ known, known.T @ rows, rows.T @ rows)
    start = Prior.first(3, 2)._replace(shrinkages=np.array([0.5, 2.0, 9.0]))

    draws = [start.redrawn(moments, random) for _ in range(4_000)]

    spread = np.linalg.inv(moments.ff + np.diag(start.shrinkages))
    weights = spread @ moments.fx
    errors = rows - known @ weights
    scatter = np.eye(2) + errors.T @ errors + weights.T * start.shrinkages @ weights
    degrees = 2 + 12
    precisions = np.mean([draw.precision for draw in draws], axis=0)
    np.testing.assert_allclose(precisions, degrees * np.linalg.inv(scatter), rtol=0.04)
    covariance = np.kron(spread, scatter / (degrees - 2 - 1))
    assert_normal(np.array([draw.weights.ravel() for draw in draws]), weights.ravel(), covariance)


def predictions(users, items):
    return users[:, :-1] @ items[:, :-1].T + users[:, -1:] + items[:, -1]


def test_the_average_is_that_of_the_predictions_however_the_axes_turn():
    random = np.random.default_rng(0)
    counts = random.integers(1, 50, 30), random.integers(1, 50, 20)
    users, items = (random.normal(size=(len(each), 4)).astype(np.float32) for each in counts)
    average, seen = (np.zeros_like(users), np.zeros_like(items)), []

    for number in range(1, 6):
        turn = np.eye(4, dtype=np.float32)
        turn[:3, :3] = np.linalg.qr(random.normal(size=(3, 3)))[0]
        users = random.normal(size=users.shape).astype(np.float32)
        seen.append(predictions(users, items))
        blend(average, centred((users @ turn, items @ turn), counts), 1 / number, counts)

    np.testing.assert_allclose(predictions(*average), np.mean(seen, axis=0), atol=1e-3)
    np.testing.assert_allclose(counts[0] @ average[0] / counts[0].sum(), 0, atol=1e-4)


def test_what_is_kept_does_not_grow_with_the_sweeps():
    def kept(epochs):
        training = Training(small_ratings(), mfcore.Config(method="bayes", k=4, epochs=epochs))
        training.run()
        return sum(array.nbytes for array in training.checkpoint().state.values())

    assert kept(2) == kept(20)


def test_side_files_give_unrated_items_and_users_their_kind_s_predictions():
    random = np.random.default_rng(0)
    users, items = np.nonzero(random.random((100, 80)) < 0.5)
    is_fan = (users + items) % 2 == 0
    stars = np.clip(np.rint(np.where(is_fan, 4.3, 1.7) + random.normal(0, 0.5, len(users))), 1, 5)
    ratings = Ratings.from_columns(users, items, stars)
    user_ids, item_ids = (side.ids.astype(int) for side in (ratings.users, ratings.items))
    rated = ratings.take((users > 1) & (items > 1))
    described = replace(
        rated,
        user_table=pd.DataFrame({"age": np.where(user_ids % 2, 60.0, 20.0)}),
        item_table=pd.DataFrame(
            {"title": "x", "genres": np.where(item_ids % 2, "Drama|War", "Comedy"), "year": np.nan}
        ),
    )
    config = mfcore.Config(method="bayes", k=4, epochs=40)
    pairs = [2, 3, 2, 3, 0, 1], [0, 0, 1, 1, 2, 2]

    with_files, without = (mfcore.fit(each, config).predict(*pairs) for each in (described, rated))

    np.testing.assert_allclose(with_files, [4.3, 1.7, 1.7, 4.3, 4.3, 1.7], atol=0.6)
    np.testing.assert_allclose(without, 3, atol=0.6)


def test_attributes_skip_what_cannot_help_and_stay_bounded():
    table = pd.DataFrame(
        {
            "title": ["same", "other"] * 4,
            "name": list("abcdefgh"),
            "empty": pd.Series([None] * 8, dtype="str"),
            "genres": ["A|B", "A", "A|C", "B", "B", None, "", "D"],
            "age": [1, 2, 3, 4, 5, 6, 7, np.nan],
        }
    )

    genres, age = attributes(table)

    assert genres.T.tolist() == [[1, 1, 1, 0, 0, 0, 0, 0], [1, 0, 0, 1, 1, 0, 0, 0]]
    np.testing.assert_allclose(age.sum(axis=1), [1] * 7 + [0], atol=1e-6)
    wide = pd.DataFrame(np.random.default_rng(0).random((8, 200)))
    assert np.hstack(attributes(wide)).shape == (8, MOST_ATTRIBUTES)


def test_ratings_without_noise_stay_sound_over_a_long_run():
    users, items = (rows.ravel() for rows in np.indices((200, 30)))
    ratings = Ratings.from_columns(users, items, np.where((users + items) % 2, 5, 1))

    model = mfcore.fit(ratings, mfcore.Config(method="bayes", epochs=150))

    assert model.history[-1].train_rmse < 0.05
