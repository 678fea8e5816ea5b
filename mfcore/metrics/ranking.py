"""How well lists find what users went on to like, with binary gains, and how varied they are."""

import numpy as np

from mfcore.metrics.metric import Lists, metric
from mfcore.numerics.arrays import Array

LIST_LENGTH = 10


@metric("Hit rate", Lists, higher_is_better=True, format="{:.1%}")
def hit_rate(lists: Lists) -> Array:
    """The share of users who went on to like something from their list."""
    return np.asarray(lists.found.any(axis=1), dtype=float)


@metric("Precision", Lists, higher_is_better=True, format="{:.1%}")
def precision(lists: Lists) -> Array:
    """The share of a list that the user went on to like in the held-out part."""
    return np.asarray(lists.found.mean(axis=1))


@metric("Recall", Lists, higher_is_better=True, format="{:.1%}")
def recall(lists: Lists) -> Array:
    """The share of everything that the user went on to like that was in their list."""
    return np.asarray(lists.found.sum(axis=1) / lists.possible)


@metric(f"nDCG@{LIST_LENGTH}", Lists, higher_is_better=True)
def ndcg(lists: Lists) -> Array:
    """Like precision, but a hit near the top counts for more. A perfect list scores 1."""
    gains = 1 / np.log2(np.arange(lists.found.shape[1]) + 2)
    ideal = np.cumsum(gains)[np.minimum(lists.possible, len(gains)) - 1]
    return np.asarray(lists.found @ gains / ideal)


@metric("Catalogue coverage", Lists, higher_is_better=True, format="{:.1%}")
def coverage(lists: Lists) -> float:
    """The share of all items that appear in at least one list."""
    return len(np.unique(lists.items[lists.items >= 0])) / lists.item_count


@metric("How much lists differ", Lists, higher_is_better=True, format="{:.1%}")
def difference(lists: Lists) -> float:
    """The share of one user's list that is not in another's, on average over all pairs."""
    times_listed = np.bincount(lists.items[lists.items >= 0]).astype(np.float64)
    compared = times_listed.sum() * (len(lists.items) - 1)
    return float(1 - times_listed @ (times_listed - 1) / compared) if compared else np.nan
