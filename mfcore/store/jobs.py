"""The queue of work, through which pages and workers talk."""

import sqlite3
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from mfcore.fitting.scoring import Epoch
from mfcore.records import encode, record
from mfcore.store.database import Database

SHUT_DOWN = "MF Studio was shut down before this was done."
_ACTIVE = "state IN ('queued', 'running')"


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    FINISHED = "finished"
    STOPPED = "stopped"  # by a user
    FAILED = "failed"  # with a message
    INTERRUPTED = "interrupted"  # its worker or server went away

    @property
    def active(self) -> bool:
        return self in (State.QUEUED, State.RUNNING)


class Exit(NamedTuple):
    state: State
    message: str = ""
    result: Any = None


@dataclass(frozen=True)
class Progress:
    fraction: float = 0.0
    text: str = "Starting"
    history: list[Epoch] = field(default_factory=list)  # a run's curves so far, and their guides
    guides: dict[str, float] = field(default_factory=dict)
    if_lost: str = ""  # what it means if the worker dies now


@dataclass(frozen=True)
class Job:
    id: int
    task: str  # "module:function"
    arguments: dict[str, Any]
    state: State
    stop_requested: bool
    progress: Progress
    result: Any
    message: str


class Jobs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, task: str, arguments: dict[str, Any], lane: str, server: str) -> int:
        """Queue the work, unless the very same is already queued or running."""
        with self._database.transaction():
            if (same := self.latest(task, arguments)) and same.state.active:
                return same.id
            return self._database.insert(
                "INSERT INTO jobs (task, arguments, lane, server, state) "
                "VALUES (?, ?, ?, ?, 'queued')",
                *(task, encode(arguments), lane, server),
            )

    def get(self, job_id: int) -> Job:
        return _job(self._database.execute("SELECT * FROM jobs WHERE id = ?", job_id)[0])

    def find(self, job_id: int) -> Job | None:
        return next(
            map(_job, self._database.execute("SELECT * FROM jobs WHERE id = ?", job_id)), None
        )

    def latest(self, task: str, arguments: dict[str, Any]) -> Job | None:
        statement = "SELECT * FROM jobs WHERE task = ? AND arguments = ? ORDER BY id DESC LIMIT 1"
        return next(map(_job, self._database.execute(statement, task, encode(arguments))), None)

    def active(self) -> list[Job]:
        rows = self._database.execute(f"SELECT * FROM jobs WHERE {_ACTIVE} ORDER BY id")
        return [_job(row) for row in rows]

    def ahead_of(self, job_id: int) -> int:
        """How many jobs must end before this one starts."""
        rows = self._database.execute(
            f"SELECT count(*) FROM jobs WHERE {_ACTIVE} AND id < ?1 "
            "AND (lane, server) = (SELECT lane, server FROM jobs WHERE id = ?1)",
            job_id,
        )
        return int(rows[0][0])

    def next_queued(self, lane: str, server: str) -> int | None:
        rows = self._database.execute(
            "SELECT min(id) FROM jobs WHERE state = 'queued' AND lane = ? AND server = ?",
            *(lane, server),
        )
        return rows[0][0]

    def begin(self, job_id: int) -> bool:
        """False if it was stopped while it waited."""
        statement = "UPDATE jobs SET state = 'running' WHERE id = ? AND state = 'queued'"
        return self._database.change(statement, job_id)

    def report(self, job_id: int, progress: Progress) -> None:
        statement = "UPDATE jobs SET progress = ? WHERE id = ?"
        self._database.execute(statement, encode(progress), job_id)

    def end(self, job_id: int, outcome: Exit) -> None:
        """The first ending stands."""
        self._database.execute(
            "UPDATE jobs SET state = ?, message = ?, result = ?, progress = '{}' "
            f"WHERE id = ? AND {_ACTIVE}",
            *(outcome.state, outcome.message, encode(outcome.result), job_id),
        )

    def request_stop(self, job_id: int) -> None:
        self._database.execute(
            "UPDATE jobs SET stop_requested = 1, state = iif(state = 'queued', 'stopped', state) "
            f"WHERE id = ? AND {_ACTIVE}",
            job_id,
        )

    def stop_requested(self, job_id: int) -> bool:
        rows = self._database.execute("SELECT stop_requested FROM jobs WHERE id = ?", job_id)
        return bool(rows[0][0])

    def busy_servers(self) -> list[str]:
        rows = self._database.execute(f"SELECT DISTINCT server FROM jobs WHERE {_ACTIVE}")
        return [row[0] for row in rows]

    def abandon(self, server: str) -> None:
        """End all the work of a server that is gone."""
        self._database.execute(
            f"UPDATE jobs SET state = 'interrupted', message = ? WHERE {_ACTIVE} AND server = ?",
            *(SHUT_DOWN, server),
        )


def _job(row: sqlite3.Row) -> Job:
    return record(dict(row), Job, "arguments", "progress", "result")
