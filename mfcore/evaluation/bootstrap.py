"""How much a score owes to chance, found by drawing the users again and again.

Whole users are drawn, because one person's ratings are not independent of each other.
"""

from functools import lru_cache

import numpy as np

from mfcore.arrays import Array

DRAWS = 2_000
LEVEL = 0.95
# More users than this are dealt into as many random groups, which are drawn in their place.
_GROUPS = 1_000


def resampled_sums(table: Array) -> Array:
    """From users × columns to draws × columns: each column's sum over one draw of the users.

    All columns share the draws, so differences between them are paired. For a mean, divide by
    the sums of a column of counts.
    """
    table = np.asarray(table, dtype=np.float64)
    if len(table) > _GROUPS:
        groups = np.random.default_rng(1).permutation(len(table)) % _GROUPS
        table = np.column_stack([np.bincount(groups, column) for column in table.T])
    return np.vstack([some @ table for some in np.array_split(_times_drawn(len(table)), 20)])


def interval(draws: Array, level: float = LEVEL) -> tuple[float, float]:
    """The middle `level` of one score's draws."""
    low, high = np.nanquantile(draws, [(1 - level) / 2, (1 + level) / 2])
    return float(low), float(high)


@lru_cache(maxsize=2)
def _times_drawn(count: int) -> Array:
    """Draws × count, in bytes: the web server keeps it."""
    random, times = np.random.default_rng(0), np.empty((DRAWS, count), dtype=np.uint8)
    for draw in times:
        draw[:] = np.bincount(random.integers(0, max(count, 1), count), minlength=count)
    return times
