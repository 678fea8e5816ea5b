"""Training as a job: the run itself, and what its pages will need."""

import time
from dataclasses import replace

from mfcore.fitting.loop import DivergedError, Training
from mfcore.fitting.scoring import Epoch
from mfcore.jobs.context import JobContext, Lane
from mfcore.jobs.derived import Need

_CHECKPOINT_SECONDS = 2.0
_CHECKPOINT_TIME_SHARE = 0.1


def train(context: JobContext, run_id: int, then: Need) -> None:
    runs, derived = context.store.runs, context.derived
    run = runs.get(run_id)
    parts = context.prepare(run.dataset_id, run.split, run.config)
    background = derived.background(run.dataset_id, run.split)
    resume = runs.checkpoint(run, background) if run.checkpoint else None
    training = Training(background, run.config, parts.validation, resume)
    scorer = derived.scorer(run.dataset_id, run.split)
    # A final model has nothing held out to calibrate its ranges on, but its source had.
    source = runs.find(run.source_id) if run.source_id else None
    intervals = runs.intervals(source) if source and source.has_model else None
    first = len(training.history)
    next_checkpoint = time.monotonic() + _CHECKPOINT_SECONDS

    def save() -> None:
        checkpoint = training.checkpoint()
        model = replace(checkpoint.model, intervals=intervals or checkpoint.model.intervals)
        runs.save(run_id, replace(checkpoint, model=model), scorer.score(model.factors))

    def on_epoch(epoch: Epoch) -> None:
        nonlocal next_checkpoint
        context.report(
            epoch.number / run.config.epochs,
            _progress_text(training.history[first:], run.config.epochs),
            history=training.history,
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
        run = runs.get(run_id)
        if not derived.file(run, then).exists():
            context.submit(derive, Lane.SIDE, run_id=run_id, checkpoint=run.checkpoint, need=then)


def derive(context: JobContext, run_id: int, checkpoint: str, need: Need) -> None:
    """The checkpoint tells this job apart from the same for the run before it was continued."""
    context.derived.make(context.store.runs.get(run_id), need, context.step)


def _progress_text(epochs: list[Epoch], total: int) -> str:
    text = f"Epoch {epochs[-1].number} of {total}"
    if len(epochs) == 1:  # the first one's time includes setting up
        return text
    pace = (epochs[-1].seconds - epochs[0].seconds) / (len(epochs) - 1)
    left = pace * (total - epochs[-1].number)
    return f"{text}, about " + (
        f"{left / 60:.0f} min left" if left > 90 else f"{left + 0.5:.0f} s left"
    )
