"""Stored searches over settings: what each set out to try, and its trials so far."""

import json
import sqlite3
import statistics
import time
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any

from mfcore.data.splits import Split
from mfcore.errors import UserError
from mfcore.model.config import Config
from mfcore.store.database import Database
from mfcore.store.jobs import State

_SELECT = """
    SELECT searches.id, dataset_id, job_id, plan, seconds, importances, state, message
    FROM searches LEFT JOIN jobs ON jobs.id = job_id
"""


@dataclass(frozen=True)
class Plan:
    config: Config  # where it starts, and the settings that it leaves alone
    split: Split
    folds: int = 1  # 1 scores on the validation part; more cross-validates
    # The values of one or two settings, to try in every combination. Empty lets Optuna choose.
    grid: dict[str, list[Any]] = field(default_factory=dict)


class Ending(StrEnum):
    FINISHED = "Finished"
    DROPPED = "Dropped early"
    DIVERGED = "Diverged"


@dataclass(frozen=True)
class Trial:
    """One try of some settings. Losses are `Epoch.loss`: the RMSE, or minus the nDCG@10."""

    settings: dict[str, Any]  # those that differ from trial to trial
    ending: Ending
    fold_losses: list[float] = field(default_factory=list)  # each at its best epoch
    last_loss: float | None = None  # these two at the last epoch, averaged over the folds
    train_rmse: float | None = None
    checks: list[float] = field(default_factory=list)  # the losses that the pruner saw
    elapsed: float = 0.0  # the search's seconds when this ended, without its pauses

    @property
    def loss(self) -> float:
        return statistics.fmean(self.fold_losses) if self.fold_losses else float("inf")

    @property
    def score(self) -> float:
        """The RMSE or the nDCG@10."""
        return abs(self.loss)

    @property
    def spread(self) -> float | None:
        """The standard deviation between folds."""
        return statistics.stdev(self.fold_losses) if len(self.fold_losses) > 1 else None

    def config(self, plan: Plan) -> Config:
        return replace(plan.config, **self.settings)


@dataclass(frozen=True)
class Search:
    id: int
    dataset_id: str
    job_id: int | None
    plan: Plan
    seconds: float  # the time budget; a grid takes as long as it needs
    importances: dict[str, float]  # as of its last ending; empty if unknown
    state: State  # that of its latest job
    message: str


class Searches:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, dataset_id: str, plan: Plan) -> int:
        encoded = json.dumps(asdict(plan) | {"config": plan.config.used()})
        return self._database.insert(
            "INSERT INTO searches (dataset_id, created, plan) VALUES (?, ?, ?)",
            *(dataset_id, time.time(), encoded),
        )

    def all(self, dataset_id: str) -> list[Search]:
        """Newest first."""
        statement = f"{_SELECT} WHERE dataset_id = ? ORDER BY searches.id DESC"
        return [_search(row) for row in self._database.execute(statement, dataset_id)]

    def get(self, search_id: int) -> Search:
        for row in self._database.execute(f"{_SELECT} WHERE searches.id = ?", search_id):
            return _search(row)
        raise UserError("This search was deleted with its data set. Choose another data set.")

    def assign(self, search_id: int, job_id: int, seconds: float) -> None:
        statement = "UPDATE searches SET job_id = ?, seconds = ? WHERE id = ?"
        self._database.execute(statement, job_id, seconds, search_id)

    def set_importances(self, search_id: int, importances: dict[str, float]) -> None:
        statement = "UPDATE searches SET importances = ? WHERE id = ?"
        self._database.execute(statement, json.dumps(importances), search_id)

    def add_trial(self, search_id: int, trial: Trial) -> None:
        statement = "INSERT INTO trials (search_id, outcome) VALUES (?, ?)"
        self._database.execute(statement, search_id, json.dumps(asdict(trial)))

    def trials(self, search_id: int) -> list[Trial]:
        """Oldest first."""
        statement = "SELECT outcome FROM trials WHERE search_id = ? ORDER BY id"
        outcomes = (json.loads(row[0]) for row in self._database.execute(statement, search_id))
        return [Trial(**outcome | {"ending": Ending(outcome["ending"])}) for outcome in outcomes]


def _search(row: sqlite3.Row) -> Search:
    plan = json.loads(row["plan"])
    plan |= {"config": Config(**plan["config"]), "split": Split(**plan["split"])}
    return Search(
        *(row["id"], row["dataset_id"], row["job_id"], Plan(**plan), row["seconds"]),
        importances=json.loads(row["importances"]),
        state=State(row["state"] or State.FINISHED),
        message=row["message"] or "",
    )
