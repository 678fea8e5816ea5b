"""What follows a run in the side worker: its ranking stage and its report card."""

from pathlib import Path

from mfcore.evaluation.report_card import report_card
from mfcore.evaluation.run_facts import holds_nothing_out
from mfcore.jobs.context import JobContext
from mfcore.store.datasets import Dataset
from mfcore.store.files import write_arrays
from mfcore.store.runs import Run, Runs


def has_quick_card(dataset: Dataset) -> bool:
    """Whether its report card takes no more than about a second."""
    return dataset.rating_count <= 1_500_000 and dataset.item_count <= 20_000


def report_card_file(runs: Runs, run: Run) -> Path:
    """It lies with the checkpoint, and goes when the run is continued."""
    return runs.folder(run) / str(run.checkpoint) / "report-card.npz"


def prepare_pages(context: JobContext, run_id: int) -> None:
    """A slow report card waits until it is asked for, so as not to hold up other work."""
    run = context.store.runs.get(run_id)
    is_quick = has_quick_card(context.store.datasets.get(run.dataset_id))
    with_card = is_quick and not holds_nothing_out(run.split)
    (prepare_report_card if with_card else prepare_ranking)(context, run_id)


def prepare_ranking(context: JobContext, run_id: int) -> None:
    runs = context.store.runs
    run = runs.get(run_id)
    if not runs.has_ranking(run):
        context.report_now(0.1, "Learning what people pick")
        model = runs.model(run, context.parts(run.dataset_id, run.split))
        runs.save_ranking(run, model.prepare_ranking(context.step))


def prepare_report_card(context: JobContext, run_id: int) -> None:
    prepare_ranking(context, run_id)
    runs = context.store.runs
    run = runs.get(run_id)
    context.report_now(0.0, "Opening the ratings")
    parts = context.parts(run.dataset_id, run.split)
    card = report_card(runs.model(run, parts), parts, context.step)
    if runs.get(run_id).checkpoint == run.checkpoint:
        write_arrays(report_card_file(runs, run), card.arrays())
