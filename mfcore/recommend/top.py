"""Each user's best few items, exactly, without scoring the whole catalogue.

A dot product is at most the product of the two lengths, and most items of a long tail have short
factors. So items are tried from the longest down, until none of the rest could enter the list.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mfcore.data.vocabulary import UNKNOWN
from mfcore.model.factors import Factors
from mfcore.numerics.arrays import Array, Floats, Rows
from mfcore.numerics.compiled import in_slices, kernel
from mfcore.numerics.csr import CSR
from mfcore.numerics.simd import LANES, load, padded_table, repeated, total

_USERS_PER_BLOCK = 128
# Rounding must never lift a dot product above its bound.
_SLACK = np.float32(1.0001)


class ItemIndex(NamedTuple):
    """Items that score `base + vector · factors`, in the order in which they are tried."""

    items: Rows
    factors: Floats
    base: Floats
    lengths: Floats
    most_base: Floats  # from each place on
    most_length: Floats

    @classmethod
    def of(cls, factors: Floats, base: Floats) -> ItemIndex:
        lengths = np.sqrt(np.einsum("ij,ij->i", factors, factors)) * _SLACK
        items = np.argsort(-(lengths + np.maximum(base, 0)), kind="stable").astype(np.int32)
        table = padded_table(*factors.shape)
        table[:, : factors.shape[1]] = factors[items]
        terms = base[items], lengths[items]
        most_base, most_length = (np.maximum.accumulate(term[::-1])[::-1].copy() for term in terms)
        return cls(items, table, *terms, most_base, most_length)


def in_blocks(top: Callable[[Rows], Rows], user_rows: Rows, n: int) -> Rows:
    """`top` of all these users, on all cores."""
    blocks = in_slices(lambda block: top(user_rows[block]), len(user_rows), _USERS_PER_BLOCK)
    return np.concatenate([np.empty((0, n), dtype=np.int32), *blocks])


def top_predicted(factors: Factors, user_rows: Rows, hidden: CSR, allowed: Array, n: int) -> Rows:
    """The items that the factors alone score highest. `hidden` has a row for each user given."""
    index = ItemIndex.of(factors.item_factors, factors.item_bias)

    def top(places: Rows) -> Rows:
        vectors = factors.user_factors[user_rows[places]]
        return best_items(vectors, index, hidden.take(places), allowed, n)

    return in_blocks(top, np.arange(len(user_rows), dtype=np.int32), n)


@kernel
def best_items(vectors: Floats, index: ItemIndex, hidden: CSR, allowed: Array, n: int) -> Rows:
    """Item rows for each vector, best first. UNKNOWN pads a list that runs out."""
    items, factors, base, lengths, most_base, most_length = index
    best = np.full((len(vectors), n), UNKNOWN, dtype=np.int32)
    scores, is_open = np.empty(n, dtype=np.float32), allowed.copy()
    vector = np.zeros((1, factors.shape[1]), dtype=np.float32)

    def beats(score: np.float32, item: int, user: int, rank: int) -> bool:
        return bool(score > scores[rank] or (score == scores[rank] and item < best[user, rank]))

    for user in range(len(vectors)):
        scores[:] = -np.inf
        vector[0, : vectors.shape[1]] = vectors[user]
        length = np.sqrt(np.sum(vector * vector))
        own = hidden.columns[hidden.starts[user] : hidden.starts[user + 1]]
        is_open[own] = False
        for place, item in enumerate(items):
            if most_base[place] + length * most_length[place] < scores[n - 1]:
                break
            if base[place] + length * lengths[place] < scores[n - 1] or not is_open[item]:
                continue
            products = repeated(0)
            for column in range(0, factors.shape[1], LANES):
                products += load(vector, 0, column) * load(factors, place, column)
            score, rank = base[place] + total(products), n - 1
            if beats(score, item, user, rank):
                while rank > 0 and beats(score, item, user, rank - 1):
                    scores[rank], best[user, rank] = scores[rank - 1], best[user, rank - 1]
                    rank -= 1
                scores[rank], best[user, rank] = score, item
        is_open[own] = allowed[own]
    return best
