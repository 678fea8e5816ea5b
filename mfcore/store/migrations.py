"""The store's formats. Step n takes version n to n + 1, and released steps never change."""

import json
import sqlite3
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

type Record = dict[str, Any]
_FORMAT_1 = """
    CREATE TABLE datasets (
        id TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        created REAL NOT NULL,
        details TEXT NOT NULL
    );
    CREATE TABLE jobs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        task TEXT NOT NULL,
        arguments TEXT NOT NULL,
        lane TEXT NOT NULL,
        server TEXT NOT NULL,
        state TEXT NOT NULL,
        stop_requested INTEGER NOT NULL DEFAULT 0,
        progress TEXT NOT NULL DEFAULT '{}',
        result TEXT NOT NULL DEFAULT 'null',
        message TEXT NOT NULL DEFAULT ''
    );
    CREATE INDEX jobs_by_state ON jobs (state);
    CREATE TABLE runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        dataset_id TEXT NOT NULL REFERENCES datasets ON DELETE CASCADE,
        job_id INTEGER REFERENCES jobs,
        name TEXT NOT NULL DEFAULT '',
        note TEXT NOT NULL DEFAULT '',
        created REAL NOT NULL,
        config TEXT NOT NULL,
        split TEXT NOT NULL,
        diverged INTEGER NOT NULL DEFAULT 0,
        checkpoint TEXT,
        best_epoch TEXT,
        last_epoch TEXT,
        scores TEXT,
        history TEXT NOT NULL DEFAULT '[]'
    );
    CREATE TABLE searches (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        dataset_id TEXT NOT NULL REFERENCES datasets ON DELETE CASCADE,
        job_id INTEGER REFERENCES jobs,
        created REAL NOT NULL,
        plan TEXT NOT NULL,
        seconds REAL NOT NULL DEFAULT 0,
        importances TEXT NOT NULL DEFAULT '{}'
    );
    CREATE TABLE trials (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        search_id INTEGER NOT NULL REFERENCES searches ON DELETE CASCADE,
        outcome TEXT NOT NULL
    );
    CREATE INDEX trials_by_search ON trials (search_id);
"""
# Format 1 fitted counts by ALS under any method's name. That one's default stood for ALS's 0.05.
_USUAL_REGULARIZATION = {"keras": 0.05, "sgd": 0.04}


def _to_format_1(database: sqlite3.Connection) -> None:
    for statement in _FORMAT_1.split(";"):
        database.execute(statement)


def _to_format_2(database: sqlite3.Connection) -> None:
    """Runs on counts name their method, and scores go by the names of metrics."""
    database.execute("ALTER TABLE runs ADD source_id INTEGER REFERENCES runs ON DELETE SET NULL")
    database.execute("ALTER TABLE searches ADD name TEXT NOT NULL DEFAULT ''")
    database.execute("CREATE INDEX jobs_by_task ON jobs (task, arguments)")

    def rows(source: str, *parameters: Any) -> list[sqlite3.Row]:
        return database.execute(f"SELECT * FROM {source}", parameters).fetchall()

    def update(table: str, row: sqlite3.Row, **changes: Callable[[Any], Any]) -> None:
        for column, change in changes.items():
            if row[column] is not None:
                value = json.dumps(change(json.loads(row[column])))
                database.execute(
                    f"UPDATE {table} SET {column} = ? WHERE id = ?", (value, row["id"])
                )

    for dataset in rows("datasets"):
        update("datasets", dataset, details=lambda old: {"feedback": old.pop("kind")} | old)
        new = _Format2(json.loads(dataset["details"])["kind"] == "counts")
        for run in rows("runs WHERE dataset_id = ?", dataset["id"]):
            update("runs", run, config=new.config, scores=new.scores, history=new.history)
            update("runs", run, best_epoch=new.epoch, last_epoch=new.epoch)
        for search in rows("searches WHERE dataset_id = ?", dataset["id"]):
            update("searches", search, plan=new.plan)
            for trial in rows("trials WHERE search_id = ?", search["id"]):
                update("trials", trial, outcome=partial(new.trial, json.loads(search["plan"])))


class _Format2(NamedTuple):
    """Each method takes a record as format 1 has it."""

    is_counts: bool

    def config(self, old: Record) -> Record:
        if not self.is_counts:
            # Only `bayes` had a learned prior.
            return old | {"prior": old["method"] == "bayes"}
        regularization = self._regularization(old.get("regularization", 0.05), old)
        kept = {name: old[name] for name in ("k", "epochs", "seed")}
        return {"method": "als", "regularization": regularization} | kept

    def _regularization(self, value: float, config: Record) -> float:
        usual = _USUAL_REGULARIZATION.get(config["method"], 0.05) if self.is_counts else 0.05
        return min(float(f"{value * 0.05 / usual:.15g}"), 1000.0)

    def epoch(self, old: Record) -> Record:
        metric = "ndcg" if self.is_counts else "rmse"
        scores = {"train": old["train_rmse"], "validation": old[f"validation_{metric}"]}
        return {"number": old["number"], "seconds": old["seconds"], "metric": metric} | scores

    def history(self, old: list[Record]) -> list[Record]:
        return [self.epoch(epoch) for epoch in old]

    def scores(self, old: Record) -> Record:
        def named(pattern: str, *names: str) -> Record:
            values = {name: old.get(pattern.format(name)) for name in names}
            return {name: value for name, value in values.items() if value is not None}

        rivals = ("popular",) if self.is_counts else ("biases", "average")
        return {name: old[name] for name in ("part", "count", "taste_share")} | {
            "model": named("{}", "mae", "rmse", "ndcg"),
            "baselines": {name: named(name + "_{}", "mae", "rmse", "ndcg") for name in rivals},
            "guides": named("validation_{}_rmse", *rivals),
        }

    def plan(self, old: Record) -> Record:
        if values := old["grid"].get("regularization"):
            old["grid"]["regularization"] = [self._regularization(v, old["config"]) for v in values]
        return old | {"config": self.config(old["config"])}

    def trial(self, plan: Record, old: Record) -> Record:
        settings = old["settings"]
        if "regularization" in settings or (self.is_counts and not plan["grid"]):
            given = settings.get("regularization", 0.05)
            settings["regularization"] = self._regularization(given, plan["config"])
        diagnosis = "diverged" if old["ending"] == "Diverged" else "unchecked"
        return {"train_score": old.pop("train_rmse"), "diagnosis": diagnosis} | old


MIGRATIONS = [_to_format_1, _to_format_2]
