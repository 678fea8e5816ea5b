"""Rows of grouped ratings, cut into shares of about equal work for threads."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from mfcore.compiled import in_parallel
from mfcore.methods.grouped import Grouped

# Setting up a row costs about as much as this many of its ratings.
_ROW_COST = 100
_PAIR_OF_SHARES_COST = 400_000
_MOST_SHARES = 256


def in_shares[Result](work: Callable[[slice, Grouped], Result], grouped: Grouped) -> list[Result]:
    """`work(rows, the ratings of those rows)` for consecutive runs of rows, on all cores."""
    costs = grouped.starts + _ROW_COST * np.arange(len(grouped.starts))
    count = min(2 * -(-costs[-1] // _PAIR_OF_SHARES_COST), _MOST_SHARES)
    cuts = np.unique(np.searchsorted(costs, np.arange(count + 1) * costs[-1] // count)).tolist()
    shares = [
        (slice(start, stop), grouped._replace(starts=grouped.starts[start : stop + 1]))
        for start, stop in pairwise(cuts)
    ]
    return in_parallel(lambda share: work(*shares[share]), len(shares))
