"""A table's rows or a grid's cells as candidate ratings, each with the line that it came from."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mfcore.errors import UserError
from mfcore.numerics.arrays import Array, Rows
from mfcore.reading import limits
from mfcore.reading.columns import Coded, Coder, Growing, as_text, mask, tidy
from mfcore.reading.grids import Grid, item_names
from mfcore.reading.names import meaning
from mfcore.reading.outline import Outline
from mfcore.reading.report import LISTED_PER_REASON, Report
from mfcore.reading.roles import Roles
from mfcore.reading.table import Block, Part, Progress, Row, Stray, Table
from mfcore.reading.text import TextTable
from mfcore.reading.times import TimeColumn
from mfcore.text import counted, quoted

_NO_LIST = re.compile(r"# .*|sep=.*|(\w+ )?((item|product)s?[ _]?\d* *)+", re.IGNORECASE)


@dataclass
class Entries:
    """Entries are never removed, only unmarked in `kept`, so that positions stay valid."""

    lines: Rows
    users: Coded
    items: Coded
    values: Coded | None
    times: TimeColumn | None
    report: Report
    unit: str = "row"
    titles: Coded | None = None
    kinds: Coded | None = None  # of event
    baskets: Coded | None = None  # their numbers, where there are no times
    kept: Array = field(init=False)

    def __post_init__(self) -> None:
        self.kept = np.ones(len(self.lines), dtype=bool)

    def skip(self, which: Array, reason: str) -> None:
        positions = np.flatnonzero(which & self.kept)
        if len(positions):
            self.kept[positions] = False
            self.report.skip(reason, *self.listed(positions), self.unit)

    def skip_texts(self, column: Coded, which_texts: Array, reason: str) -> None:
        if which_texts.any():
            self.skip(which_texts[column.codes], reason)

    def listed(self, positions: Array) -> tuple[Rows, Sequence[str], int]:
        """The lines and contents of the first of some entries, and how many they are in all."""
        first = positions[:LISTED_PER_REASON]
        cells = [column.at(first) for column in (self.users, self.items, self.values) if column]
        contents = pc.binary_join_element_wise(*cells, pa.scalar(", ", pa.large_string()))
        return self.lines[first], contents.to_pandas(), len(positions)


def body_blocks(
    table: Table,
    outline: Outline,
    wanted: Sequence[int],
    report: Report,
    progress: Progress,
    time_column: int | None = None,
) -> Iterator[Block]:
    """The blocks below the header. Lines that are no part of the table go into the report."""
    above = [" ".join(filter(None, row.cells)) for row in outline.above]
    report.skip("text above the table", [row.line for row in outline.above], above, len(above))
    strays: dict[str, list[Stray]] = defaultdict(list)
    counts: Counter[str] = Counter()
    part = Part(outline.first_line, outline.width, wanted, time_column)
    for block in table.blocks(part):
        for stray in block.strays:
            counts[stray.reason] += 1
            if counts[stray.reason] <= LISTED_PER_REASON:
                strays[stray.reason].append(stray)
        yield block
        progress(block.share_read)
    for reason, rows in strays.items():
        report.skip(reason, [row.line for row in rows], [row.text for row in rows], counts[reason])
    report.notes += table.notes


def row_entries(
    table: Table, outline: Outline, roles: Roles, report: Report, progress: Progress
) -> Entries:
    wanted = {role: at for role, at in roles._asdict().items() if at is not None}
    if roles.time is not None and meaning(outline.names[roles.time]) == "order":
        wanted["basket"] = wanted.pop("time")
    times, lines = (
        TimeColumn(table.length) if "time" in wanted else None,
        Growing(np.int32, table.length),
    )
    coders = {role: Coder(table.length) for role in wanted if role != "time"}
    gatherers = [times if times and role == "time" else coders[role] for role in wanted]
    for block in body_blocks(
        table, outline, [*wanted.values()], report, progress, wanted.get("time")
    ):
        lines.add(block.lines)
        limits.check_ratings(lines.size)
        for gatherer, cells in zip(gatherers, block.columns, strict=True):
            gatherer.add(cells)
    coded = {role: coder.finish() for role, coder in coders.items()}
    users, items, values = coded["user"], coded["item"], coded.get("rating")
    more = map(coded.get, ("title", "event", "basket"))
    return Entries(lines.finish(), users, items, values, times, report, "row", *more)


def list_entries(table: Table, has_users: bool, report: Report, progress: Progress) -> Entries:
    """Each line is a user and their items, or else a basket, which stands in for its buyer."""
    if not isinstance(table, TextTable):
        raise UserError("Only text or a sheet can hold a list on each line. Choose another layout.")
    users, items, lines = Coder(), Coder(), Growing(np.int32)
    numbers, first = itertools.count(1), _first_list(table.head, has_users)
    above = [row for row in table.head if row.line < first]
    report.skip(
        "text above the table",
        [row.line for row in above],
        [row.cells[0] for row in above],
        len(above),
    )
    for rows, share_read in table.rows():
        rows = [row for row in rows if row.line >= first and "".join(row.cells).strip(" `")]
        rows = [row for row in rows if row.filled and not _NO_LIST.fullmatch(" ".join(row.cells))]
        lists = [[cell for cell in row.cells[has_users:] if cell.strip()] for row in rows]
        owners = [row.cells[0] if has_users else f"Basket {next(numbers)}" for row in rows]
        places = np.repeat(np.arange(len(rows)), [*map(len, lists)])
        users.add(pa.array(owners, pa.large_string()).take(places))
        items.add(pa.array(chain.from_iterable(lists), pa.large_string()))
        lines.add(np.array([row.line for row in rows], np.int32)[places])
        limits.check_ratings(lines.size)
        progress(share_read)
    report.notes += table.notes
    return Entries(lines.finish(), users.finish(), items.finish(), None, None, report, "cell")


def _first_list(rows: list[Row], has_users: bool) -> int:
    """Its line. A title above is one cell that no list holds."""
    uses = Counter(cell for row in rows for cell in row.cells)
    is_title = (row.filled == 1 and (has_users or uses[row.cells[0]] == 1) for row in rows[:5])
    return rows[sum(itertools.takewhile(bool, is_title)) % 5].line


def grid_entries(
    table: Table, outline: Outline, grid: Grid, report: Report, progress: Progress
) -> Entries:
    values = Coder()
    labels: list[str] = []
    lines, rows, columns = (Growing(np.int32) for _ in range(3))
    wanted = grid.values if grid.labels is None else [*grid.values, grid.labels]
    for block in body_blocks(table, outline, wanted, report, progress):
        height, width = len(block.lines), len(grid.values)
        cells = pa.concat_arrays([as_text(column) for column in block.columns[:width]])
        is_filled = mask(pc.not_equal(pc.utf8_trim_whitespace(cells), "")).reshape(width, height)
        row, column = np.nonzero(is_filled.T)
        values.add(cells.take(column * height + row))
        used, place = np.unique(row, return_inverse=True)
        lines.add(block.lines[row])
        rows.add(len(labels) + place)
        columns.add(column)
        limits.check_ratings(lines.size)
        if grid.labels is None:
            labels += [str(number) for number in block.lines[used] - outline.first_line + 1]
        else:
            labels += tidy(as_text(block.columns[-1]).take(used)).to_pylist()
    names = tidy(pa.array(item_names(outline, grid), pa.large_string())).to_pylist()
    down = Coded(rows.finish(), _told_apart(labels, report))
    across = Coded(columns.finish(), _told_apart(names, report))
    users, items = (across, down) if grid.rows_are_items else (down, across)
    entries = Entries(lines.finish(), users, items, values.finish(), None, report, "cell")
    is_summary = np.zeros(len(labels), dtype=bool)
    is_summary[-3:] = [meaning(label) in ("summary", "count") for label in labels[-3:]]
    entries.skip_texts(down, is_summary, "a row of totals or averages")
    return entries


def _told_apart(labels: list[str], report: Report) -> pa.Array:
    """In a grid, two rows or columns of one name are two people or things: Sam and Sam (2)."""
    taken, seen, renamed = set(labels), Counter[str](), []
    for at, label in enumerate(labels):
        seen[label] += 1
        if label and seen[label] > 1:
            while (other := f"{label} ({seen[label]})") in taken:
                seen[label] += 1
            labels[at] = other
            renamed.append(other)
    if renamed:
        report.notes.append(
            f"Numbered {counted(len(renamed), 'repeated name')}, such as {quoted(renamed[0])}, "
            "to keep them apart."
        )
    return pa.array(labels, pa.large_string())
