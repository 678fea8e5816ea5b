"""Separated text. Arrow splits the regular pieces, and the csv module those with irregular rows."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from mfcore.errors import UserError
from mfcore.reading import limits
from mfcore.reading.choices import SEPARATORS
from mfcore.reading.decoding import ENCODINGS, Text
from mfcore.reading.files import File
from mfcore.reading.table import HEAD_ROWS, Block, Part, Row, Stray

_DECIMAL_COMMA = re.compile(r"([\t;| \x1f]-?\d+),(?=\d+[\t;| \x1f\n])")
_SNIFFED_LINES, _SNIFFED_LETTERS = 100, 20_000
_PIECES_AHEAD = 2
_HEAD_BYTES = 2**18
_OTHER_FORMATS = {
    "a web page or XML": rb"<(!doctype|html|\?xml)",
    "a PDF": rb"%PDF-",
}
_COMMENT = "a comment"
TOO_WIDE = "more cells than the table has columns; a cell that holds the separator needs quotes"


class TextTable:
    has_header: bool | None = None

    def __init__(self, file: File, separator: str | None, encoding: str | None) -> None:
        self._text = Text(file, encoding)
        first, share_read = next(self._text.pieces(), (b"", 1.0))
        _refuse_other_formats(first)
        self._refuse_early(first, share_read)
        self.length = min(int(1.1 * _line_count(first) / max(share_read, 1e-6)), limits.RATINGS)
        start = first[: first.find(b"\n", _HEAD_BYTES) + 1 or None]
        self.separator = separator or _find_separator(start)
        self._delimiter = _delimiter(self.separator)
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
        if self.encoding.lower().startswith("utf"):
            return []
        return [f"Read the alphabet as {ENCODINGS.get(self.encoding, self.encoding)}."]

    def blocks(self, part: Part) -> Iterator[Block]:
        line = part.first_line
        for piece, share_read, splitting in self._split_ahead(part):
            if columns := splitting.result():
                count = len(columns[0])
                yield Block(np.arange(line, line + count, dtype=np.int32), columns, share_read)
            else:
                count = _line_count(piece)
                yield self._split_irregular(piece, line, part, share_read)
            line += count

    def rows(self) -> Iterator[tuple[list[Row], float]]:
        """Whatever their length, a piece at a time, with the share of the file read so far."""
        line = 1
        for piece, share_read in self._text.pieces():
            yield list(_split(_plain(piece, self.separator), self._delimiter, line)), share_read
            line += _line_count(piece)

    def _split_ahead(self, part: Part) -> Iterator[tuple[bytes, float, Future[Any]]]:
        """Other cores split the next pieces while the caller gathers this one."""
        to_skip = part.first_line - 1
        coming: deque[tuple[bytes, float, Future[Any]]] = deque()
        with ThreadPoolExecutor(_PIECES_AHEAD) as helpers:
            for piece, share_read in self._text.pieces():
                if to_skip:
                    *above, piece = piece.split(b"\n", to_skip)
                    to_skip -= len(above)
                piece = _plain(piece, self.separator)
                coming.append((piece, share_read, helpers.submit(self._split_regular, piece, part)))
                if len(coming) > _PIECES_AHEAD:
                    yield coming.popleft()
            yield from coming

    def _refuse_early(self, first: bytes, share_read: float) -> None:
        """If the start suggests that a limit is near, count before anything is kept in memory."""
        room = 0.8 * share_read
        if len(first) > room * limits.UNPACKED_BYTES or _line_count(first) > room * limits.RATINGS:
            lines = -1  # the header
            for piece, _ in self._text.pieces():
                lines += _line_count(piece)
                limits.check_ratings(lines)

    def _split_regular(self, piece: bytes, part: Part) -> list[pa.Array] | None:
        """The wanted columns if every line is one well-formed row, else None."""
        if not piece or not self._is_well_formed(piece):
            return None
        first = next(_split(piece[: piece.find(b"\n") + 1], self._delimiter, 1), Row(1, []))
        names = [str(column) for column in range(max(part.width, len(first.cells)))]
        kept = [*(names[column] for column in part.columns), *names[part.width :]]
        types = {name: pa.large_string() for name in kept if name != str(part.time_column)}
        try:
            table = arrow_csv.read_csv(
                pa.BufferReader(piece),
                arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(piece)),
                arrow_csv.ParseOptions(delimiter=self._delimiter, ignore_empty_lines=False),
                arrow_csv.ConvertOptions(
                    check_utf8=False, column_types=types, include_columns=kept
                ),
            )
        except pa.ArrowInvalid:
            return None
        wanted, beyond = table.columns[: len(part.columns)], table.columns[len(part.columns) :]
        has_long_cells = b'"' in piece and len(table) != _line_count(piece)
        if has_long_cells or any(pc.any(pc.not_equal(each, "")).as_py() for each in beyond):
            return None
        return [column.chunk(0) for column in wanted]

    def _is_well_formed(self, piece: bytes) -> bool:
        """False for what Arrow misreads in silence: comments, loose quotes, aligned columns."""
        inside = rf'[^\n"\x{ord(self._delimiter):02x}]'
        signs = [r"(^|\n)#[ #]"] if b"#" in piece else []
        if b'"' in piece:
            if piece.count(b'"') % 2:
                return False
            signs.append(rf'{inside}"{inside}|\\"')
        if self._delimiter == " ":
            signs.append(r"(^|[\n ]) ")
        return not (signs and pc.match_substring_regex(pa.scalar(piece), "|".join(signs)).as_py())

    def _split_irregular(self, piece: bytes, line: int, part: Part, share_read: float) -> Block:
        rows, strays = [], []
        for row in _split(piece, self._delimiter, line):
            if len(row.cells) == part.width and not row.cells[0].startswith("#"):
                rows.append(row)
            elif reason := _why_stray(row, part.width):
                strays.append(Stray(reason, row.line, self.separator.join(row.cells)))
            elif row.cells:
                rows.append(row)
        limits.check_ragged(len(rows) * len(part.columns))
        cells = [pa.array([row.cell(at) for row in rows], pa.large_string()) for at in part.columns]
        return Block(np.array([row.line for row in rows], np.int32), cells, share_read, strays)


def _refuse_other_formats(start: bytes) -> None:
    for name, opening in _OTHER_FORMATS.items():
        if re.match(opening, start[:1000].lstrip(), re.IGNORECASE):
            raise UserError(f"This file is {name}, not a table. Export the data as CSV or Excel.")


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
        return piece.replace(b"::", _delimiter("::").encode())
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
    lines = [line for line in islice(io.BytesIO(start), _SNIFFED_LINES) if line.strip()]
    text = b"".join([line for line in lines if not line.startswith(b"#")] or lines)
    # A rating such as 4,5 is no sign that commas separate the columns.
    sample = _DECIMAL_COMMA.sub(r"\1.", _plain(text, "::").decode()[:_SNIFFED_LETTERS])
    present = {_delimiter(each): each for each in SEPARATORS if _delimiter(each) in sample}
    if len(present) < 2:
        return next(iter(present.values()), ",")
    import clevercsv  # noqa: PLC0415

    dialect = clevercsv.Detector().detect(sample, delimiters=present)
    found = dialect.delimiter if dialect else None
    return present.get(found or "", next(iter(present.values())))


def _delimiter(separator: str) -> str:
    """No parser takes a separator of two characters, so a control character stands in."""
    return "\x1f" if separator == "::" else separator
