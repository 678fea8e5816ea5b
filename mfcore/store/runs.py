"""Stored runs: their settings, curves, scores and latest checkpoint."""

import secrets
import shutil
import sqlite3
import time
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from mfcore.data.splits import Split
from mfcore.errors import UserError
from mfcore.evaluation.scores import Scores
from mfcore.fitting.intervals import Intervals
from mfcore.fitting.loop import Checkpoint
from mfcore.fitting.model import Model
from mfcore.fitting.scoring import Epoch
from mfcore.model.config import Config
from mfcore.model.factors import Factors
from mfcore.recommend.background import Background
from mfcore.records import decode, encode, record
from mfcore.store.database import Database
from mfcore.store.datasets import Datasets
from mfcore.store.files import read_arrays, write_arrays
from mfcore.store.jobs import Jobs, State

_SELECT = """
    SELECT runs.id, dataset_id, job_id, name, note, created, config, split, diverged, checkpoint,
        best_epoch, last_epoch, scores, source_id, ifnull(state, 'finished') AS state,
        ifnull(message, '') AS message
    FROM runs LEFT JOIN jobs ON jobs.id = job_id
"""
RUN_DELETED = "That run has been deleted. Choose another, or train a new one."


@dataclass(frozen=True)
class Run:
    id: int
    dataset_id: str
    job_id: int | None
    name: str
    note: str
    created: float
    config: Config
    split: Split
    state: State  # that of its latest job
    message: str
    diverged: bool
    # These four describe the latest checkpoint, and are None until there is one.
    checkpoint: str | None
    best_epoch: Epoch | None
    last_epoch: Epoch | None
    scores: Scores | None
    source_id: int | None  # of a final model: the run that it was made from, while that exists

    @property
    def key(self) -> str:
        """Changes whenever its model does."""
        return f"{self.id}-{self.checkpoint}"

    @property
    def label(self) -> str:
        return self.name or f"Run {self.id}"

    @property
    def has_model(self) -> bool:
        return self.checkpoint is not None and not self.diverged

    @property
    def is_settled(self) -> bool:
        return self.has_model and not self.state.active

    @property
    def epochs_done(self) -> int:
        return self.last_epoch.number if self.last_epoch else 0

    @property
    def why_not_continued(self) -> str:
        """A run keeps its best epoch. Without a validation part, each replaces the one before."""
        is_judged = self.last_epoch is None or self.last_epoch.loss is not None
        if is_judged or self.epochs_done < self.config.epochs:
            return ""
        return (
            "Without a validation part, nothing could tell whether more epochs help, so this model "
            "stays as it is. For a longer run beside it, raise Epochs and press Train."
        )


class Runs:
    def __init__(self, database: Database, datasets: Datasets, jobs: Jobs) -> None:
        self._database, self._datasets, self._jobs = database, datasets, jobs

    def add(
        self,
        dataset_id: str,
        config: Config,
        split: Split,
        name: str = "",
        source_id: int | None = None,
    ) -> int:
        return self._database.insert(
            "INSERT INTO runs (dataset_id, name, created, config, split, source_id) "
            "VALUES (?, ?, ?, ?, ?, ?)",
            *(dataset_id, name, time.time(), encode(config.used()), encode(split), source_id),
        )

    def all(self, dataset_id: str | None = None) -> list[Run]:
        """Newest first."""
        statement = f"{_SELECT} WHERE ?1 IS NULL OR dataset_id = ?1 ORDER BY runs.id DESC"
        return [_run(row) for row in self._database.execute(statement, dataset_id)]

    def find(self, run_id: int) -> Run | None:
        rows = self._database.execute(f"{_SELECT} WHERE runs.id = ?", run_id)
        return _run(rows[0]) if rows else None

    def get(self, run_id: int) -> Run:
        if run := self.find(run_id):
            return run
        raise UserError(RUN_DELETED)

    def history(self, run_id: int) -> list[Epoch]:
        """The curves up to the latest checkpoint."""
        for row in self._database.execute("SELECT history FROM runs WHERE id = ?", run_id):
            return decode(row["history"], list[Epoch])
        raise UserError(RUN_DELETED)

    def rename(self, run_id: int, name: str) -> None:
        self._update(run_id, name=name)

    def annotate(self, run_id: int, note: str) -> None:
        self._update(run_id, note=note)

    def assign(self, run_id: int, job_id: int, config: Config) -> None:
        """Hand the run to a job. Its settings may change only in the number of epochs."""
        self._update(run_id, job_id=job_id, config=encode(config.used()))

    def mark_diverged(self, run_id: int, history: list[Epoch]) -> None:
        self._update(run_id, diverged=1, history=encode(history), scores=None)

    def remove(self, run_id: int) -> None:
        if run := self.find(run_id):
            if run.job_id is not None:
                self._jobs.request_stop(run.job_id)
            self._database.execute("DELETE FROM runs WHERE id = ?", run_id)
            shutil.rmtree(self.folder(run), ignore_errors=True)

    def folder(self, run: Run) -> Path:
        return self._datasets.folder(run.dataset_id) / f"run-{run.id}"

    def save(self, run_id: int, checkpoint: Checkpoint, scores: Scores) -> None:
        """New files, then the row that names them; only then do the old files go."""
        run, model, name = self.get(run_id), checkpoint.model, secrets.token_hex(4)
        folder = self.folder(run) / name
        write_arrays(folder / "factors.npz", model.factors.arrays())
        write_arrays(folder / "spread.npz", model.intervals._asdict() if model.intervals else {})
        write_arrays(folder / "state.npz", checkpoint.state)
        self._update(
            run_id,
            checkpoint=name,
            history=encode(model.history),
            best_epoch=encode(model.best_epoch),
            last_epoch=encode(model.history[-1]),
            scores=encode(scores),
        )
        if run.checkpoint:
            self._database.flush()
            shutil.rmtree(self.folder(run) / run.checkpoint, ignore_errors=True)

    def model(self, run: Run, background: Background) -> Model:
        """Of the best epoch."""
        if not run.has_model:
            raise UserError(f"{run.label} has no model. Train another on the Train page.")
        factors = Factors.of_arrays(read_arrays(self.file(run, "factors")))
        return Model(
            run.config, background, factors, tuple(self.history(run.id)), self.intervals(run)
        )

    def intervals(self, run: Run) -> Intervals | None:
        arrays = read_arrays(self.file(run, "spread"))
        return Intervals(*arrays.values()) if arrays else None

    def checkpoint(self, run: Run, background: Background) -> Checkpoint:
        return Checkpoint(self.model(run, background), read_arrays(self.file(run, "state")))

    def file(self, run: Run, content: str) -> Path:
        return self.folder(run) / str(run.checkpoint) / f"{content}.npz"

    def _update(self, run_id: int, **columns: Any) -> None:
        assignments = ", ".join(f"{name} = ?" for name in columns)
        statement = f"UPDATE runs SET {assignments} WHERE id = ?"
        if not self._database.change(statement, *columns.values(), run_id):
            raise UserError(RUN_DELETED)


@lru_cache(maxsize=4096)  # every page lists the runs, and few rows change between two pages
def _run(row: sqlite3.Row) -> Run:
    return record(dict(row), Run, "config", "split", "best_epoch", "last_epoch", "scores")
