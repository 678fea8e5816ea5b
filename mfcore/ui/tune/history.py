"""Which search a visitor is looking at, and what every kind shows while it runs or is cut short.

A kind of search is told by its grid's axes: 0 for Optuna's, 1 for a sweep, 2 for a map.
"""

import time
from collections.abc import Callable
from functools import lru_cache, partial

import streamlit as st

from mfcore.model.registry import LABELS
from mfcore.present.tuning import setting_name
from mfcore.tuning.plans import Trial
from mfcore.ui.access import can_edit
from mfcore.ui.actions import action, pick
from mfcore.ui.selection import move_sliders, select_run
from mfcore.ui.session import session
from mfcore.ui.studio import workspace
from mfcore.ui.text import plain
from mfcore.ui.waiting import follow_job
from mfcore.workspace import Dataset, Search, State

# Redrawing a chart on every tick would take most of a core away from the search.
_REDRAW_SECONDS = 1.0


def chosen(dataset: Dataset, axes: int) -> Search | None:
    """At first the newest of its kind. Draws a picker if there are several."""
    stored = workspace().searches.all(dataset.id)
    searches = {search.id: search for search in stored if len(search.plan.grid) == axes}
    if not searches:
        return None
    shown = session().chosen.searches
    if shown.get(axes) not in searches:
        shown[axes] = max(searches)
    if len(searches) > 1:
        labels = {search.id: _label(search) for search in searches.values()}
        pick("Show", labels, shown[axes], partial(shown.__setitem__, axes))
    search = searches[shown[axes]]
    if can_edit():
        st.button(
            "Name or delete this search",
            icon=":material/edit:",
            type="tertiary",
            on_click=_manage,
            args=(search,),
        )
    return search


@st.dialog("Name or delete this search")
def _manage(search: Search) -> None:
    with st.form("search name", border=False):
        name = st.text_input("Name", search.name, max_chars=100, placeholder=f"Search {search.id}")
        with st.container(horizontal=True):
            if st.form_submit_button("Save", type="primary"):
                workspace().searches.rename(search.id, name.strip())
                st.rerun()
            if st.form_submit_button("Delete for good", icon=":material/delete:"):
                workspace().searches.remove(search.id)
                st.rerun()
    st.caption("Deleting removes its trials. Runs that were trained from it stay.")


def follow(search: Search, draw: Callable[[list[Trial]], None]) -> list[Trial]:
    """Draws the trials, live while they come. Returns them once the search has ended."""
    searches = workspace().searches
    if search.state.active and search.job_id is not None:
        # Unchanged trials give an unchanged chart, which the browser leaves alone.
        latest = lru_cache(maxsize=1)(lambda moment: searches.trials(search.id))
        follow_job(search.job_id, lambda job: draw(latest(time.monotonic() // _REDRAW_SECONDS)))
        return []
    if search.state is not State.FINISHED:
        _show_early_end(search)
    if trials := searches.trials(search.id):
        draw(trials)
    return trials


def describe(search: Search) -> str:
    plan = search.plan
    scored = f"{plan.folds}-fold cross-validation" if plan.folds > 1 else "the validation part"
    return f"{plain(_label(search))} · Scored on {scored}; the test part is never used."


def _show_early_end(search: Search) -> None:
    if search.state is State.FAILED:
        st.error(plain(search.message))
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(plain(f"{search.state.capitalize()}. {search.message} What was tried is kept."))
        if can_edit():
            st.button(
                "Resume",
                icon=":material/resume:",
                on_click=action(workspace().resume_search, search.id, search.seconds),
            )


def _label(search: Search) -> str:
    plan = search.plan
    words = [
        LABELS[plan.config.method],
        " × ".join(map(setting_name, plan.grid)),
    ]
    return f"{search.name or f'Search {search.id}'}: {', '.join(filter(None, words))}"


def train_button(label: str, search: Search, trial: Trial) -> None:
    """Takes a trial's settings over to the Train page."""
    if can_edit() and st.button(label, icon=":material/model_training:"):
        settings = trial.config(search.plan), search.plan.split
        move_sliders(*settings)
        select_run(workspace().start_run(search.dataset_id, *settings))
        st.switch_page("pages/train.py")
