"""Comparing runs as a job, for data that is too large to do it on the spot."""

from dataclasses import asdict
from typing import Any

from mfcore.evaluation.comparison import Tally, standings
from mfcore.jobs.context import JobContext


def compare_runs(
    context: JobContext, checkpoints: list[tuple[int, str]], part: str
) -> list[dict[str, Any]]:
    """The runs share their data and split. Returns their standings."""
    runs = [context.store.runs.get(run_id) for run_id, _ in checkpoints]
    context.step(0.0, "Opening the ratings")
    parts = context.parts(runs[0].dataset_id, runs[0].split)
    tallies: dict[int, Tally] = {}
    for run in runs:
        context.step((len(tallies) + 1) / (len(runs) + 1), f"Scoring {run.label}")
        tallies[run.id] = Tally.of(context.store.runs.model(run, parts), getattr(parts, part))
    return [asdict(standing) for standing in standings(tallies, parts.ratings.kind)]
