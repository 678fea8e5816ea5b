from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Ridge

import mfcore
from benchmarks.common import factors_rmse, published_split
from benchmarks.generated import generated_ratings
from mfcore.methods import prior
from mfcore.methods.calibration import learn_prior
from mfcore.methods.task import Task
from mfcore.model.biases import fit_biases
from mfcore.model.presets import PRESETS
from tests.samples import rmse, small_ratings


def test_the_means_are_scikit_learn_s_ridge_regression_in_any_order_of_rows():
    ratings, random = small_ratings(), np.random.default_rng(0)
    config, learned = mfcore.Config(method="sgd"), learn_prior(ratings)
    task = Task(ratings, ratings.values, config, range(1), None, bool, bool, learned)
    table, order = random.normal(size=(120, 4)).astype(np.float32), random.permutation(120)
    weights = prior.Penalty(task, "user_factors").weights / config.regularization

    means = prior.Penalty(task, "user_factors", order).means(table[order])

    ridge = Ridge(prior.Pull(*learned["pull"]).ridge * np.median(weights), fit_intercept=False).fit(
        learned["user"], table, weights
    )
    np.testing.assert_allclose(means, ridge.predict(learned["user"])[order], atol=1e-4)


@pytest.mark.parametrize(("method", "most"), [("keras", 0.878), ("sgd", 0.880), ("bayes", 0.868)])
def test_defaults_on_movielens_100k(real_data, method, most):
    train, test = published_split("100K")
    assert rmse(mfcore.fit(train, mfcore.Config(method=method)), test) <= most


@pytest.mark.parametrize("method", ["sgd", "bayes"])
def test_the_switch_turns_it_off(real_data, method):
    train, test = published_split("100K")
    config = mfcore.Config(method=method, epochs=25, prior=False)
    assert 0.885 < rmse(mfcore.fit(train, config), test) < 0.91


def test_a_tutorial_is_run_without_it():
    for name in ("Textbook Keras", "Plain factorization"):
        assert not replace(PRESETS[name].config, prior=True).prior


@pytest.mark.parametrize(("count", "users", "items"), [(300, 30, 40), (6_000, 3_000, 2_000)])
@pytest.mark.parametrize("method", ["sgd", "bayes"])
def test_on_tiny_or_sparse_data_it_is_level_with_biases_alone(method, count, users, items):
    ratios = []
    for seed in range(6):
        parts = mfcore.Split(test=0.3).apply(generated_ratings(count, users, items, seed))
        model = mfcore.fit(parts.train, mfcore.Config(method=method, k=8), parts.validation)
        biases = factors_rmse(fit_biases(parts.train), parts.train, parts.test)
        ratios.append(rmse(model, parts.test) / biases)

    assert np.mean(ratios) < 1.003
