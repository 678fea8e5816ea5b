"""What every form of file is turned into: numbered rows of cells, in blocks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import pyarrow as pa

from mfcore.numerics.arrays import Rows

HEAD_ROWS = 400
type Progress = Callable[[float], None]  # takes the share done; may raise to stop


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def extent(self) -> int:
        """The number of cells up to the last filled one."""
        return next((at for at in range(len(self.cells), 0, -1) if self.cells[at - 1]), 0)

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class Stray(NamedTuple):
    """A line that is not a row of the table."""

    reason: str
    line: int
    text: str


@dataclass
class Block:
    lines: Rows
    columns: list[pa.Array]
    share_read: float
    strays: list[Stray] = field(default_factory=list)


class Part(NamedTuple):
    """What is wanted of a table."""

    first_line: int
    width: int  # of the whole table
    columns: Sequence[int]
    time_column: int | None = None  # its spelling doesn't matter, so it may come as any type


class Table(Protocol):
    head: list[Row]  # the first rows that aren't empty, from which everything is guessed
    has_header: bool | None  # known only for typed tables
    description: str  # such as "text separated by tabs"
    length: int  # about how many rows it has, erring high
    sheets: list[str]  # of a workbook, the one in use first

    @property
    def notes(self) -> list[str]: ...

    def blocks(self, part: Part) -> Iterator[Block]: ...
