"""Each user's best few items, exactly, without scoring the whole catalogue.

A dot product is at most the product of the two lengths, and most items of a long tail have short
factors. So items are tried from the longest down, until none of the rest could enter the list.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mfcore.data.vocabulary import UNKNOWN
from mfcore.model.factors import Factors
from mfcore.numerics.arrays import Floats, Rows
from mfcore.numerics.compiled import in_slices, kernel
from mfcore.numerics.csr import CSR
from mfcore.numerics.simd import LANES, load, padded_table, repeated, total

_USERS_PER_BLOCK = 128
# Rounding must never lift a dot product above its bound.
_SLACK = np.float32(1.0001)
_NOTHING = np.empty(0, dtype=np.float32)
_NO_LIKING = Factors(0.0, _NOTHING, _NOTHING, _NOTHING.reshape(0, 0), _NOTHING.reshape(0, 0))


class ItemIndex(NamedTuple):
    """Items that score `base + vector · factors`, in the order in which they are tried."""

    items: Rows
    places: Rows  # by item row; the other fields go by place
    factors: Floats
    base: Floats
    lengths: Floats
    most_base: Floats  # from each place on
    most_length: Floats

    @classmethod
    def of(cls, factors: Floats, base: Floats) -> ItemIndex:
        lengths = np.sqrt(np.einsum("ij,ij->i", factors, factors)) * _SLACK
        items = np.argsort(-(lengths + np.maximum(base, 0)), kind="stable").astype(np.int32)
        places = np.empty_like(items)
        places[items] = np.arange(len(items))
        table = padded_table(*factors.shape)
        table[:, : factors.shape[1]] = factors[items]
        terms = base[items], lengths[items]
        most_base, most_length = (np.maximum.accumulate(term[::-1])[::-1].copy() for term in terms)
        return cls(items, places, table, *terms, most_base, most_length)


class Links(NamedTuple):
    """Each of a user's picks adds its interest times a weight to the scores of its neighbours."""

    interests: CSR
    neighbours: CSR


def in_blocks(top: Callable[[Rows], Rows], user_rows: Rows, n: int) -> Rows:
    """`top` of all these users, on all cores."""
    blocks = in_slices(lambda block: top(user_rows[block]), len(user_rows), _USERS_PER_BLOCK)
    return np.concatenate([np.empty((0, n), dtype=np.int32), *blocks])


def top_predicted(factors: Factors, user_rows: Rows, hidden: CSR, allowed: Floats, n: int) -> Rows:
    """The items that the factors alone score highest. `hidden` has a row for each user given."""
    index = ItemIndex.of(factors.item_factors, factors.item_bias)

    def top(places: Rows) -> Rows:
        vectors = factors.user_factors[user_rows[places]]
        return best_items(vectors, index, hidden.take(places), allowed, n)

    return in_blocks(top, np.arange(len(user_rows), dtype=np.int32), n)


def best_items(
    vectors: Floats,
    index: ItemIndex,
    hidden: CSR,
    weights: Floats,
    n: int,
    links: Links | None = None,
    liking: Factors | None = None,
) -> Rows:
    """Item rows for each vector, best first. UNKNOWN pads a list that runs out.

    A positive score is multiplied by its item's weight, at most 1, and by the chance of liking
    it, whose log-odds `liking` predicts. An item of weight 0 is left out.
    """
    if links is None:
        no_picks = hidden._replace(starts=np.zeros_like(hidden.starts))
        links = Links(no_picks, no_picks)
    return _best_items(vectors, index, hidden, weights, n, *links, liking or _NO_LIKING)


@kernel
def _best_items(
    vectors: Floats,
    index: ItemIndex,
    hidden: CSR,
    weights: Floats,
    n: int,
    interests: CSR,
    neighbours: CSR,
    liking: Factors,
) -> Rows:
    items, places, factors, base, lengths, most_base, most_length = index
    mean, user_bias, item_bias, user_factors, item_factors = liking
    best = np.full((len(vectors), n), UNKNOWN, dtype=np.int32)
    scores = np.empty(n, dtype=np.float32)
    vector = np.zeros((1, factors.shape[1]), dtype=np.float32)
    lifts = np.zeros(len(items), dtype=np.float32)  # by item; all 0 again after each user

    def beats(score: np.float32, item: np.uint32, user: int, rank: int) -> bool:
        return bool(score > scores[rank] or (score == scores[rank] and item < best[user, rank]))

    def offer(place: int, user: int, length: np.float32) -> None:
        item = np.uint32(items[place])
        score, lifts[item] = base[place] + lifts[item], 0
        # Both multipliers are at most 1, so most items are out before either is looked at.
        if score + length * lengths[place] < scores[n - 1] or weights[item] == 0:
            return
        products = repeated(0)
        for column in range(0, factors.shape[1], LANES):
            products += load(vector, 0, column) * load(factors, place, column)
        score += total(products)
        if score > 0:
            score *= weights[item]
            if score >= scores[n - 1] and len(item_bias):
                log_odds = np.float32(mean) + user_bias[user] + item_bias[item]
                for taste in range(item_factors.shape[1]):
                    log_odds += user_factors[user, taste] * item_factors[item, taste]
                score /= np.float32(1) + np.exp(-log_odds)
        rank = n - 1
        if beats(score, item, user, rank):
            while rank > 0 and beats(score, item, user, rank - 1):
                scores[rank], best[user, rank] = scores[rank - 1], best[user, rank - 1]
                rank -= 1
            scores[rank], best[user, rank] = score, item

    for user in range(len(vectors)):
        scores[:] = -np.inf
        vector[0, : vectors.shape[1]] = vectors[user]
        length = np.sqrt(np.sum(vector * vector))
        link_count = _lift(lifts, user, interests, neighbours)
        own = hidden.columns[hidden.starts[user] : hidden.starts[user + 1]]
        lifts[own] = -np.inf
        for place in range(len(items)):
            # Only a link could still lift an item far enough, and retracing those is less work.
            if link_count < len(items) - place and (
                most_base[place] + length * most_length[place] < scores[n - 1]
            ):
                for pick in range(interests.starts[user], interests.starts[user + 1]):
                    source = interests.columns[pick]
                    for link in range(neighbours.starts[source], neighbours.starts[source + 1]):
                        if lifts[neighbours.columns[link]] > 0:
                            offer(places[neighbours.columns[link]], user, length)
                lifts[own] = 0
                break
            offer(place, user, length)
    return best


@kernel
def _lift(lifts: Floats, user: int, interests: CSR, neighbours: CSR) -> int:
    """Add the user's links to `lifts`, and return how many there were."""
    count = 0
    for pick in range(interests.starts[user], interests.starts[user + 1]):
        source, worth = interests.columns[pick], interests.values[pick]
        links = slice(neighbours.starts[source], neighbours.starts[source + 1])
        items, weights = neighbours.columns[links], neighbours.values[links]
        for link in range(len(items)):
            lifts[np.uint32(items[link])] += worth * weights[link]
        count += len(items)
    return count
