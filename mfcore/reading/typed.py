"""Tables whose columns have names and types already: DataFrames and Parquet files."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from mfcore.data.vocabulary import id_text
from mfcore.errors import UserError
from mfcore.reading import limits
from mfcore.reading.columns import as_text
from mfcore.reading.files import File
from mfcore.reading.table import HEAD_ROWS, Block, Part, Row

_BATCH_CELLS = 4_000_000
# Takes the columns, and the rows per batch.
type Batches = Callable[[Sequence[int], int], Iterator[list[pa.Array]]]


class TypedTable:
    """Its rows are numbered from 1, below a header on line 0."""

    def __init__(
        self, names: list[str], length: int, batches: Batches, description: str, named: bool = True
    ) -> None:
        limits.check_ratings(length)
        limits.check_columns(len(names))
        self.length, self._batches, self.description = length, batches, description
        self.has_header: bool | None = named
        self.sheets: list[str] = []
        self.notes: list[str] = []
        first = next(batches(range(len(names)), HEAD_ROWS), []) if names else []
        cells = zip(*(as_text(column).to_pylist() for column in first), strict=True)
        rows = (Row(line, [cell.strip() for cell in row]) for line, row in enumerate(cells, 1))
        self.head = [row for row in rows if row.filled]
        if self.head and named:
            self.head.insert(0, Row(0, names))

    def blocks(self, part: Part) -> Iterator[Block]:
        done = 0
        for columns in self._batches(part.columns, _BATCH_CELLS // len(part.columns)):
            lines = np.arange(done + 1, done + 1 + len(columns[0]), dtype=np.int32)
            above = min(max(part.first_line - done - 1, 0), len(lines))
            done += len(lines)
            yield Block(lines[above:], [each[above:] for each in columns], done / self.length)


def frame_table(frame: pd.DataFrame, description: str = "a DataFrame") -> TypedTable:
    is_named = list(frame.columns) != list(range(frame.shape[1]))
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        names = [name or "" for name in frame.index.names]
        frame, is_named = frame.reset_index(names=names, allow_duplicates=True), True

    def batches(wanted: Sequence[int], size: int) -> Iterator[list[pa.Array]]:
        for start in range(0, len(frame), size):
            yield [_as_arrow(frame.iloc[start : start + size, column]) for column in wanted]

    labels = [name[-1] if isinstance(name, tuple) else name for name in frame.columns]
    return TypedTable([*map(id_text, labels)], len(frame), batches, description, is_named)


def _as_arrow(column: pd.Series) -> pa.Array:
    try:
        array = pa.array(column, from_pandas=True)
    except pa.ArrowException, OverflowError, TypeError:  # a column of mixed types
        array = pa.array(column.map(id_text, na_action="ignore").astype("str"))
    array = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
    return as_text(array) if column.dtype == object else array  # whose type may vary by batch


def parquet_table(file: File) -> TypedTable:
    with _open_parquet(file) as parquet:
        names, metadata = parquet.schema_arrow.names, parquet.metadata
        groups = map(metadata.row_group, range(metadata.num_row_groups))
        limits.check_unpacked(sum(group.total_byte_size for group in groups))
    if len(set(names)) < len(names):
        raise UserError("This Parquet file has two columns of one name. Rename one of them.")

    def batches(wanted: Sequence[int], size: int) -> Iterator[list[pa.Array]]:
        with _open_parquet(file) as parquet:
            for batch in parquet.iter_batches(size, columns=[names[column] for column in wanted]):
                batch.validate(full=True)
                yield [batch[names[column]] for column in wanted]

    shown = ["" if name.startswith("__index_level_") else name for name in names]
    return TypedTable(shown, metadata.num_rows, batches, "a Parquet file")


@contextmanager
def _open_parquet(file: File) -> Iterator[Any]:
    import pyarrow.parquet as pq  # noqa: PLC0415

    with file.open() as stream:
        try:
            # Text stays a dictionary: spelled out, a long value that repeats could fill the memory.
            columns = pq.ParquetFile(stream.unpacked).schema
            text = [column.path for column in columns if column.physical_type == "BYTE_ARRAY"]
            yield pq.ParquetFile(stream.unpacked, read_dictionary=text)
        except (pa.ArrowException, OSError, ValueError) as error:
            raise UserError("This Parquet file is damaged or cut short. Save it again.") from error
