"""A titles file or a users file as a table of text, keyed by the ids of the ratings."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from mfcore.data.vocabulary import UNKNOWN, Vocabulary
from mfcore.errors import UserError
from mfcore.reading import limits
from mfcore.reading.choices import Choices
from mfcore.reading.columns import as_text, tidy
from mfcore.reading.entries import body_blocks
from mfcore.reading.ids import without_point_zero
from mfcore.reading.names import column_meaning, meaning
from mfcore.reading.opening import open_table
from mfcore.reading.outline import Outline, Sample, find_outline
from mfcore.reading.report import Report
from mfcore.reading.table import Table
from mfcore.text import quoted


@dataclass(frozen=True)
class SideFile:
    cells: pd.DataFrame  # indexed by id, with the file's column positions as its labels
    names: list[str]
    samples: list[Sample]
    id_column: int
    decimal: str | None

    @property
    def others(self) -> list[int]:
        return [at for at in self.cells if at != self.id_column and self.cells[at].ne("").any()]


def read_side_file(
    source: Any, role: str, known: Vocabulary, choices: Choices, report: Report
) -> SideFile:
    """`role` is "item" or "user", and `known` holds the ratings' ids of that role."""
    table = open_table(source, choices, f"{role}s")
    outline = _find_outline(table, known)
    blocks, lines = [], [np.empty(0, np.int32)]
    for block in body_blocks(table, outline, range(outline.width), report, lambda share: None):
        blocks.append([tidy(as_text(column)) for column in block.columns])
        lines.append(block.lines)
        if sum(map(len, lines)) * outline.width > limits.SIDE_FILE_CELLS:
            raise UserError(
                f"It has more than the limit of {limits.SIDE_FILE_CELLS:,} cells. "
                "Leave out the columns that aren't needed."
            )
    columns = [pa.concat_arrays(parts) for parts in zip(*blocks, strict=True)]
    id_column, ids = _id_column(columns, outline, role, known)
    cells = pd.DataFrame({at: column.to_pandas() for at, column in enumerate(columns)})
    filled, is_unknown = cells.ne("").sum(axis=1).to_numpy(), known.rows(ids) == UNKNOWN
    is_total = is_unknown & _is_last(ids)
    is_total[is_total] = [meaning(each) == "summary" for each in ids[is_total]]
    is_kept = filled > 0
    for which, reason in (
        (ids == "", "no id"),
        (ids.duplicated(), "repeats an id"),
        (is_total, "a row of totals"),
        (is_unknown & (filled == 1), "nothing but an unknown id"),
    ):
        which = which & is_kept
        report.skip(reason, np.concatenate(lines)[which], ids[which], int(which.sum()))
        is_kept &= ~which
    cells = cells.set_axis(ids)[is_kept]
    matched = int(np.count_nonzero(known.rows(cells.index) != UNKNOWN))
    share = int(1000 * matched / len(known)) / 10  # rounded down: 100% means all
    report.notes.insert(0, f"Matched {matched:,} of the {len(known):,} {role}s ({share:g}%).")
    return SideFile(cells, outline.names, outline.samples, id_column, choices.decimal)


def _is_last(ids: pd.Index) -> Any:
    return np.arange(len(ids)) == np.flatnonzero(ids != "")[-1]


def _find_outline(table: Table, known: Vocabulary) -> Outline:
    """A first row that starts with a known id is data, and one that names a column is not."""
    outline = find_outline(table, None)
    first = outline.header or outline.body[0]
    if table.has_header is None and known.row(first.cells[0]) != UNKNOWN:
        return find_outline(table, False)
    if not outline.header and len(outline.body) > 1 and any(map(meaning, first.cells[:1])):
        return replace(outline, header=first, body=outline.body[1:])
    return outline


def _id_column(
    columns: list[pa.Array], outline: Outline, role: str, known: Vocabulary
) -> tuple[int, pd.Index]:
    """The column named as the id if it matches at all, or else the one that matches best."""
    named = column_meaning(outline.names, role, "id")
    ids = {
        at: pd.Index(without_point_zero(each).to_pandas()) for at, each in enumerate(columns[:50])
    }
    matches = {at: int((known.rows(each.unique()) != UNKNOWN).sum()) for at, each in ids.items()}
    best = max(matches, key=lambda at: (at == named and matches[at] > 0, matches[at]), default=0)
    if not matches.get(best):
        first = outline.body[0].cell(named or 0)
        raise UserError(
            f"None of its ids, such as {quoted(first)}, is among the ratings' {role}s, such as "
            f"{quoted(known.ids[0])}. Use the file that belongs with these ratings."
        )
    return best, ids[best]
