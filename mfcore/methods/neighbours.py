"""Ratings grouped by user, or by item."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mfcore.arrays import Array, Floats, Rows
from mfcore.compiled import kernel

# Setting up a row costs about as much as this many of its ratings.
_ROW_COST = 100
_PART_COST = 50_000
_MOST_PARTS = 256


class Neighbours(NamedTuple):
    """Row r's ratings lie from starts[r] to starts[r + 1]."""

    starts: Array
    others: Rows  # the row on the other side
    targets: Floats

    @classmethod
    def group(cls, rows: Rows, others: Rows, targets: Floats, counts: Array) -> "Neighbours":
        starts = np.concatenate([[0], np.cumsum(counts)])
        grouped = cls(starts, np.empty_like(others), np.empty_like(targets))
        _fill(grouped, rows, others, targets)
        return grouped

    def parts(self) -> list[slice]:
        """Runs of rows that take about equally long, to share among threads."""
        costs = self.starts + _ROW_COST * np.arange(len(self.starts))
        count = min(2 * -(-costs[-1] // (2 * _PART_COST)), _MOST_PARTS)
        cuts = np.unique(np.searchsorted(costs, np.linspace(0, costs[-1], count + 1)))
        return [slice(start, stop) for start, stop in pairwise(cuts.tolist())]

    def of(self, rows: slice) -> "Neighbours":
        """Only these rows, numbered from 0."""
        return self._replace(starts=self.starts[rows.start : rows.stop + 1])


@kernel
def _fill(grouped: Neighbours, rows: Rows, others: Rows, targets: Floats) -> None:
    places = grouped.starts.copy()
    for rating in range(len(rows)):
        place = places[rows[rating]]
        grouped.others[place], grouped.targets[place] = others[rating], targets[rating]
        places[rows[rating]] = place + 1
