import numpy as np
import pytest

from mfcore.numerics.csr import CSR
from mfcore.recommend.top import ItemIndex, best_items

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
    vectors, allowed = normal(random, USERS, k), random.random(items) < 0.7
    is_hidden, hidden = sparse_table(random, USERS, items, 3)

    lists = best_items(vectors, ItemIndex.of(factors, base), hidden, allowed, int(n))

    scores = base + vectors @ factors.T
    scores[(is_hidden > 0) | ~allowed] = -np.inf
    scores = np.pad(scores, ((0, 0), (0, n)), constant_values=-np.inf)  # where UNKNOWN points
    expected = np.sort(scores, axis=1)[:, ::-1][:, :n]
    np.testing.assert_allclose(np.take_along_axis(scores, lists, axis=1), expected, atol=1e-5)
    assert all(len(set(own[own >= 0])) == (own >= 0).sum() for own in lists)


def test_of_equal_items_the_first_in_the_file_comes_first():
    factors = np.float32([[0, 1], [0, 3], [0, 2], [1, 0]])
    shelf, nothing = ItemIndex.of(factors, np.zeros(4, np.float32)), np.empty(0, np.int32)
    hidden = CSR.of(nothing, nothing, np.empty(0, np.float32), 1)
    lists = best_items(np.float32([[1, 0]]), shelf, hidden, np.ones(4, bool), 3)
    assert lists.tolist() == [[3, 0, 1]]
