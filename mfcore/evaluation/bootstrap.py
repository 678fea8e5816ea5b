"""How much a score owes to chance, found by drawing the users again and again.

Whole users are drawn, because one person's ratings are not independent of each other.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from mfcore.metrics.metric import Metric, Outcome, Tally, metrics_of
from mfcore.numerics.arrays import Array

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


def score_table(outcomes: Mapping[str, Outcome], main: Metric) -> pd.DataFrame:
    """A row for each outcome on the same users: its name, their number, and every such metric.

    Those made of terms have 95% intervals, such as rmse_low and rmse_high. lead_low and lead_high
    bound how far the first row is ahead of this one, by the main metric.
    """
    rows: list[dict[str, Any]] = [{"name": name} for name in outcomes]
    for metric in metrics_of(main.judges):
        for row, outcome in zip(rows, outcomes.values(), strict=True):
            row[metric.name] = np.nan if (score := metric.score(outcome)) is None else score
        if tallies := [each for each in map(metric.tally, outcomes.values()) if each]:
            draws = drawn_scores(tallies, metric).T
            for row, own in zip(rows, draws, strict=True):
                row[f"{metric.name}_low"], row[f"{metric.name}_high"] = interval(own)
                if metric is main:
                    row["lead_low"], row["lead_high"] = interval(metric.loss(own - draws[0]))
                    row["users"] = len(tallies[0].counts)
                    row["items"] = getattr(outcomes[row["name"]], "item_count", 0)
    return pd.DataFrame(rows)


def drawn_scores(tallies: list[Tally], metric: Metric) -> Array:
    """Draws × tallies, which are of the same users."""
    sums = resampled_sums(np.column_stack([*(each.totals for each in tallies), tallies[0].counts]))
    return metric.finish(sums[:, :-1] / sums[:, -1:])


@lru_cache(maxsize=2)
def _times_drawn(count: int) -> Array:
    """Draws × count, in bytes: the web server keeps it."""
    random, times = np.random.default_rng(0), np.empty((DRAWS, count), dtype=np.uint8)
    for draw in times:
        draw[:] = np.bincount(random.integers(0, max(count, 1), count), minlength=count)
    return times
