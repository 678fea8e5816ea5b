from dataclasses import replace

import numpy as np
import pytest

import mfcore
from benchmarks.defaults import MOST_ERROR_RATIO, biases_rmse, coverage, read_parts
from benchmarks.generated import generated_ratings
from mfcore.data.feedback import Scale
from mfcore.data.splits import Split
from tests.samples import rmse


@pytest.fixture(scope="module")
def parts():
    return Split(test=0.2).apply(generated_ratings(60_000))


def fitted(parts, method, validated=True):
    config = mfcore.Config(method=method, k=8, epochs=25)
    return mfcore.fit(parts.train, config, parts.validation if validated else None)


@pytest.mark.parametrize(
    ("method", "validated"), [("sgd", True), ("bayes", True), ("bayes", False)]
)
def test_ranges_cover_their_level_and_widen_where_ratings_are_few(parts, method, validated):
    model, test = fitted(parts, method, validated), parts.test

    assert coverage(model, test) == pytest.approx([0.8] * 3, abs=0.03)
    for level in (0.5, 0.95):
        low, high = model.predict_range(test.frame.user, test.frame.item, level)
        assert np.mean((low <= test.values) & (test.values <= high)) == pytest.approx(
            level, abs=0.03
        )
    train = parts.train
    users = train.users.ids[np.argsort(train.per_user)]
    items = train.items.ids[np.argsort(train.per_item)]

    def width(users, items):
        low, high = model.predict_range(np.repeat(users, 50), np.tile(items, 50), level=0.5)
        return np.mean(high - low)

    well_known = width(users[-50:], items[-50:])
    assert width(users[:50], items[-50:]) > 1.05 * well_known
    assert width(users[-50:], items[:50]) > 1.05 * well_known
    assert width(["nobody"] * 50, items[-50:]) > 1.05 * well_known


def test_erratic_heavy_raters_get_the_wider_ranges(parts):
    ratings = parts.ratings
    is_heavy = (ratings.per_user > 150)[ratings.user_rows]
    noise = np.random.default_rng(0).normal(0, 1.5, len(ratings)).astype(np.float32)
    noisy = replace(ratings, values=ratings.values + is_heavy * noise, scale=Scale(-9.0, 15.0))
    parts = replace(parts, ratings=noisy)

    assert coverage(fitted(parts, "sgd"), parts.test) == pytest.approx([0.8] * 3, abs=0.04)


def test_without_validation_ranges_do_not_trust_the_training_errors(parts):
    model = fitted(parts, "sgd", validated=False)

    assert 0.78 < np.mean(coverage(model, parts.test)) < 0.9


@pytest.mark.parametrize("method", MOST_ERROR_RATIO)
@pytest.mark.parametrize("name", ["FilmTrust", "Book-Crossing"])
def test_defaults_hold_on_real_files(real_data, name, method):
    parts = read_parts(real_data, name)

    model = mfcore.fit(parts.train, mfcore.Config(method=method), parts.validation)

    assert rmse(model, parts.test) <= MOST_ERROR_RATIO[method] * biases_rmse(parts)
    assert 0.77 <= np.mean(coverage(model, parts.test)) <= 0.83
