"""Where a table starts, whether it has a header, and what its columns hold."""

import statistics
from dataclasses import dataclass
from functools import cached_property

from mfcore.errors import UserError
from mfcore.reading.choices import Column
from mfcore.reading.names import meaning
from mfcore.reading.numbers import is_missing, to_number
from mfcore.reading.table import Row, Table
from mfcore.reading.times import looks_like_date
from mfcore.reading.words import opinion
from mfcore.text import quoted

_ROWS_ABOVE = 30
_SAMPLED_CELLS = 40_000


class Sample:
    """The first cells of one column."""

    def __init__(self, cells: list[str]) -> None:
        self.cells = [cell for cell in cells if cell]
        self.known = [cell for cell in self.cells if not is_missing(cell)]
        parsed = {cell: to_number(cell) for cell in set(self.known)}
        self.numbers = [number for cell in self.known if (number := parsed[cell]) is not None]

    @property
    def is_numeric(self) -> bool:
        return len(self.numbers) > 0.6 * len(self.known)

    @property
    def is_dates(self) -> bool:
        return sum(map(looks_like_date, self.known[:20])) > 0.6 * len(self.known[:20])

    @cached_property
    def is_text(self) -> bool:
        return bool(self.known) and not self.is_numeric and not self.is_dates

    @property
    def is_opinions(self) -> bool:
        known = self.known[:30]
        return self.is_text and sum(opinion(cell) is not None for cell in known) > 0.6 * len(known)

    @property
    def is_row_numbers(self) -> bool:
        count = len(self.numbers)
        return count > 1 and self.numbers in (list(range(count)), list(range(1, count + 1)))

    @property
    def distinct_share(self) -> float:
        return len(set(self.cells)) / max(len(self.cells), 1)


@dataclass(frozen=True)
class Outline:
    above: list[Row]  # titles, comments and export details
    header: Row | None
    body: list[Row]

    @cached_property
    def width(self) -> int:
        if self.header and len(self.header.cells) >= self._usual_extent:
            return len(self.header.cells)
        if self.header and not self._lacks_corner:
            return len(self.header.cells)
        return max(self._usual_extent, _usual([len(row.cells) for row in self.body]))

    @cached_property
    def names(self) -> list[str]:
        """One for each column, empty where the header has none."""
        cells = self.header.cells if self.header else []
        cells = ["", *cells] if self._lacks_corner else cells
        return [*cells, *[""] * self.width][: self.width]

    @cached_property
    def samples(self) -> list[Sample]:
        rows = self.body[: max(_SAMPLED_CELLS // self.width, 10)]
        return [Sample([row.cell(at) for row in rows]) for at in range(self.width)]

    @property
    def first_line(self) -> int:
        return self.header.line + 1 if self.header else self.body[0].line

    def label(self, column: int) -> str:
        return quoted(self.names[column]) if self.names[column] else f"column {column + 1}"

    def position(self, column: Column) -> int:
        """Of a column that a user has given by its name or position."""
        names = [name.casefold() for name in self.names]
        if isinstance(column, str) and column.strip().casefold() in names:
            return names.index(column.strip().casefold())
        if isinstance(column, int) and 0 <= column < self.width:
            return column
        raise UserError(
            f"There is no column {column!r}. Give a position from 0 to {self.width - 1}, or one of "
            f"the names in the header: {', '.join(filter(None, self.names[:20])) or 'it has none'}."
        )

    @cached_property
    def _usual_extent(self) -> int:
        return _usual([row.extent for row in self.body])

    @cached_property
    def _lacks_corner(self) -> bool:
        """R and others write no header cell above the row labels."""
        return (
            self.header is not None
            and all(len(row.cells) == len(self.header.cells) + 1 for row in self.body)
            and self._usual_extent > len(self.header.cells)
            and len({row.cells[0] for row in self.body}) == len(self.body) > 1
        )


def find_outline(table: Table, header: bool | None) -> Outline:
    rows = table.head
    if table.has_header:
        start, header = 0, True
    elif (start := _named_header(rows)) >= 0:
        start, header = (start, True) if header is None else (start, header)
    else:
        start = _first_full_row(rows)
        if header is None:
            header = table.has_header is None and _is_header(rows[start], rows[start + 1 :])
        # Of a header in two rows, the one that tells the columns apart.
        while header and _is_fuller_header(rows[start + 1 :], rows[start]):
            start += 1
    body = [row for row in rows[start + header :] if not row.cells[0].startswith("# ")]
    if not body:
        raise UserError("This file has a header but no rows under it. Export it again, with data.")
    return Outline(rows[:start], rows[start] if header else None, body)


def ragged_layout(rows: list[Row]) -> str | None:
    """ "baskets" or "lists" where lines differ in length, and hold names rather than values."""
    extents = [row.extent for row in rows]
    if (
        len(rows) < 5
        or extents.count(_usual(extents)) > 0.8 * len(rows)
        or _named_header(rows) >= 0
    ):
        return None
    later = Sample([cell for row in rows[1:] for cell in row.cells[1:30]])
    has_gaps = sum(row.filled < row.extent for row in rows) > len(rows) / 10
    are_values = later.is_opinions or (later.is_numeric and later.distinct_share < 0.05)
    are_values |= later.is_numeric and all(abs(each) <= 10 or each % 1 for each in later.numbers)
    has_columns = any(
        Sample([row.cell(at) for row in rows]).is_numeric != later.is_numeric and rows[-1].cell(at)
        for at in (1, 2)
    )
    if has_gaps or are_values or has_columns or len(set(extents)) < 3:
        return None
    first = Sample([row.cells[0] for row in rows])
    is_apart = first.is_numeric or len({*first.cells} & {*later.cells}) < 0.1 * len({*first.cells})
    return "lists" if is_apart and first.distinct_share > 0.95 else "baskets"


def _usual(counts: list[int]) -> int:
    return max(statistics.multimode(counts), default=0)


def _named_header(rows: list[Row]) -> int:
    """The early row that names the most known columns, if any names two; else -1."""
    width, extent = _usual([len(r.cells) for r in rows]), _usual([r.extent for r in rows])
    best, start = 1, -1
    for at, row in enumerate(rows[:_ROWS_ABOVE]):
        cells = row.cells[:50]
        is_prose = cells[0].startswith("#") and (len(row.cells) != width or cells[0] == "#")
        if any(to_number(cell) is not None for cell in cells if cell.lower() != "no"):
            if row.filled >= max(extent, 3):
                break  # the data has begun
        elif not is_prose or (row.extent == extent and _is_header(row, rows[at + 1 :])):
            meanings = {meaning(cell) for cell in cells if len(cell) > 1} - {None, "summary"}
            if len(meanings) > best and row.extent >= extent - 1:
                best, start = len(meanings), at
    return start


def _first_full_row(rows: list[Row]) -> int:
    filled = statistics.median_low(row.filled for row in rows)
    width = _usual([len(row.cells) for row in rows])
    for at, row in enumerate(rows[:_ROWS_ABOVE]):
        is_comment = row.cells[0].startswith(("# ", "##")) or row.cells[0] == "#"
        is_comment |= row.cells[0].startswith("#") and len(row.cells) != width
        has_corner_gap = not row.cells[0] and row.filled >= filled - 1
        is_full = row.filled >= max(min(filled, 3), 2) or (has_corner_gap and row.filled >= 2)
        # A grid's header is wider than the rows that end in blanks.
        fits = row.extent <= width or has_corner_gap or meaning(row.cells[0]) in ("user", "name")
        if is_full and not is_comment and width - 1 <= len(row.cells) and fits:
            return at
    return 0


def _is_header(row: Row, below: list[Row]) -> bool:
    """Whether the row has words where the rows below have numbers, or labels a grid's columns."""
    columns = range(min(len(row.cells), 50))
    samples = [Sample([each.cell(at) for each in below[:50]]) for at in columns]
    over_values = [
        cell
        for cell, sample in zip(row.cells, samples, strict=False)
        if (sample.is_numeric or sample.is_dates) and not is_missing(cell)
    ]
    words = [cell for cell in over_values if to_number(cell) is None and not looks_like_date(cell)]
    if len(words) > len(over_values) / 2:
        return True
    labels = row.cells[1 : row.extent]
    if sum(each.is_opinions for each in samples) > 1 and not Sample(row.cells).is_opinions:
        return True
    if any(len(cell) > 1 and meaning(cell) in ("user", "item") for cell in row.cells[:50]):
        return not any(row.cells[0] == each.cells[0] for each in below)
    if len(labels) < 2 or not all(labels) or len(set(labels)) < len(labels):
        return False
    highest = max((number for sample in samples[1:] for number in sample.numbers), default=0)
    numbers = Sample(labels)
    has_id_labels = numbers.is_row_numbers or max(numbers.numbers, default=0) > 2 * highest
    is_corner = not row.cells[0] and all(each.cells[0] for each in below)
    is_first_distinct = samples[0].distinct_share > 0.8
    return (is_corner and is_first_distinct) or (len(labels) > 7 and has_id_labels)


def _is_fuller_header(rows: list[Row], above: Row) -> bool:
    return (
        len(rows) > 1
        and len(set(rows[0].cells) - {""}) >= len(set(above.cells) - {""})
        and not Sample(rows[0].cells).numbers
        and _is_header(rows[0], rows[1:])
    )
