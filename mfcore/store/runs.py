"""Stored runs: their settings, curves, scores and latest checkpoint."""

import json
import secrets
import shutil
import time
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from mfcore.arrays import NamedArrays
from mfcore.data.splits import Parts, Split
from mfcore.errors import UserError
from mfcore.evaluation.scores import Scores
from mfcore.fitting.judges import Epoch
from mfcore.fitting.loop import Checkpoint
from mfcore.fitting.model import Model
from mfcore.model.config import Config
from mfcore.model.factors import Factors
from mfcore.store.database import Database
from mfcore.store.datasets import Datasets
from mfcore.store.files import read_arrays, write_arrays
from mfcore.store.jobs import Jobs, State

_SELECT = """
    SELECT runs.id, dataset_id, job_id, name, note, created, config, split, diverged, checkpoint,
        best_epoch, last_epoch, scores, state, message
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

    @property
    def label(self) -> str:
        return self.name or f"Run {self.id}"

    @property
    def has_model(self) -> bool:
        return self.checkpoint is not None and not self.diverged


class Runs:
    def __init__(self, database: Database, datasets: Datasets, jobs: Jobs) -> None:
        self._database, self._datasets, self._jobs = database, datasets, jobs

    def add(self, dataset_id: str, config: Config, split: Split, name: str = "") -> int:
        return self._database.insert(
            "INSERT INTO runs (dataset_id, name, created, config, split) VALUES (?, ?, ?, ?, ?)",
            *(dataset_id, name, time.time(), json.dumps(config.used()), _encoded(split)),
        )

    def all(self, dataset_id: str | None = None) -> list[Run]:
        """Newest first."""
        statement = f"{_SELECT} WHERE ?1 IS NULL OR dataset_id = ?1 ORDER BY runs.id DESC"
        return [_run(tuple(row)) for row in self._database.execute(statement, dataset_id)]

    def find(self, run_id: int) -> Run | None:
        rows = self._database.execute(f"{_SELECT} WHERE runs.id = ?", run_id)
        return _run(tuple(rows[0])) if rows else None

    def get(self, run_id: int) -> Run:
        if run := self.find(run_id):
            return run
        raise UserError(RUN_DELETED)

    def history(self, run_id: int) -> list[Epoch]:
        """The curves up to the latest checkpoint."""
        for row in self._database.execute("SELECT history FROM runs WHERE id = ?", run_id):
            return [Epoch(**epoch) for epoch in json.loads(row["history"])]
        raise UserError(RUN_DELETED)

    def rename(self, run_id: int, name: str) -> None:
        self._update(run_id, name=name)

    def annotate(self, run_id: int, note: str) -> None:
        self._update(run_id, note=note)

    def assign(self, run_id: int, job_id: int, config: Config) -> None:
        """Hand the run to a job. Its settings may change only in the number of epochs."""
        self._update(run_id, job_id=job_id, config=json.dumps(config.used()))

    def mark_diverged(self, run_id: int, history: list[Epoch]) -> None:
        self._update(run_id, diverged=1, history=_encoded_history(history), scores=None)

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
        write_arrays(folder / "factors.npz", model.factors._asdict())
        write_arrays(folder / "spread.npz", model.spread)
        write_arrays(folder / "state.npz", checkpoint.state)
        self._update(
            run_id,
            checkpoint=name,
            history=_encoded_history(model.history),
            best_epoch=_encoded(model.best_epoch),
            last_epoch=_encoded(model.history[-1]),
            scores=_encoded(scores),
        )
        if run.checkpoint:
            self._database.flush()
            shutil.rmtree(self.folder(run) / run.checkpoint, ignore_errors=True)

    def model(self, run: Run, parts: Parts) -> Model:
        """The best epoch's model; with its ranking stage, if that has been stored."""
        if not run.has_model:
            raise UserError(f"{run.label} has no model. Train another on the Train page.")
        tables: dict[str, Any] = read_arrays(self._file(run, "factors"))
        tables["mean"] = float(tables["mean"])
        return Model(
            run.config,
            parts.train,
            Factors(**tables),
            self.history(run.id),
            spread=read_arrays(self._file(run, "spread")),
            ranking=read_arrays(self._file(run, "ranking")) if self.has_ranking(run) else {},
            known=parts.ratings,
        )

    def checkpoint(self, run: Run, parts: Parts) -> Checkpoint:
        return Checkpoint(self.model(run, parts), read_arrays(self._file(run, "state")))

    def has_ranking(self, run: Run) -> bool:
        return self._file(run, "ranking").exists()

    def save_ranking(self, run: Run, ranking: NamedArrays) -> None:
        if self.get(run.id).checkpoint == run.checkpoint:
            write_arrays(self._file(run, "ranking"), ranking)

    def _file(self, run: Run, content: str) -> Path:
        return self.folder(run) / str(run.checkpoint) / f"{content}.npz"

    def _update(self, run_id: int, **columns: Any) -> None:
        assignments = ", ".join(f"{name} = ?" for name in columns)
        statement = f"UPDATE runs SET {assignments} WHERE id = ?"
        if not self._database.change(statement, *columns.values(), run_id):
            raise UserError(RUN_DELETED)


def _encoded(record: Any) -> str:
    return json.dumps(asdict(record))


def _encoded_history(history: list[Epoch]) -> str:
    return json.dumps([vars(epoch) for epoch in history])


@lru_cache(maxsize=4096)  # every page lists the runs, and few rows change between two pages
def _run(row: tuple[Any, ...]) -> Run:
    *plain, config, split, diverged, checkpoint, best, last, scores, state, message = row
    run_id, dataset_id, job_id, name, note, created = plain
    return Run(
        *(run_id, dataset_id, job_id, name, note, created),
        config=Config(**json.loads(config)),
        split=Split(**json.loads(split)),
        state=State(state or State.FINISHED),
        message=message or "",
        diverged=bool(diverged),
        checkpoint=checkpoint,
        best_epoch=best and Epoch(**json.loads(best)),
        last_epoch=last and Epoch(**json.loads(last)),
        scores=scores and Scores(**json.loads(scores)),
    )
