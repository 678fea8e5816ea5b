import numpy as np
import pytest
from scipy.special import expit

from mfcore.model.factors import Factors
from mfcore.numerics.csr import CSR
from mfcore.recommend.top import ItemIndex, Links, best_items

USERS = 12


def normal(random, *shape):
    return random.standard_normal(shape, dtype=np.float32)


def sparse_table(random, rows, columns, per_row):
    dense = random.random((rows, columns), np.float32)
    dense *= random.random((rows, columns)) < per_row / columns
    at = tuple(side.astype(np.int32) for side in np.nonzero(dense))
    return dense, CSR.of(*at, dense[at], rows)


@pytest.mark.parametrize("seed", range(30))
def test_the_lists_are_those_of_scoring_every_item(seed):
    random = np.random.default_rng(seed)
    items, k, n = random.choice([3, 40, 900]), random.choice([0, 5, 16, 33]), random.choice([1, 10])
    long_tail = random.random(items, np.float32) ** 8
    factors, base = normal(random, items, k) * long_tail[:, None], normal(random, items) / 20
    vectors, weights = normal(random, USERS, k), random.choice(np.float32([0, 0.3, 1]), items)
    is_hidden, hidden = sparse_table(random, USERS, items, 3)
    picked, interests = sparse_table(random, USERS, items, 4)
    pointing, neighbours = sparse_table(random, items, items, random.choice([2, 300]))
    liking = Factors(0.5, *(normal(random, *s) for s in ([USERS], [items], [USERS, 3], [items, 3])))

    shelf, links = ItemIndex.of(factors, base), Links(interests, neighbours)
    lists = best_items(vectors, shelf, hidden, weights, int(n), links, liking)

    scores = base + vectors @ factors.T + picked @ pointing
    log_odds = 0.5 + liking.user_bias[:, None] + liking.item_bias
    chances = expit(log_odds + liking.user_factors @ liking.item_factors.T)
    scores = np.where(scores > 0, scores * weights * chances, scores)
    scores[(is_hidden > 0) | (weights == 0)] = -np.inf
    scores = np.pad(scores, ((0, 0), (0, n)), constant_values=-np.inf)  # where UNKNOWN points
    expected = np.sort(scores, axis=1)[:, ::-1][:, :n]
    np.testing.assert_allclose(np.take_along_axis(scores, lists, axis=1), expected, atol=1e-5)
    assert all(len(set(own[own >= 0])) == (own >= 0).sum() for own in lists)


def test_of_equal_items_the_first_in_the_file_comes_first():
    factors = np.float32([[0, 1], [0, 3], [0, 2], [1, 0]])
    shelf, nothing = ItemIndex.of(factors, np.zeros(4, np.float32)), np.empty(0, np.int32)
    hidden = CSR.of(nothing, nothing, np.empty(0, np.float32), 1)
    lists = best_items(np.float32([[1, 0]]), shelf, hidden, np.ones(4, np.float32), 3)
    assert lists.tolist() == [[3, 0, 1]]
