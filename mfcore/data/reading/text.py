"""Separated text. Arrow splits the regular pieces, and the csv module those with irregular rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from mfcore.data import limits
from mfcore.data.reading.choices import SEPARATORS
from mfcore.data.reading.decoding import Text
from mfcore.data.reading.files import File
from mfcore.data.reading.table import HEAD_ROWS, Block, Row, Stray
from mfcore.errors import UserError

_ONE_CHARACTER = {"::": "\x1f"}  # neither parser takes a longer separator
_HEAD_BYTES = 1024**2
_COMMENT = "a comment"
TOO_WIDE = "more cells than the table has columns; a cell that holds the separator needs quotes"


class TextTable:
    has_header: bool | None = None

    def __init__(self, file: File, separator: str | None, encoding: str | None) -> None:
        self._text = Text(file, encoding)
        first, share_read = next(self._text.pieces(), (b"", 1.0))
        self._refuse_early(first, share_read)
        start = first[: first.find(b"\n", _HEAD_BYTES) + 1 or None]
        self.separator = separator or _find_separator(start)
        self._delimiter = _ONE_CHARACTER.get(self.separator, self.separator)
        rows = _split(_plain(start, self.separator), self._delimiter, 1)
        trimmed = (Row(row.line, [cell.strip() for cell in row.cells]) for row in rows)
        self.head = list(islice((row for row in trimmed if row.filled), HEAD_ROWS))
        limits.check_columns(max((len(row.cells) for row in self.head), default=0))
        self.description = f"text separated by {SEPARATORS[self.separator]}"
        self.sheets: list[str] = []

    @property
    def encoding(self) -> str:
        return self._text.encoding or "utf-8"

    @property
    def notes(self) -> list[str]:
        encoding = self._text.encoding or "ascii"
        is_certain = encoding.lower().startswith(("utf", "ascii"))
        return [] if is_certain else [f"Read letters beyond A to Z as {encoding}."]

    def blocks(self, first_line: int, width: int, wanted: Sequence[int]) -> Iterator[Block]:
        line = 1
        for piece, share_read in self._text.pieces():
            if line < first_line:
                *above, piece = piece.split(b"\n", first_line - line)
                line += len(above)
            piece = _plain(piece, self.separator)
            count = _line_count(piece)
            if columns := self._split_regular(piece, count, width, wanted):
                yield Block(np.arange(line, line + count, dtype=np.int32), columns, share_read)
            else:
                yield self._split_irregular(piece, line, width, wanted, share_read)
            line += count

    def _refuse_early(self, first: bytes, share_read: float) -> None:
        """If the start suggests that a limit is near, count before anything is kept in memory."""
        room = 0.8 * share_read
        if len(first) > room * limits.UNPACKED_BYTES or _line_count(first) > room * limits.RATINGS:
            lines = -1  # the header
            for piece, _ in self._text.pieces():
                lines += _line_count(piece)
                limits.check_ratings(lines)

    def _split_regular(
        self, piece: bytes, count: int, width: int, wanted: Sequence[int]
    ) -> list[pa.Array] | None:
        """The wanted columns if every line is one well-formed row, else None."""
        if not self._is_well_formed(piece):
            return None
        first = next(_split(piece[: piece.find(b"\n") + 1], self._delimiter, 1), Row(1, []))
        names = [str(column) for column in range(max(width, len(first.cells)))]
        kept = [*(names[column] for column in wanted), *names[width:]]
        try:
            table = arrow_csv.read_csv(
                pa.BufferReader(piece),
                read_options=arrow_csv.ReadOptions(column_names=names),
                parse_options=arrow_csv.ParseOptions(
                    delimiter=self._delimiter, ignore_empty_lines=False
                ),
                convert_options=arrow_csv.ConvertOptions(
                    check_utf8=False,
                    column_types=dict.fromkeys(kept, pa.string()),
                    include_columns=kept,
                ),
            )
        except pa.ArrowInvalid:
            return None
        beyond = table.columns[len(wanted) :]
        if len(table) != count or any(pc.any(pc.not_equal(c, "")).as_py() for c in beyond):
            return None
        return [column.combine_chunks() for column in table.columns[: len(wanted)]]

    def _is_well_formed(self, piece: bytes) -> bool:
        """False for what Arrow would misread in silence: comments, loose quotes, aligned columns."""
        inside = rf'[^\n"\x{ord(self._delimiter):02x}]'
        signs = [r"(^|\n)#[ #]"] if b"#" in piece else []
        if b'"' in piece:
            if piece.count(b'"') % 2:
                return False
            signs.append(rf'{inside}"{inside}|\\"')
        if self._delimiter == " ":
            signs.append(r"(^|[\n ]) ")
        return not (signs and pc.match_substring_regex(pa.scalar(piece), "|".join(signs)).as_py())

    def _split_irregular(
        self, piece: bytes, line: int, width: int, wanted: Sequence[int], share_read: float
    ) -> Block:
        rows, strays = [], []
        for row in _split(piece, self._delimiter, line):
            cells = row.cells
            if len(cells) == width and not cells[0].startswith("#"):
                rows.append(row)
            elif reason := _why_stray(row, width):
                strays.append(Stray(reason, row.line, self.separator.join(cells)))
            elif cells:
                cells.extend([""] * (width - len(cells)))
                rows.append(row)
        columns = [pa.array([row.cells[at] for row in rows], pa.string()) for at in wanted]
        return Block(np.array([row.line for row in rows], np.int32), columns, share_read, strays)


def _why_stray(row: Row, width: int) -> str | None:
    first = row.cell(0)
    if first.startswith(("# ", "##")) or (first.startswith("#") and len(row.cells) != width):
        return _COMMENT
    return TOO_WIDE if any(cell.strip() for cell in row.cells[width:]) else None


def _line_count(piece: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord("\n")))


def _plain(piece: bytes, separator: str) -> bytes:
    """The text with a separator of one character."""
    if separator == "::":
        return piece.replace(b"::", _ONE_CHARACTER["::"].encode())
    return piece.replace(b"\t", b" ") if separator == " " else piece


def _split(piece: bytes, delimiter: str, first_line: int) -> Iterator[Row]:
    """Every row. A quote that is never closed spoils no line but its own."""
    lines = io.StringIO(piece.decode(), newline="\n").readlines()
    done = 0
    while done < len(lines):
        start = done
        remaining = map(lines.__getitem__, range(start, len(lines)))
        reader = csv.reader(remaining, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                end = start + reader.line_num
                if end > done + 1 and _are_rows(lines[done:end], delimiter, len(cells)):
                    raise csv.Error
                yield Row(first_line + done, cells)
                done = end
        except csv.Error:
            yield Row(first_line + done, _split_loosely(lines[done], delimiter))
            done += 1


def _are_rows(lines: list[str], delimiter: str, width: int) -> bool:
    """Whether lines that two quotes would join are whole rows on their own."""
    return width > 1 and all(line.count(delimiter) == width - 1 for line in lines)


def _split_loosely(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, escapechar="\\", strict=True))
    except csv.Error:
        return [re.sub(r'^"(.*)"$', r"\1", cell.strip()) for cell in line.split(delimiter)]


def _find_separator(start: bytes) -> str:
    """The separator that gives the most even rows.

    csv.Sniffer can't take `::`, and title rows and decimal commas mislead it.
    """
    lines = [line for line in islice(io.BytesIO(start), HEAD_ROWS) if line.strip()]
    sample = b"".join([line for line in lines if not line.startswith(b"#")] or lines)
    if not sample:
        return ","
    shapes = {each: shape for each in SEPARATORS if (shape := _shape(sample, each))}
    spaced = shapes.pop(" ", (0.0, 0))
    has_only_decimal_commas = list(shapes) == [","] and not re.search(rb"\D,|,\D", sample)
    if spaced[0] >= 0.6 and (
        not shapes or (has_only_decimal_commas and spaced[1] > shapes[","][1])
    ):
        return " "
    if not shapes:
        raise UserError(
            "This file has no columns. It needs a row for each rating, with the user, the item "
            "and the rating separated by commas, tabs or semicolons."
        )
    evenest = max(evenness for evenness, _ in shapes.values())
    even = [each for each, (evenness, _) in shapes.items() if evenness >= 0.85 * evenest]
    return max(even, key=lambda each: shapes[each][1])


def _shape(sample: bytes, separator: str) -> tuple[float, int] | None:
    """The share of rows that have the usual number of cells, and that number."""
    if separator.encode() not in sample:
        return None
    rows = _split(_plain(sample, separator), _ONE_CHARACTER.get(separator, separator), 1)
    widths = [row.extent if separator == " " else len(row.cells) for row in rows]
    divided = Counter(width for width in reversed(widths) if width > 1)
    if divided.total() < 0.3 * len(widths):
        return None
    width, count = divided.most_common(1)[0]
    return count / len(widths), width
