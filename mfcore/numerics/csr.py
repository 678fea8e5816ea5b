"""Entries of a sparse table, gathered row by row (compressed sparse rows)."""

from typing import NamedTuple

import numpy as np

from mfcore.numerics.arrays import Array, Floats, Rows
from mfcore.numerics.compiled import kernel


class CSR(NamedTuple):
    """Row r's entries lie from `starts[r]` to `starts[r + 1]`, in the order they were given."""

    starts: Array  # int64
    columns: Rows
    values: Floats

    @classmethod
    def of(cls, rows: Rows, columns: Rows, values: Floats, row_count: int) -> CSR:
        return cls(*_group(rows, columns, values, row_count))

    @property
    def sizes(self) -> Array:
        return np.diff(self.starts)

    @property
    def rows(self) -> Rows:
        """The row of each entry."""
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), self.sizes)

    def transposed(self, column_count: int) -> CSR:
        return CSR.of(self.columns, self.rows, self.values, column_count)

    def where(self, kept: Array) -> CSR:
        """The same rows, with only the entries that this mask keeps."""
        starts = np.searchsorted(np.flatnonzero(kept), self.starts)
        return CSR(starts, self.columns[kept], self.values[kept])

    def emptied(self) -> CSR:
        return self._replace(starts=np.zeros_like(self.starts))

    def take(self, rows: Rows) -> CSR:
        """These rows alone, numbered from 0. A negative row is empty."""
        return CSR(*_take(*self, rows))


def rows_of(rows: Rows, columns: Rows, values: Floats, wanted: Rows, row_count: int) -> CSR:
    """A row for each of these distinct ones, without gathering all the others' entries."""
    places = np.full(row_count, -1, dtype=np.int32)
    places[wanted] = np.arange(len(wanted))
    own = _among(rows, places)
    return CSR.of(places[rows[own]], columns[own], values[own], len(wanted))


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
