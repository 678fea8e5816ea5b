import numpy as np
import pytest
from sklearn.metrics import ndcg_score, precision_score, recall_score

from mfcore.data.ratings import Pairs, Ratings
from mfcore.fitting.scoring import HeldOutLikes
from mfcore.metrics.metric import METRICS, Lists
from mfcore.metrics.ranking import coverage, difference


def test_the_measures_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    values = random.integers(1, 6, (40, 50)) * (random.random((40, 50)) < random.random((40, 1)))
    users, items = np.nonzero(values)
    ratings = Ratings.from_columns(range(50), range(50), [1, 5] * 25)
    pairs = Pairs(np.int32(users), np.int32(items), np.float32(values[users, items]))
    wanted = HeldOutLikes(ratings, pairs)
    assert wanted.user_rows.tolist() == np.flatnonzero((values >= 4).any(axis=1)).tolist()
    truth = values[wanted.user_rows] >= 4
    scores = random.random(truth.shape)
    lists = np.argsort(-scores, axis=1)[:, :10]
    listed = scores >= np.sort(scores, axis=1)[:, [-10]]
    hits = wanted.of(lists)
    assert METRICS["ndcg"].score(hits) == pytest.approx(ndcg_score(truth, scores, k=10))
    assert METRICS["precision"].score(hits) == pytest.approx(
        precision_score(truth, listed, average="samples")
    )
    assert METRICS["recall"].score(hits) == pytest.approx(
        recall_score(truth, listed, average="samples")
    )


def test_padding_is_no_hit_for_an_unknown_item():
    ratings = Ratings.from_columns([0, 1], [0, 1], [1, 5])
    wanted = HeldOutLikes(ratings, Pairs(np.int32([0, 0]), np.int32([1, -1]), np.float32([5, 5])))
    assert METRICS["recall"].score(wanted.of(np.int32([[1, -1]]))) == 0.5


def test_coverage_and_difference_by_hand():
    def lists(*items):
        return Lists(np.int32(items), None, None, item_count=10)

    assert coverage(lists([0, 1], [0, 2], [3, 4])) == 0.5
    assert difference(lists([0, 1], [0, 2], [3, 4])) == pytest.approx((0.5 + 1 + 1) / 3)
    assert difference(lists([0, 1], [1, 0])) == 0
    assert np.isnan(difference(lists([0, 1])))
