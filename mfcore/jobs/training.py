"""Training as a job: starting and continuing runs, and the tasks that do the work."""

import time
from dataclasses import replace

from mfcore.data.ratings import Kind
from mfcore.data.splits import Split
from mfcore.errors import UserError
from mfcore.evaluation.scores import Scorer
from mfcore.fitting.judges import Epoch
from mfcore.fitting.loop import DivergedError, Training
from mfcore.jobs.context import JobContext, Lane
from mfcore.jobs.lists import prepare_pages
from mfcore.jobs.supervisor import Supervisor
from mfcore.model.config import Config
from mfcore.model.memory import Size, check_memory
from mfcore.store.jobs import State
from mfcore.store.runs import Run

_CLICK_SECONDS = 2.0  # a quick run can end between the two halves of a double click
_CHECKPOINT_SECONDS = 2.0
_CHECKPOINT_TIME_SHARE = 0.1


def start_run(
    supervisor: Supervisor, dataset_id: str, config: Config, split: Split, name: str = ""
) -> int:
    """Queue a run and return its id. A second click finds the run of the first."""
    store = supervisor.store
    dataset = store.datasets.get(dataset_id)
    check_memory(config, Size(dataset.rating_count, dataset.user_count, dataset.item_count))
    with store.database.transaction():
        for run in store.runs.all(dataset_id):
            just_ended = run.state is State.FINISHED and time.time() - run.created < _CLICK_SECONDS
            if (run.state.active or just_ended) and (run.config, run.split) == (config, split):
                return run.id
        run_id = store.runs.add(dataset_id, config, split, name)
        store.runs.assign(run_id, supervisor.submit(train, Lane.TRAINING, run_id=run_id), config)
    return run_id


def why_not_continued(run: Run) -> str:
    """A run keeps its best epoch. Without a validation part, each would replace the one before."""
    last = run.last_epoch
    if last is None or last.loss is not None or last.number < run.config.epochs:
        return ""
    return (
        "Without a validation part, nothing could tell whether more epochs help, so this model "
        "stays as it is. For a longer run beside it, raise Epochs and press Train."
    )


def continue_run(supervisor: Supervisor, run_id: int, more_epochs: int) -> None:
    store = supervisor.store
    with store.database.transaction():
        run = store.runs.get(run_id)
        if refusal := why_not_continued(run):
            raise UserError(refusal)
        if not run.state.active:
            done = run.last_epoch.number if run.last_epoch else 0
            config = replace(run.config, epochs=done + more_epochs)
            store.runs.assign(
                run_id, supervisor.submit(train, Lane.TRAINING, run_id=run_id), config
            )


def train(context: JobContext, run_id: int) -> None:
    runs = context.store.runs
    run = runs.get(run_id)
    if (
        run.config.method == "keras"
        and context.store.datasets.get(run.dataset_id).kind is Kind.RATINGS
    ):
        context.load_tensorflow()
    context.report_now(0.0, "Preparing the ratings")
    parts = context.parts(run.dataset_id, run.split)
    context.store.datasets.keep_parts(run.dataset_id, parts, run.split)
    resume = runs.checkpoint(run, parts) if run.checkpoint else None
    training = Training(parts.train, run.config, parts.validation, resume)
    scorer = Scorer(parts)
    first = len(training.history)
    next_checkpoint = time.monotonic() + _CHECKPOINT_SECONDS

    def save() -> None:
        checkpoint = training.checkpoint()
        runs.save(run_id, checkpoint, scorer.score(checkpoint.model))

    def on_epoch(epoch: Epoch) -> None:
        nonlocal next_checkpoint
        context.report(
            epoch.number / run.config.epochs,
            _progress_text(training.history[first:], run.config.epochs),
            history=[vars(epoch) for epoch in training.history],
            guides=scorer.guides,
        )
        if (started := time.monotonic()) >= next_checkpoint and epoch.number < run.config.epochs:
            save()
            pause = (time.monotonic() - started) / _CHECKPOINT_TIME_SHARE
            next_checkpoint = time.monotonic() + max(_CHECKPOINT_SECONDS, pause)

    try:
        training.run(on_epoch, context.should_stop)
    except DivergedError:
        runs.mark_diverged(run_id, training.history)
        raise
    if len(training.history) > first:
        save()
        context.submit(prepare_pages, Lane.SIDE, run_id=run_id)


def _progress_text(epochs: list[Epoch], total: int) -> str:
    text = f"Epoch {epochs[-1].number} of {total}"
    if len(epochs) == 1:  # the first one's time includes setting up
        return text
    pace = (epochs[-1].seconds - epochs[0].seconds) / (len(epochs) - 1)
    left = pace * (total - epochs[-1].number)
    return f"{text}, about " + (
        f"{left / 60:.0f} min left" if left > 90 else f"{left + 0.5:.0f} s left"
    )
