"""Stored data sets. Their ratings never change, so runs and caches can rely on an id."""

import hashlib
import itertools
import json
import re
import secrets
import shutil
import sqlite3
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pandas as pd

from mfcore.data.events import Events
from mfcore.data.feedback import Feedback, Scale
from mfcore.data.profile import Profile, preview
from mfcore.data.ratings import Ratings, count_rows
from mfcore.data.rules import Rules
from mfcore.data.splits import Parts, Split
from mfcore.data.vocabulary import Vocabulary
from mfcore.errors import UserError
from mfcore.metrics.metric import METRICS, Metric
from mfcore.reading.diagnostics import Diagnostics
from mfcore.reading.files import File, readable
from mfcore.records import encode
from mfcore.store.database import Database
from mfcore.store.files import (
    cannot_write,
    read_arrays,
    read_table,
    write_arrays,
    write_table,
    writing,
)
from mfcore.store.jobs import Jobs

_SIDE_TABLES = ("item_table", "user_table")
_WORK = (
    "SELECT 'run' AS what, id, job_id FROM runs WHERE dataset_id = ?1 "
    "UNION ALL SELECT 'search', id, job_id FROM searches WHERE dataset_id = ?1"
)


class Source(NamedTuple):
    name: str
    path: str  # once stored, within the data set's folder
    is_copy: bool = True  # False for the user's own file, until its data set has a copy

    @property
    def file(self) -> File:
        return File(readable(self.name), Path(self.path))


@dataclass(frozen=True)
class Origin:
    """Where a data set came from. `read_ratings(file, **keywords)` gives the same ratings."""

    source: str = ""  # the id of a generated one
    file: str = ""
    keywords: dict[str, Any] = field(default_factory=dict)
    sources: dict[str, Source | None] = field(default_factory=dict)  # as a `Request` has them
    choices: dict[str, Any] = field(default_factory=dict)
    understood: Diagnostics = field(default_factory=Diagnostics)
    side_files: list[str] = field(default_factory=list)
    skipped_count: int = 0
    replaces: list[str] = field(default_factory=list)  # the data sets that were dropped for it
    extends: str | None = None  # the data set that newer data was added to


@dataclass(frozen=True)
class Dataset:
    """What is known of a data set without opening its files."""

    id: str
    name: str
    created: float
    feedback: Feedback
    scale: Scale
    rating_count: int
    user_count: int
    item_count: int
    notes: list[str]
    side_tables: list[str]
    origin: Origin
    profile: Profile
    event_count: int = 0  # 0 where the events are simply the pairs
    is_ordered: bool = False  # whether it has times, be they dates or only baskets' numbers
    rules_file: str = ""
    edition: int = 0  # rises when something other than the ratings changes

    @property
    def has_times(self) -> bool:
        return self.is_ordered or self.profile.period is not None

    @property
    def metric(self) -> Metric:
        return METRICS[self.feedback.metric]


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
        origin: Origin | None = None,
        dataset_id: str | None = None,
        tables: dict[str, pd.DataFrame] | None = None,
        files: dict[str, Path] | None = None,
        replaces: str | None = None,
        rules: Rules | None = None,
    ) -> Dataset:
        """Store ratings, with any further tables and files. A listed data set is always whole.

        The one that it `replaces` is dropped, unless that has runs or searches.
        """
        dataset_id = dataset_id or secrets.token_hex(6)
        side_tables = _present(ratings, _SIDE_TABLES)
        details = {
            "feedback": ratings.feedback,
            "scale": [float(end) for end in ratings.scale],
            "rating_count": len(ratings),
            "is_ordered": ratings.times is not None,
            "event_count": len(ratings.log.values) if ratings.unmerged else 0,
            "user_count": int(
                np.count_nonzero(count_rows(ratings.log.user_rows, len(ratings.users)))
            ),
            "item_count": int(
                np.count_nonzero(count_rows(ratings.log.item_rows, len(ratings.items)))
            ),
            "notes": ratings.notes,
            "side_tables": list(side_tables),
            "origin": origin or Origin(),
            "profile": Profile.of(ratings),
        }
        own_tables = {
            "users": pd.DataFrame({"id": ratings.users.ids}),
            "items": pd.DataFrame({"id": ratings.items.ids}),
            "preview": preview(ratings),
        }
        draft = self._scratch / secrets.token_hex(6)
        try:
            write_arrays(draft / "ratings.npz", _present(ratings, Events._fields))
            if ratings.unmerged:
                write_arrays(draft / "events.npz", _present(ratings.unmerged, Events._fields))
            details["rules_file"] = _write_rules(draft, rules or Rules())
            for table_name, table in (own_tables | side_tables | (tables or {})).items():
                write_table(draft / f"{table_name}.parquet", table)
            for file_name, path in (files or {}).items():
                _keep(path, draft / file_name, is_ours=self._holds(path))
            self._publish(draft, dataset_id, name, details, replaces)
        except OSError as error:
            raise cannot_write(error.strerror or error) from error
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        return self.get(dataset_id)

    def _publish(
        self, draft: Path, dataset_id: str, name: str, details: dict[str, Any], replaces: str | None
    ) -> None:
        with self._database.transaction():
            earlier = next((each for each in self.all() if each.id == replaces), None)
            drops = earlier is not None and not self.work_on(earlier.id)
            if earlier and drops:
                self._database.execute("DELETE FROM datasets WHERE id = ?", earlier.id)
                replaced = [*earlier.origin.replaces, earlier.id]
                details["origin"] = replace(details["origin"], replaces=replaced)
            if self._database.change(
                "INSERT OR IGNORE INTO datasets VALUES (?, ?, ?, ?)",
                *(dataset_id, self._free_name(name, dataset_id), time.time(), encode(details)),
            ):
                shutil.rmtree(self.folder(dataset_id), ignore_errors=True)  # left by a crash
                self._folder.mkdir(exist_ok=True)
                draft.rename(self.folder(dataset_id))
        if earlier and drops:
            self._database.flush()
            shutil.rmtree(self.folder(earlier.id), ignore_errors=True)

    def _holds(self, path: Path) -> bool:
        return path.is_relative_to(self._folder) or path.is_relative_to(self._scratch)

    def _free_name(self, name: str, dataset_id: str) -> str:
        """People tell data sets apart by their names, so no two get the same."""
        rows = self._database.execute("SELECT name FROM datasets WHERE id != ?", dataset_id)
        taken, stem = {row["name"] for row in rows}, re.sub(r" \(\d+\)$", "", name)
        numbered = (f"{stem} ({number})" for number in itertools.count(2))
        return next(each for each in itertools.chain([name], numbered) if each not in taken)

    def all(self) -> list[Dataset]:
        """Newest first."""
        rows = self._database.execute("SELECT * FROM datasets ORDER BY created DESC")
        return [_dataset(row) for row in rows]

    def get(self, dataset_id: str) -> Dataset:
        for row in self._database.execute("SELECT * FROM datasets WHERE id = ?", dataset_id):
            return _dataset(row)
        raise UserError("This data set has been deleted. Choose another on the Data page.")

    def edition(self, dataset_id: str) -> int:
        statement = "SELECT json_extract(details, '$.edition') FROM datasets WHERE id = ?"
        return next((row[0] or 0 for row in self._database.execute(statement, dataset_id)), 0)

    def amend(self, dataset_id: str, **details: Any) -> None:
        with self._database.transaction():
            old = self.get(dataset_id)
            new = encode(replace(old, **details, edition=old.edition + 1))
            self._database.execute("UPDATE datasets SET details = ? WHERE id = ?", new, dataset_id)

    def describe(
        self,
        dataset_id: str,
        ratings: Ratings,
        origin: Origin,
        tables: dict[str, pd.DataFrame],
        files: dict[str, Path],
    ) -> None:
        """Give it a titles or users file that it lacked. Its ids, ratings and runs stay."""
        folder, side_tables = self.folder(dataset_id), _present(ratings, _SIDE_TABLES)
        for name, table in (side_tables | tables | {"preview": preview(ratings)}).items():
            write_table(folder / f"{name}.parquet", table)
        for name, path in files.items():
            if path != folder / name:
                with writing(folder / name) as copy, path.open("rb") as file:
                    shutil.copyfileobj(file, copy)
        self.amend(dataset_id, origin=origin, notes=ratings.notes, side_tables=list(side_tables))

    def rules(self, dataset: Dataset) -> Rules:
        if not dataset.rules_file:
            return Rules()
        table = self.table(dataset.id, dataset.rules_file)
        return Rules._make(tuple(table["id"][table["rule"] == name]) for name in Rules._fields)

    def change_rule(self, dataset_id: str, rule: str, add: Iterable[str], drop: set[str]) -> None:
        """As a change and not a whole list, so that what another tab did stands."""
        with self._database.transaction():
            rules = self.rules(self.get(dataset_id))
            ids = dict.fromkeys(
                [*(each for each in getattr(rules, rule) if each not in drop), *add]
            )
            rules = rules._replace(**{rule: tuple(ids)})
            self.amend(dataset_id, rules_file=_write_rules(self.folder(dataset_id), rules))

    def rename(self, dataset_id: str, name: str) -> None:
        with self._database.transaction():
            name = self._free_name(name, dataset_id)
            self._database.execute("UPDATE datasets SET name = ? WHERE id = ?", name, dataset_id)

    def work_on(self, dataset_id: str) -> set[tuple[str, int]]:
        """Its runs and searches, such as ("run", 7)."""
        return {(row["what"], row["id"]) for row in self._database.execute(_WORK, dataset_id)}

    def remove(self, dataset_id: str, agreed: set[tuple[str, int]] | None = None) -> bool:
        """With its runs and searches, whose files lie inside its folder. Their jobs are stopped.

        Does nothing, and returns False, if that is more than the `work_on` it that was `agreed`.
        """
        with self._database.transaction():
            if agreed is not None and self.work_on(dataset_id) - agreed:
                return False
            for row in self._database.execute(_WORK, dataset_id):
                Jobs(self._database).request_stop(row["job_id"])
            was_listed = self._database.change("DELETE FROM datasets WHERE id = ?", dataset_id)
        if was_listed:
            shutil.rmtree(self.folder(dataset_id), ignore_errors=True)
        return True

    def table(self, dataset_id: str, name: str) -> pd.DataFrame:
        return read_table(self.folder(dataset_id) / f"{name}.parquet")

    def ratings(self, dataset_id: str) -> Ratings:
        dataset = self.get(dataset_id)
        fields: dict[str, Any] = read_arrays(self.folder(dataset_id) / "ratings.npz")
        fields |= {name: self.table(dataset_id, name) for name in dataset.side_tables}
        if dataset.event_count:
            fields["unmerged"] = Events(**read_arrays(self.folder(dataset_id) / "events.npz"))
        items = Vocabulary(self.table(dataset_id, "items")["id"])
        return Ratings(
            users=Vocabulary(self.table(dataset_id, "users")["id"]),
            items=items,
            allowed=self.rules(dataset).allowed(items),
            scale=dataset.scale,
            feedback=dataset.feedback,
            notes=dataset.notes,
            **fields,
        )

    def parts(self, dataset_id: str, ratings: Ratings, split: Split) -> Parts:
        """As stored by the first run on this split, or else worked out now."""
        path = self.split_file(dataset_id, split)
        return split.apply(ratings, read_arrays(path)["parts"] if path.exists() else None)

    def keep_parts(self, dataset_id: str, parts: Parts, split: Split) -> None:
        """A run's held-out ratings must stay the same ones, whatever later releases compute."""
        if not (path := self.split_file(dataset_id, split)).exists():
            write_arrays(path, {"parts": parts.labels})

    def split_file(self, dataset_id: str, split: Split, content: str = "split") -> Path:
        name = f"{content}-{split.by}-{split.validation:g}-{split.test:g}-{split.seed:d}.npz"
        return self.folder(dataset_id) / name


def _write_rules(folder: Path, rules: Rules) -> str:
    """Named by their content, so that a page that is reading the earlier ones can finish."""
    rows = [(name, item) for name, ids in rules._asdict().items() for item in ids]
    name = f"rules-{hashlib.sha256(repr(rows).encode()).hexdigest()[:12]}" if rows else ""
    if rows:
        write_table(folder / f"{name}.parquet", pd.DataFrame(rows, columns=["rule", "id"]))
    return name


def _present(record: Ratings | Events, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(record, name)) is not None}


def _keep(path: Path, target: Path, is_ours: bool) -> None:
    """A link will do for a file of the store's own. A user's file may be overwritten."""
    if is_ours:
        with suppress(OSError):  # not every file system has links
            return target.hardlink_to(path)
    shutil.copyfile(path, target)


def _dataset(row: sqlite3.Row) -> Dataset:
    return msgspec.convert({**row, **json.loads(row["details"])}, Dataset)
