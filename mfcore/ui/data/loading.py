"""One visitor's load: starting it, following it, and what came of it."""

from dataclasses import asdict, replace

import streamlit as st

from mfcore.data.reading.understanding import Understanding
from mfcore.errors import UserError
from mfcore.jobs.context import Lane, task_name
from mfcore.jobs.loading import Outcome, Request, discard_uploads, load, load_task
from mfcore.store.jobs import State
from mfcore.ui import address, selection, studio
from mfcore.ui.access import can_edit
from mfcore.ui.actions import notify
from mfcore.ui.data import choices
from mfcore.ui.text import plain
from mfcore.ui.waiting import follow_job

_SETBACK = "load setback"


def can_load() -> bool:
    return can_edit() and not studio.store().database.read_only


def followed() -> dict[str, str]:
    """This visitor's load is in the address, where a refresh or the next server finds it."""
    return address.kept("load", ("loading",))


def start(request: Request) -> None:
    """Load a small file on the spot, and any other in a worker. Reruns the page."""
    st.session_state.pop(_SETBACK, None)
    try:
        if request.is_quick:
            _finish(request, load(studio.store(), request))
        else:
            job_id = studio.supervisor().submit(load_task, Lane.SIDE, **asdict(request))
            followed()["loading"] = str(job_id)
    except UserError as error:
        refuse(request, str(error))
    st.rerun()


def refuse(request: Request, problem: str) -> None:
    _finish(request, Outcome(problem=problem))
    st.rerun()


def show() -> None:
    """The progress of all loads, and whatever kept this visitor's last one from ending well."""
    if not can_load():
        return
    jobs = studio.store().jobs
    active = [job.id for job in jobs.active() if job.task == task_name(load_task)]
    for job_id in active:
        follow_job(job_id)
    own = address.number(followed().get("loading"))
    if own is not None and own not in active:
        followed().clear()
        if (job := jobs.find(own)) and job.task == task_name(load_task):
            problem = "Loading was stopped." if job.state is State.STOPPED else job.message
            if job.state is State.INTERRUPTED:
                problem += " Load the file again."
            _finish(Request(**job.arguments), Outcome(**job.result or {"problem": problem}))
        st.rerun()
    if _SETBACK in st.session_state:
        _show_setback(*st.session_state[_SETBACK])


def dismiss() -> None:
    if setback := st.session_state.pop(_SETBACK, None):
        discard_uploads(studio.store(), setback[0])


def _finish(request: Request, outcome: Outcome) -> None:
    if outcome.dataset_id is None:
        st.session_state[_SETBACK] = (request, outcome)
        return
    selection.select_dataset(outcome.dataset_id)
    if any(dataset.id == request.replaces for dataset in studio.store().datasets.all()):
        notify("This is a new data set. The earlier one is kept as it was.")


def _show_setback(request: Request, outcome: Outcome) -> None:
    understood = Understanding(**outcome.understood)
    with st.container(border=True):
        if outcome.answers:
            st.info(plain(outcome.problem), title=plain(f"A question about {request.name}"))
        else:
            st.error(plain(outcome.problem), title=plain(f"{request.name} was not loaded"))
        with st.container(horizontal=True):
            for label, answer in outcome.answers.items():
                if st.button(plain(label)):
                    start(request.answered(outcome.keyword, answer))
            st.button("Cancel" if outcome.answers else "Close", type="tertiary", on_click=dismiss)
        if understood.first_rows or understood.members or (outcome.understood and request.choices):
            with st.expander("See the file, and change how it is read"):
                changed = choices.show(understood, request.choices, str(request.sources["ratings"]))
            if changed is not None:
                start(replace(request, choices=changed))
