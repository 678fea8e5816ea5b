from dataclasses import replace

import numpy as np
import pytest

from mfcore import Config
from mfcore.data.feedback import Feedback
from mfcore.evaluation.bootstrap import resampled_sums
from mfcore.evaluation.comparison import standings
from mfcore.jobs.derived import Derived
from mfcore.metrics.metric import METRICS, Tally
from mfcore.present.verdict import conclusion
from mfcore.store.home import Store
from tests.browser.driver import add_finished_run
from tests.samples import small_ratings

RMSE, NDCG = METRICS["rmse"], METRICS["ndcg"]
NAMES = {1: "A", 2: "B", 3: "C"}


def rivals(seed, handicaps, users=300):
    """Users differ far more than the runs do, and a run's luck with a user is in all of their
    ratings: only a paired bootstrap over whole users gets this right."""
    random = np.random.default_rng(seed)
    counts, difficulty = random.integers(1, 30, users), random.uniform(0.3, 3, users)
    return {
        run_id: Tally(counts * (difficulty + handicap + random.normal(0, 0.05, users)), counts)
        for run_id, handicap in enumerate(handicaps, start=1)
    }


def test_equal_runs_are_called_different_about_one_time_in_twenty():
    alarms = [standings(rivals(seed, [0, 0]), RMSE)[1].is_real for seed in range(300)]
    assert 0.02 < np.mean(alarms) < 0.09


def test_the_luckiest_of_many_equal_runs_is_rarely_called_better():
    alarms = [
        any(each.is_real for each in standings(rivals(seed, [0] * 8), RMSE)) for seed in range(100)
    ]
    assert np.mean(alarms) < 0.1


@pytest.mark.parametrize(
    ("handicaps", "kind", "words"),
    [
        ([0.03, 0], RMSE, ("B is ahead of A by 0.01", "The difference is real.")),
        ([0.03, 0], NDCG, ("A is ahead of B", "The difference is real.")),
        ([0, 0], RMSE, ("could be noise",)),
        ([0.2, 0.1, 0], RMSE, ("C is the best of these 3",)),
        ([0, 0, 0.1], RMSE, ("could be noise; the rest is real",)),
    ],
)
def test_the_conclusion(handicaps, kind, words):
    sentence = conclusion(standings(rivals(1, handicaps), kind), NAMES)
    assert all(part in sentence for part in words), sentence


def test_a_run_ties_with_its_own_copy():
    tally = rivals(0, [0])[1]
    assert "exactly the same" in conclusion(standings({1: tally, 2: tally}, RMSE), NAMES)


def test_too_few_users_are_refused():
    assert standings(rivals(0, [0, 1], users=5), RMSE) is None


@pytest.mark.parametrize("kind", Feedback)
def test_the_scores_are_those_stored_with_the_runs(kind, tmp_path):
    store = Store(tmp_path)
    dataset = store.datasets.add(replace(small_ratings(), feedback=kind), "small")
    configs = (Config(method="sgd" if kind.is_explicit else "als", k=k) for k in (1, 4))
    runs = [store.runs.get(add_finished_run(store, dataset.id, each)) for each in configs]
    tallies = {run.id: Derived(store).tally(run, "test") for run in runs}

    for standing in standings(tallies, dataset.metric):
        stored = store.runs.get(standing.run_id).scores.model
        assert standing.score == pytest.approx(stored[dataset.metric.name])


@pytest.mark.parametrize("users", [400, 50_000])
def test_draws_of_a_sum_spread_as_theory_says(users):
    values = np.random.default_rng(0).normal(1, 2, (users, 1))
    sums = resampled_sums(values)
    assert sums.mean() == pytest.approx(values.sum(), rel=0.01)
    assert sums.std() == pytest.approx(2 * users**0.5, rel=0.1)
