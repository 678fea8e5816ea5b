"""Each user's best few items, a block of users at a time: no users × items array is built."""

from collections.abc import Callable

import numpy as np

from mfcore.arrays import Floats, Rows
from mfcore.compiled import in_slices, kernel
from mfcore.data.vocabulary import UNKNOWN
from mfcore.methods.grouped import Grouped
from mfcore.model.factors import Factors

_CELLS_PER_BLOCK = 2**18
_LEAST_BLOCK = 16
# Items scored for a whole block while their factors are still in the processor's cache.
_TILE = 512


def in_blocks(top: Callable[[Rows], Rows], user_rows: Rows, item_count: int, n: int) -> Rows:
    """`top` of all these users, on all cores."""
    size = max(_CELLS_PER_BLOCK // item_count, _LEAST_BLOCK)
    blocks = in_slices(lambda block: top(user_rows[block]), len(user_rows), size)
    return np.concatenate([np.empty((0, n), dtype=np.int32), *blocks])


def top_predicted(
    factors: Factors, user_rows: Rows, hidden: Grouped, allowed: Floats, n: int
) -> Rows:
    """The items that the factors alone score highest. `hidden` has a row for each user given."""
    columns = np.ascontiguousarray(factors.item_factors.T)

    def top(places: Rows) -> Rows:
        scores = dot_scores(factors.user_factors[user_rows[places]], columns, factors.item_bias)
        return best_items(scores, hidden.take(places), allowed, n)

    return in_blocks(top, np.arange(len(user_rows), dtype=np.int32), len(allowed), n)


def best_items(
    scores: Floats, hidden: Grouped, weights: Floats, n: int, liking: Factors | None = None
) -> Rows:
    """Item rows, best first; UNKNOWN pads a list that runs out. Spoils `scores`.

    A positive score is multiplied by its item's weight, at most 1, and by the chance of liking
    it, whose log-odds `liking` predicts. An item of weight 0 is left out.
    """
    nothing = np.empty(0, dtype=np.float32)
    no_liking = Factors(0.0, nothing, nothing, nothing.reshape(0, 0), nothing.reshape(0, 0))
    return _best_items(scores, hidden, weights, n, *(liking or no_liking))


@kernel
def dot_scores(vectors: Floats, columns: Floats, base: Floats) -> Floats:
    """base + vectors @ columns. Unlike BLAS, it gives a user the same bits in any block."""
    scores = np.empty((len(vectors), len(base)), dtype=np.float32)
    k = len(columns)
    for first in range(0, len(base), _TILE):
        tile = slice(first, first + _TILE)
        for user, vector in enumerate(vectors):
            totals, start = scores[user][tile], base[tile]
            for item in range(len(totals)):
                totals[item] = start[item]
            for taste in range(0, k - 3, 4):
                a, b = columns[taste][tile], columns[taste + 1][tile]
                c, d = columns[taste + 2][tile], columns[taste + 3][tile]
                w, x, y, z = vector[taste], vector[taste + 1], vector[taste + 2], vector[taste + 3]
                for item in range(len(totals)):
                    totals[item] += w * a[item] + x * b[item] + y * c[item] + z * d[item]
            for taste in range(k - k % 4, k):
                a, w = columns[taste][tile], vector[taste]
                for item in range(len(totals)):
                    totals[item] += w * a[item]
    return scores


@kernel
def _best_items(
    scores: Floats,
    hidden: Grouped,
    weights: Floats,
    n: int,
    mean: float,
    user_bias: Floats,
    item_bias: Floats,
    user_factors: Floats,
    item_factors: Floats,
) -> Rows:
    best = np.full((len(scores), n), UNKNOWN, dtype=np.int32)
    for user in range(len(scores)):
        own, best_scores = scores[user], np.full(n, -np.inf, dtype=np.float32)
        for entry in range(hidden.starts[user], hidden.starts[user + 1]):
            own[hidden.columns[entry]] = -np.inf
        to_beat = best_scores[-1]
        for item in range(len(own)):
            score = own[item]
            # Both multipliers are at most 1, so most items are out before either is looked at.
            if score <= to_beat or weights[item] == 0:
                continue
            if score > 0:
                score *= weights[item]
                if score > to_beat and len(item_bias):
                    log_odds = np.float32(mean) + user_bias[user] + item_bias[item]
                    for taste in range(item_factors.shape[1]):
                        log_odds += user_factors[user, taste] * item_factors[item, taste]
                    score /= np.float32(1) + np.exp(-log_odds)
            if score > to_beat:
                place = n - 1
                while place > 0 and best_scores[place - 1] < score:
                    best_scores[place] = best_scores[place - 1]
                    best[user, place] = best[user, place - 1]
                    place -= 1
                best_scores[place], best[user, place] = score, item
                to_beat = best_scores[-1]
    return best
