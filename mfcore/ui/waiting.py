"""Showing a job's progress, and holding a page back until what it needs is there."""

from collections.abc import Callable

import streamlit as st

from mfcore.fitting.model import Model
from mfcore.present.settings import run_settings
from mfcore.text import counted
from mfcore.ui.access import can_edit
from mfcore.ui.actions import action, show_notices
from mfcore.ui.selection import current_dataset, current_run
from mfcore.ui.studio import workspace
from mfcore.ui.text import plain
from mfcore.workspace import Job, Need, Run, State

TICK_SECONDS = 0.25


@st.fragment(run_every=TICK_SECONDS)
def follow_job(job_id: int, draw: Callable[[Job], None] | None = None) -> None:
    """An active job's progress bar and Stop button. Reruns the whole page when the job ends.

    `draw` adds live content under the bar.
    """
    jobs = workspace().jobs
    job = jobs.get(job_id)
    if not job.state.active:
        st.rerun()
    show_notices()
    if trouble := workspace().supervisor.trouble:
        st.warning(plain(f"{trouble} This page goes on by itself when there is room."))
        return
    status = "Stopping" if job.stop_requested else job.progress.text
    if job.state is State.QUEUED and (ahead := jobs.ahead_of(job.id)):
        status = f"Waiting in the queue, behind {counted(ahead, 'other job')}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(min(1.0, job.progress.fraction), text=plain(status))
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


def require_run() -> Run:
    """The current run, captioned. Without a usable one, the page says what to do and ends."""
    run = current_run()
    if run and run.is_settled:
        st.caption(plain(f"{run.label} on {current_dataset().name} · {run_settings(run.config)}"))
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
    latest = workspace().runs.find(run.id)
    if latest is None or latest.checkpoint != run.checkpoint:
        st.rerun()


def is_ready(run: Run, need: Need, what: str = "the lists") -> bool:
    """Until it is, this shows the progress of making it so."""
    if (job := workspace().pending(run, need)) is None:
        return True
    if job.state.active or job.state is State.FINISHED:
        follow_job(job.id)
    else:
        st.warning(plain(f"Preparing {what} ended early. {job.message}"))
        st.button(f"Prepare {what}", on_click=action(workspace().pending, run, need, True))
    return False


def ranked_model(run: Run) -> Model | None:
    return workspace().model(run) if is_ready(run, Need.LISTS) else None
