"""Rows of grouped ratings, cut into shares of about equal work for threads."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from mfcore.numerics.compiled import in_parallel
from mfcore.numerics.csr import CSR

# Setting up a row costs about as much as this many of its ratings.
_ROW_COST = 100
_PAIR_OF_SHARES_COST = 400_000
_MOST_SHARES = 256


def in_shares[Result](work: Callable[[slice, CSR], Result], matrix: CSR) -> list[Result]:
    """`work(rows, the ratings of those rows)` for consecutive runs of rows, on all cores."""
    costs = matrix.starts + _ROW_COST * np.arange(len(matrix.starts))
    count = min(2 * -(-costs[-1] // _PAIR_OF_SHARES_COST), _MOST_SHARES)
    cuts = np.unique(np.searchsorted(costs, np.arange(count + 1) * costs[-1] // count)).tolist()
    shares = [
        (slice(start, stop), matrix._replace(starts=matrix.starts[start : stop + 1]))
        for start, stop in pairwise(cuts)
    ]
    return in_parallel(lambda share: work(*shares[share]), len(shares))
