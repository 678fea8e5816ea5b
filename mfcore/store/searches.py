"""Stored searches over settings: what each set out to try, and its trials so far."""

import sqlite3
import time
from dataclasses import dataclass

from mfcore.errors import UserError
from mfcore.records import decode, encode, record
from mfcore.store.database import Database
from mfcore.store.jobs import Jobs, State
from mfcore.tuning.plans import Plan, Trial

_SELECT = """
    SELECT searches.id, dataset_id, job_id, name, plan, seconds, importances,
        ifnull(state, 'finished') AS state, ifnull(message, '') AS message
    FROM searches LEFT JOIN jobs ON jobs.id = job_id
"""


@dataclass(frozen=True)
class Search:
    id: int
    dataset_id: str
    job_id: int | None
    name: str
    plan: Plan
    seconds: float  # the time budget; a grid takes as long as it needs
    importances: dict[str, float]  # as of its last ending; empty if unknown
    state: State  # that of its latest job
    message: str


class Searches:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, dataset_id: str, plan: Plan) -> int:
        encoded = encode(vars(plan) | {"config": plan.config.used()})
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
        raise UserError("That search has been deleted. Choose another, or start a new one.")

    def assign(self, search_id: int, job_id: int, seconds: float) -> None:
        statement = "UPDATE searches SET job_id = ?, seconds = ? WHERE id = ?"
        self._database.execute(statement, job_id, seconds, search_id)

    def rename(self, search_id: int, name: str) -> None:
        self._database.execute("UPDATE searches SET name = ? WHERE id = ?", name, search_id)

    def remove(self, search_id: int) -> None:
        """With its trials. Its job is stopped."""
        with self._database.transaction():
            for row in self._database.execute(
                "SELECT job_id FROM searches WHERE id = ?", search_id
            ):
                Jobs(self._database).request_stop(row[0])
            self._database.execute("DELETE FROM searches WHERE id = ?", search_id)

    def set_importances(self, search_id: int, importances: dict[str, float]) -> None:
        statement = "UPDATE searches SET importances = ? WHERE id = ?"
        self._database.execute(statement, encode(importances), search_id)

    def add_trial(self, search_id: int, trial: Trial) -> None:
        statement = "INSERT INTO trials (search_id, outcome) VALUES (?, ?)"
        self._database.execute(statement, search_id, encode(trial))

    def trials(self, search_id: int) -> list[Trial]:
        """Oldest first."""
        statement = "SELECT outcome FROM trials WHERE search_id = ? ORDER BY id"
        return [decode(row[0], Trial) for row in self._database.execute(statement, search_id)]


def _search(row: sqlite3.Row) -> Search:
    return record(dict(row), Search, "plan", "importances")
