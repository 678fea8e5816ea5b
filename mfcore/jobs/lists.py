"""Work on a run's lists that is too long for a page: its report card, and compiling ahead."""

from pathlib import Path

import numpy as np

from mfcore.data.ratings import Kind, Ratings
from mfcore.data.splits import Split
from mfcore.evaluation.report_card import report_card
from mfcore.fitting.loop import fit
from mfcore.jobs.context import JobContext
from mfcore.jobs.training import prepare_ranking
from mfcore.model.config import Config
from mfcore.recommend.taste_map import TasteMap
from mfcore.store.files import write_arrays
from mfcore.store.runs import Run, Runs


def report_card_file(runs: Runs, run: Run) -> Path:
    """It lies with the checkpoint, and goes when the run is continued."""
    return runs.folder(run) / str(run.checkpoint) / "report-card.npz"


def prepare_report_card(context: JobContext, run_id: int) -> None:
    prepare_ranking(context, run_id)
    runs = context.store.runs
    run = runs.get(run_id)
    context.report_now(0.0, "Opening the ratings")
    parts = context.parts(run.dataset_id, run.split)
    card = report_card(runs.model(run, parts), parts, context.step)
    if runs.get(run_id).checkpoint == run.checkpoint:
        write_arrays(report_card_file(runs, run), card.arrays())


def warm_lists() -> None:
    """Compile the kernels of counts, lists, reasons, the map and the report card."""
    users, items = np.nonzero(np.random.default_rng(0).random((30, 30)) < 0.5)
    for kind in Kind:
        parts = Split().apply(Ratings.from_columns(users, items, 1 + users % 5, kind=kind))
        model = fit(parts.train, Config(method="sgd", epochs=1), parts.validation)
        for user in (0, {0: 5}):
            model.recommend(user)
        TasteMap.of(model.recommender)
        report_card(model, parts)
