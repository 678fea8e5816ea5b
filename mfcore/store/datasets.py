"""Stored data sets. Their ratings never change, so runs and caches can rely on an id."""

import json
import secrets
import shutil
import sqlite3
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from mfcore.data.ratings import Kind, Ratings, Scale
from mfcore.data.splits import Parts, Split
from mfcore.data.vocabulary import Vocabulary
from mfcore.errors import UserError
from mfcore.store.database import Database
from mfcore.store.files import read_arrays, read_table, write_arrays, write_table

_ARRAYS = ("user_rows", "item_rows", "values", "times", "in_test_file")
_SIDE_TABLES = ("item_table", "user_table")


@dataclass(frozen=True)
class Dataset:
    """What is known of a data set without opening its files."""

    id: str
    name: str
    created: float
    kind: Kind
    scale: Scale
    rating_count: int
    user_count: int
    item_count: int
    notes: list[str]
    side_tables: list[str]
    origin: dict[str, Any]  # where it came from, and the choices it was read with


class Datasets:
    def __init__(self, database: Database, folder: Path) -> None:
        self._database, self._folder = database, folder

    def folder(self, dataset_id: str) -> Path:
        return self._folder / dataset_id

    def add(
        self,
        ratings: Ratings,
        name: str,
        origin: dict[str, Any] | None = None,
        dataset_id: str | None = None,
    ) -> Dataset:
        """Files first and the row last, so that a listed data set is always whole."""
        dataset_id = dataset_id or secrets.token_hex(6)
        folder = self.folder(dataset_id)
        write_arrays(folder / "ratings.npz", _present(ratings, _ARRAYS))
        write_table(folder / "users.parquet", pd.DataFrame({"id": ratings.users.ids}))
        write_table(folder / "items.parquet", pd.DataFrame({"id": ratings.items.ids}))
        side_tables = _present(ratings, _SIDE_TABLES)
        for table_name, table in side_tables.items():
            write_table(folder / f"{table_name}.parquet", table)
        details = {
            "kind": ratings.kind,
            "scale": [float(end) for end in ratings.scale],
            "rating_count": len(ratings),
            "user_count": ratings.user_count,
            "item_count": ratings.item_count,
            "notes": ratings.notes,
            "side_tables": list(side_tables),
            "origin": origin or {},
        }
        self._database.execute(
            "INSERT OR IGNORE INTO datasets VALUES (?, ?, ?, ?)",
            *(dataset_id, name, time.time(), json.dumps(details)),
        )
        return self.get(dataset_id)

    def all(self) -> list[Dataset]:
        """Newest first."""
        rows = self._database.execute("SELECT * FROM datasets ORDER BY created DESC")
        return [_dataset(row) for row in rows]

    def get(self, dataset_id: str) -> Dataset:
        for row in self._database.execute("SELECT * FROM datasets WHERE id = ?", dataset_id):
            return _dataset(row)
        raise UserError("This data set has been deleted. Choose another on the Data page.")

    def rename(self, dataset_id: str, name: str) -> None:
        self._database.execute("UPDATE datasets SET name = ? WHERE id = ?", name, dataset_id)

    def remove(self, dataset_id: str) -> None:
        """With its runs and searches, whose files lie inside its folder."""
        if self._database.execute("DELETE FROM datasets WHERE id = ? RETURNING id", dataset_id):
            shutil.rmtree(self.folder(dataset_id), ignore_errors=True)

    def ratings(self, dataset_id: str) -> Ratings:
        dataset, folder = self.get(dataset_id), self.folder(dataset_id)
        fields: dict[str, Any] = read_arrays(folder / "ratings.npz")
        fields |= {name: read_table(folder / f"{name}.parquet") for name in dataset.side_tables}
        return Ratings(
            users=Vocabulary(read_table(folder / "users.parquet")["id"]),
            items=Vocabulary(read_table(folder / "items.parquet")["id"]),
            scale=dataset.scale,
            kind=dataset.kind,
            notes=dataset.notes,
            **fields,
        )

    def parts(self, dataset_id: str, ratings: Ratings, split: Split) -> Parts:
        """As stored by the first run on this split, or else worked out now."""
        path = self._split_path(dataset_id, split)
        return Parts(ratings, read_arrays(path)["parts"]) if path.exists() else split.apply(ratings)

    def keep_parts(self, dataset_id: str, parts: Parts, split: Split) -> None:
        """A run's held-out ratings must stay the same ones, whatever later releases compute."""
        if not (path := self._split_path(dataset_id, split)).exists():
            write_arrays(path, {"parts": parts.labels})

    def _split_path(self, dataset_id: str, split: Split) -> Path:
        name = f"split-{split.by}-{split.validation:g}-{split.test:g}-{split.seed:d}.npz"
        return self.folder(dataset_id) / name


def _present(ratings: Ratings, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(ratings, name)) is not None}


def _dataset(row: sqlite3.Row) -> Dataset:
    details = json.loads(row["details"])
    details |= {"kind": Kind(details["kind"]), "scale": Scale(*details["scale"])}
    return Dataset(row["id"], row["name"], row["created"], **details)
