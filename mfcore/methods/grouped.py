"""Entries of a sparse table, gathered row by row (compressed sparse rows)."""

from typing import NamedTuple

import numpy as np

from mfcore.arrays import Array, Floats, Rows
from mfcore.compiled import kernel
from mfcore.data.ratings import Ratings


class Grouped(NamedTuple):
    """Row r's entries lie from `starts[r]` to `starts[r + 1]`, in the order they were given."""

    starts: Array  # int64
    columns: Rows
    values: Floats

    @classmethod
    def of(cls, rows: Rows, columns: Rows, values: Floats, row_count: int) -> Grouped:
        return cls(*_group(rows, columns, values, row_count))

    @property
    def sizes(self) -> Array:
        return np.diff(self.starts)

    @property
    def rows(self) -> Rows:
        """The row of each entry."""
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), self.sizes)

    def transposed(self, column_count: int) -> Grouped:
        return Grouped.of(self.columns, self.rows, self.values, column_count)

    def where(self, kept: Array) -> Grouped:
        """The same rows, with only the entries that this mask keeps."""
        starts = np.searchsorted(np.flatnonzero(kept), self.starts)
        return Grouped(starts, self.columns[kept], self.values[kept])

    def take(self, rows: Rows) -> Grouped:
        """These rows alone, numbered from 0. A negative row is empty."""
        return Grouped(*_take(*self, rows))


def histories_of(ratings: Ratings, user_rows: Rows) -> Grouped:
    """A row for each of these distinct users, without grouping everyone else's ratings."""
    places = np.full(len(ratings.users), -1, dtype=np.int32)
    places[user_rows] = np.arange(len(user_rows))
    own = _among(ratings.user_rows, places)
    users, items, values = ratings.pairs
    return Grouped.of(places[users[own]], items[own], values[own], len(user_rows))


@kernel
def _among(rows: Rows, places: Rows) -> Array:
    return np.array([entry for entry in range(len(rows)) if places[rows[entry]] >= 0])


@kernel
def _group(rows: Rows, columns: Rows, values: Floats, row_count: int) -> tuple[Array, Rows, Floats]:
    starts = np.zeros(row_count + 2, dtype=np.int64)
    for row in rows:
        starts[row + 2] += 1
    for row in range(row_count):
        starts[row + 2] += starts[row + 1]
    grouped_columns = np.empty(len(rows), dtype=np.int32)
    grouped_values = np.empty(len(rows), dtype=np.float32)
    for entry in range(len(rows)):
        place = starts[rows[entry] + 1]
        starts[rows[entry] + 1] += 1
        grouped_columns[place], grouped_values[place] = columns[entry], values[entry]
    return starts[:-1], grouped_columns, grouped_values


@kernel
def _take(starts: Array, columns: Rows, values: Floats, rows: Rows) -> tuple[Array, Rows, Floats]:
    new_starts = np.zeros(len(rows) + 1, dtype=np.int64)
    for place, row in enumerate(rows):
        size = starts[row + 1] - starts[row] if row >= 0 else 0
        new_starts[place + 1] = new_starts[place] + size
    new_columns = np.empty(new_starts[-1], dtype=np.int32)
    new_values = np.empty(new_starts[-1], dtype=np.float32)
    for place, row in enumerate(rows):
        for step in range(new_starts[place + 1] - new_starts[place]):
            new_columns[new_starts[place] + step] = columns[starts[row] + step]
            new_values[new_starts[place] + step] = values[starts[row] + step]
    return new_starts, new_columns, new_values
