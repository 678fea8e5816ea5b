"""Exports as jobs. Each writes `name`, a file among the store's scratch files."""

import shutil
from collections.abc import Iterable, Iterator

import pandas as pd

from mfcore.evaluation.report_card import ReportCard
from mfcore.fitting.model import Model
from mfcore.jobs.context import JobContext
from mfcore.present.export.bundle import write_bundle
from mfcore.present.export.folder import exporting
from mfcore.present.export.pairs import predicted_pairs, summary
from mfcore.present.export.report import report_html
from mfcore.present.export.tables import write_csv, write_workbook
from mfcore.reading.pairs import read_pairs
from mfcore.recommend.everyone import by_user, picks_for_everyone
from mfcore.recommend.recommender import Query
from mfcore.store.datasets import Source
from mfcore.store.runs import Run

_ROWS_PER_STEP = 10_000


def export_report(context: JobContext, run_id: int, name: str) -> None:
    run, model = _open(context, run_id)
    model.background.ranker(context.step)
    parts = context.derived.parts(run.dataset_id, run.split)
    card = (
        context.derived.card(run, context.step) if parts.test or parts.validation else ReportCard()
    )
    dataset = context.store.datasets.get(run.dataset_id)
    backtest = context.derived.backtest(run, context.step) if dataset.has_times else None
    context.step(0.9, "Drawing the charts")
    html = report_html(dataset, run, model, parts, card, backtest)
    with exporting(context.store, name) as (file, _):
        file.write(html.encode())


def export_picks(
    context: JobContext,
    run_id: int,
    name: str,
    n: int,
    order: str,
    repeats: bool | None = None,
    wide: bool = False,
) -> None:
    _, model = _open(context, run_id)
    model.background.ranker(context.step)
    batches = picks_for_everyone(model.recommender, n, Query(order, repeats=repeats))
    if wide:
        batches = (
            (done, by_user(batch, min(n, model.ratings.item_count))) for done, batch in batches
        )
    _write_table(context, name, "Top picks", batches)


def export_model(context: JobContext, run_id: int, name: str) -> None:
    _, model = _open(context, run_id)
    model.background.ranker(context.step)
    with exporting(context.store, name) as (file, temporary):
        model.save(temporary / name)
        with (temporary / name).open("rb") as saved:
            shutil.copyfileobj(saved, file)


def export_pairs(context: JobContext, run_id: int, name: str, upload: Source) -> list[str]:
    """Returns notes on what was read."""
    _, model = _open(context, run_id)
    context.report_now(0.0, "Reading the list")
    pairs, notes = read_pairs(upload.file, known=model.background.known)
    table = predicted_pairs(model, pairs)
    _write_table(context, name, "Predictions", [(1.0, table)])
    return [summary(table), *notes]


def export_bundle(context: JobContext, run_id: int, name: str) -> None:
    context.load_tensorflow()
    run, model = _open(context, run_id)
    dataset = context.store.datasets.get(run.dataset_id)
    with exporting(context.store, name) as (file, temporary):
        write_bundle(dataset, run, model, file, temporary, context.step)


def _open(context: JobContext, run_id: int) -> tuple[Run, Model]:
    context.report_now(0.0, "Opening the model")
    run = context.store.runs.get(run_id)
    return run, context.derived.model(run)


def _write_table(
    context: JobContext, name: str, title: str, batches: Iterable[tuple[float, pd.DataFrame]]
) -> None:
    """Each batch comes with the share of the work that is done after it."""

    def in_steps() -> Iterator[pd.DataFrame]:
        before, written = 0.0, 0
        for after, batch in batches:
            for first in range(0, len(batch) or 1, _ROWS_PER_STEP):
                done = before + (after - before) * first / (len(batch) or 1)
                context.step(done, f"{written + first:,} rows written")
                yield batch.iloc[first : first + _ROWS_PER_STEP]
            before, written = after, written + len(batch)
        context.report_now(1.0, "Finishing the file")

    with exporting(context.store, name) as (file, temporary):
        if name.endswith(".xlsx"):
            write_workbook(in_steps(), file, title, temporary)
        else:
            write_csv(in_steps(), file)
