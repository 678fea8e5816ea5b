"""One visitor's load: starting it, following it, and what came of it."""

from dataclasses import replace

import streamlit as st

from mfcore.errors import UserError
from mfcore.ui.access import can_edit
from mfcore.ui.actions import notify
from mfcore.ui.data import choices
from mfcore.ui.selection import select_dataset
from mfcore.ui.session import session
from mfcore.ui.studio import workspace
from mfcore.ui.text import plain
from mfcore.ui.waiting import follow_job
from mfcore.workspace import Outcome, Request


def can_load() -> bool:
    return can_edit() and not workspace().is_read_only


def start(request: Request) -> None:
    """Reruns the page."""
    session().setback = None
    try:
        if isinstance(started := workspace().load(request), Outcome):
            _finish(request, started)
        else:
            session().loading = started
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
    visit, active = session(), workspace().active_loads()
    for job_id in active:
        follow_job(job_id)
    if visit.loading and visit.loading not in active:
        if ended := workspace().ended_load(visit.loading):
            _finish(*ended)
        visit.loading = None
        st.rerun()
    if visit.setback:
        _show_setback(*visit.setback)


def dismiss() -> None:
    if setback := session().setback:
        session().setback = None
        setback[0].discard_uploads(workspace().store)


def _finish(request: Request, outcome: Outcome) -> None:
    if outcome.dataset_id is None:
        session().setback = request, outcome
        return
    select_dataset(outcome.dataset_id)
    if any(dataset.id == request.replaces for dataset in workspace().datasets.all()):
        notify("This is a new data set. The earlier one is kept as it was.")


def _show_setback(request: Request, outcome: Outcome) -> None:
    understood = outcome.understood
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
        if understood.first_rows or understood.members or (understood.settled and request.choices):
            with st.expander("See the file, and change how it is read"):
                changed = choices.show(understood, request.choices, str(request.sources["ratings"]))
            if changed is not None:
                start(replace(request, choices=changed))
