"""Stored data sets. Their ratings never change, so runs and caches can rely on an id."""

import json
import secrets
import shutil
import sqlite3
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from mfcore.data.profile import Activity, Profile, preview
from mfcore.data.ratings import Kind, Ratings, Scale
from mfcore.data.splits import Parts, Split
from mfcore.data.vocabulary import Vocabulary
from mfcore.errors import UserError
from mfcore.store.database import Database
from mfcore.store.files import cannot_write, read_arrays, read_table, write_arrays, write_table
from mfcore.store.jobs import Jobs

_ARRAYS = ("user_rows", "item_rows", "values", "times", "in_test_file")
_SIDE_TABLES = ("item_table", "user_table")
_JOBS_OF_DATASET = (
    "SELECT job_id FROM runs WHERE dataset_id = ?1 "
    "UNION ALL SELECT job_id FROM searches WHERE dataset_id = ?1"
)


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
    profile: Profile


class Datasets:
    def __init__(self, database: Database, folder: Path) -> None:
        self._database, self._folder = database, folder
        self._scratch = folder.with_name("scratch")  # what a crash leaves there is swept away

    def folder(self, dataset_id: str) -> Path:
        return self._folder / dataset_id

    def add(
        self,
        ratings: Ratings,
        name: str,
        origin: dict[str, Any] | None = None,
        dataset_id: str | None = None,
        tables: dict[str, pd.DataFrame] | None = None,
        files: dict[str, Path] | None = None,
    ) -> Dataset:
        """Store ratings, with any further tables and files. A listed data set is always whole."""
        dataset_id = dataset_id or secrets.token_hex(6)
        side_tables = _present(ratings, _SIDE_TABLES)
        details = {
            "kind": ratings.kind,
            "scale": [float(end) for end in ratings.scale],
            "rating_count": len(ratings),
            "user_count": ratings.user_count,
            "item_count": ratings.item_count,
            "notes": ratings.notes,
            "side_tables": list(side_tables),
            "origin": origin or {},
            "profile": asdict(Profile.of(ratings)),
        }
        own_tables = {
            "users": pd.DataFrame({"id": ratings.users.ids}),
            "items": pd.DataFrame({"id": ratings.items.ids}),
            "preview": preview(ratings),
        }
        draft = self._scratch / secrets.token_hex(6)
        try:
            write_arrays(draft / "ratings.npz", _present(ratings, _ARRAYS))
            for table_name, table in (own_tables | side_tables | (tables or {})).items():
                write_table(draft / f"{table_name}.parquet", table)
            for file_name, path in (files or {}).items():
                _link_or_copy(path, draft / file_name)
            self._publish(draft, dataset_id, name, details)
        except OSError as error:
            raise cannot_write(error.strerror or error) from error
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        return self.get(dataset_id)

    def _publish(self, draft: Path, dataset_id: str, name: str, details: dict[str, Any]) -> None:
        with self._database.transaction():
            if self._database.change(
                "INSERT OR IGNORE INTO datasets VALUES (?, ?, ?, ?)",
                *(dataset_id, name, time.time(), json.dumps(details)),
            ):
                shutil.rmtree(self.folder(dataset_id), ignore_errors=True)  # left by a crash
                self._folder.mkdir(exist_ok=True)
                draft.rename(self.folder(dataset_id))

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
        """With its runs and searches, whose files lie inside its folder. Their jobs are stopped."""
        with self._database.transaction():
            for row in self._database.execute(_JOBS_OF_DATASET, dataset_id):
                Jobs(self._database).request_stop(row["job_id"])
            was_listed = self._database.change("DELETE FROM datasets WHERE id = ?", dataset_id)
        if was_listed:
            shutil.rmtree(self.folder(dataset_id), ignore_errors=True)

    def remove_if_unused(self, dataset_id: str) -> None:
        with self._database.transaction():
            if not self._database.execute(_JOBS_OF_DATASET, dataset_id):
                self.remove(dataset_id)

    def table(self, dataset_id: str, name: str) -> pd.DataFrame:
        return read_table(self.folder(dataset_id) / f"{name}.parquet")

    def ratings(self, dataset_id: str) -> Ratings:
        dataset = self.get(dataset_id)
        fields: dict[str, Any] = read_arrays(self.folder(dataset_id) / "ratings.npz")
        fields |= {name: self.table(dataset_id, name) for name in dataset.side_tables}
        return Ratings(
            users=Vocabulary(self.table(dataset_id, "users")["id"]),
            items=Vocabulary(self.table(dataset_id, "items")["id"]),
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


def _link_or_copy(path: Path, target: Path) -> None:
    try:
        target.hardlink_to(path)
    except OSError:  # not every file system has links
        shutil.copyfile(path, target)


def _dataset(row: sqlite3.Row) -> Dataset:
    details = json.loads(row["details"])
    details |= {"kind": Kind(details["kind"]), "scale": Scale(*details["scale"])}
    profile = details["profile"]
    profile |= {side: Activity(**profile[side]) for side in ("users", "items")}
    details["profile"] = Profile(**profile)
    return Dataset(row["id"], row["name"], row["created"], **details)
