"""One visitor's load: starting it, following it, and what came of it."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from mfcore.errors import UserError
from mfcore.reading.choices import Choices
from mfcore.ui.access import can_edit
from mfcore.ui.actions import notify
from mfcore.ui.data.choices import Form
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
    begin(request)
    st.rerun()


def preview(request: Request, choices: dict[str, Any]) -> None:
    Choices(**choices)  # what makes no sense is refused here, and the form stays
    begin(replace(request, choices=choices | {"confirmed": False}, is_previewed=True))


def begin(request: Request) -> None:
    session().setback = None
    try:
        if isinstance(started := workspace().load(request), Outcome):
            _finish(request, started)
        else:
            session().loading = started
    except UserError as error:
        _finish(request, Outcome(problem=str(error)))


def refuse(request: Request, problem: str) -> None:
    _finish(request, Outcome(problem=problem))
    st.rerun()


def show() -> bool:
    """The progress of all loads, and how this visitor's last one stands. True if it asks them."""
    if not can_load():
        return False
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
    return bool(visit.setback and not visit.setback[1].problem)


def dismiss() -> None:
    if setback := session().setback:
        session().setback = None
        setback[0].discard_uploads(workspace().store)


def _finish(request: Request, outcome: Outcome) -> None:
    if outcome.dataset_id is None:
        session().setback = request, outcome
        session().drawn["reading"].turn += 1  # new widgets, which show what came of it
        return
    select_dataset(outcome.dataset_id)
    kept = {each.id for each in workspace().datasets.all()} - {outcome.dataset_id}
    if request.replaces in kept:
        notify("This is a new data set. The earlier one is kept as it was.")


def _show_setback(request: Request, outcome: Outcome) -> None:
    understood, chosen = outcome.understood, request.choices | outcome.guesses
    with st.container(border=True):
        if outcome.answers:
            st.info(plain(outcome.problem), title=plain(f"A question about {request.name}"))
        elif outcome.problem:
            st.error(plain(outcome.problem), title=plain(f"{request.name} was not loaded"))
        else:
            st.subheader(plain(f"Is this how to read {request.name}?"), anchor=False)
            st.markdown(f"**{plain(understood.result)}** {plain(' '.join(understood.doubts))}")
        with st.container(horizontal=True):
            for label, answer in outcome.answers.items():
                if st.button(plain(label)):
                    start(request.answered(outcome.keyword, answer))
            if not outcome.problem and st.button("Yes, load it", type="primary"):
                start(replace(request, choices=chosen | {"confirmed": True}))
            is_error = outcome.problem and not outcome.answers
            st.button("Close" if is_error else "Cancel", type="tertiary", on_click=dismiss)
        if understood.first_rows or understood.members or (understood.settled and chosen):
            key = str(session().drawn["reading"].turn)
            Form(understood, chosen, key, partial(preview, request)).show(outcome.questions)
