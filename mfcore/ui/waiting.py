"""Showing a job's progress, and holding a page back until what it needs is there."""

from collections.abc import Callable

import streamlit as st

from mfcore.evaluation.wording import counted
from mfcore.fitting.model import Model
from mfcore.jobs.context import Lane, Task, task_name
from mfcore.jobs.lists import prepare_ranking
from mfcore.store.jobs import Job, State
from mfcore.store.runs import Run
from mfcore.ui import selection, studio
from mfcore.ui.access import can_edit
from mfcore.ui.actions import action, show_notices
from mfcore.ui.text import plain

TICK_SECONDS = 0.25
# Up to here, learning the ranking stage on the spot is quicker than waiting for a worker.
_RANK_ON_THE_SPOT = 150_000


@st.fragment(run_every=TICK_SECONDS)
def follow_job(job_id: int, draw: Callable[[Job], None] | None = None) -> None:
    """An active job's progress bar and Stop button. Reruns the whole page when the job ends.

    `draw` adds live content under the bar.
    """
    jobs = studio.store().jobs
    job = jobs.get(job_id)
    if not job.state.active:
        st.rerun()
    show_notices()
    if trouble := studio.supervisor().trouble:
        st.warning(plain(f"{trouble} This page goes on by itself when there is room."))
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(min(1.0, job.progress.get("fraction", 0.0)), text=plain(_status(job)))
        if can_edit():
            st.button(
                "Stop",
                key=f"stop-{job_id}",
                icon=":material/stop:",
                disabled=job.stop_requested,
                on_click=action(jobs.request_stop, job_id),
            )
    if draw:
        draw(job)


def _status(job: Job) -> str:
    if job.stop_requested:
        return "Stopping"
    if job.state is State.QUEUED and (ahead := studio.store().jobs.ahead_of(job.id)):
        return f"Waiting in the queue, behind {counted(ahead, 'other job')}"
    return str(job.progress.get("text", "Starting"))


def require_run() -> Run:
    """The current run, captioned. Without a usable one, the page says what to do and ends."""
    run = selection.current_run()
    if run and run.has_model and not run.state.active:
        selection.run_caption(run)
        return run
    if run and run.state.active and run.job_id is not None:
        st.info(plain(f"{run.label} is still training. This page fills in when it ends."))
        follow_job(run.job_id)
        st.stop()
    if run is None:
        st.info("There is no model for this data yet. Training one takes one click.")
    else:
        reason = "diverged" if run.diverged else "ended before it had learned anything"
        st.info(
            plain(f"{run.label} {reason}, so it has no model. Train again, or pick another run.")
        )
    st.page_link("pages/train.py", label="Go to Train", icon=":material/model_training:")
    st.stop()


def require_unchanged(run: Run) -> None:
    """For a fragment: draw the whole page anew if another tab has deleted or continued its run."""
    latest = studio.store().runs.find(run.id)
    if latest is None or latest.checkpoint != run.checkpoint:
        st.rerun()


def ranked_model(run: Run) -> Model | None:
    """The model, ready for lists; or None, with the progress of making it so shown instead."""
    store = studio.store()
    small = store.datasets.get(run.dataset_id).rating_count <= _RANK_ON_THE_SPOT
    on_the_spot = small or store.database.read_only
    if on_the_spot or prepared(
        run, prepare_ranking, lambda: store.runs.has_ranking(run), "the lists"
    ):
        return studio.model(run)
    return None


def prepared(run: Run, task: Task, is_ready: Callable[[], bool], what: str) -> bool:
    """Whether `task(run_id=…)` has done its work. Until it has, this shows its progress."""
    if is_ready():
        return True
    key = f"{task_name(task)} {studio.run_key(run)}"
    if key not in st.session_state:
        st.session_state[key] = studio.supervisor().submit(task, Lane.SIDE, run_id=run.id)
    job = studio.store().jobs.get(st.session_state[key])
    if job.state.active:
        follow_job(job.id)
    elif is_ready():
        return True
    else:
        st.warning(plain(f"Preparing {what} ended early. {job.message}"))
        st.button(f"Prepare {what}", on_click=st.session_state.pop, args=(key,))
    return False
