"""Array and table files: written whole or not at all, and checked when read. No pickle."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from mfcore.errors import UserError
from mfcore.numerics.arrays import NamedArrays
from mfcore.records import atomic


class StoreError(UserError):
    """The store can't be read or written."""


def cannot_write(cause: object) -> StoreError:
    return StoreError(
        f"This could not be saved ({cause}). The disk may be full, or the store's folder "
        "read-only. Free some space, or set MF_STUDIO_HOME to a writable folder. Everything "
        "saved earlier is unharmed."
    )


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic(path) as file:
            yield file
    except OSError as error:
        raise cannot_write(error.strerror or error) from error


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, EOFError, zipfile.BadZipFile, pa.ArrowException) as error:
        raise StoreError(
            f"The stored file {path.parent.name}/{path.name} is damaged or missing. Restore it "
            "from a backup, or delete the run or data set that it belongs to and make it again. "
            "Nothing else is affected."
        ) from error


def write_arrays(path: Path, arrays: dict[str, Any]) -> None:
    with writing(path) as file:
        np.savez(file, allow_pickle=False, **arrays)


def read_arrays(path: Path) -> NamedArrays:
    with _reading(path), path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
        return dict(archive)


def write_table(path: Path, table: pd.DataFrame) -> None:
    with writing(path) as file:
        table.to_parquet(file, index=False, write_page_checksum=True)


def read_table(path: Path) -> pd.DataFrame:
    with _reading(path), pq.ParquetFile(path, page_checksum_verification=True) as file:
        return file.read().to_pandas()
