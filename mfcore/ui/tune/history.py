"""Which search a visitor is looking at, and what every kind shows while it runs or is cut short.

A kind of search is told by its grid's axes: 0 for Optuna's, 1 for a sweep, 2 for a map.
"""

import time
from collections.abc import Callable
from functools import lru_cache, partial

import streamlit as st

from mfcore.jobs.tuning import resume_search
from mfcore.model.config import CHOICES
from mfcore.store.datasets import Dataset
from mfcore.store.jobs import State
from mfcore.store.searches import Search, Trial
from mfcore.tuning.wording import setting_name
from mfcore.ui import studio
from mfcore.ui.access import can_edit
from mfcore.ui.actions import action
from mfcore.ui.controlled import controlled
from mfcore.ui.text import plain
from mfcore.ui.waiting import follow_job

# Redrawing a chart on every tick would take most of a core away from the search.
_REDRAW_SECONDS = 1.0


def choose(dataset: Dataset, axes: int, search_id: int) -> None:
    st.session_state[_key(dataset, axes)] = search_id


def chosen(dataset: Dataset, axes: int) -> Search | None:
    """At first the newest of its kind. Draws a picker if there are several."""
    stored = studio.store().searches.all(dataset.id)
    searches = {search.id: search for search in stored if len(search.plan.grid) == axes}
    if not searches:
        return None
    key = _key(dataset, axes)
    if st.session_state.get(key) not in searches:
        st.session_state[key] = max(searches)
    if len(searches) > 1:
        st.selectbox(
            "Show",
            searches,
            list(searches).index(st.session_state[key]),
            lambda id_: _label(searches[id_]),
            **controlled(key, st.session_state[key], partial(choose, dataset, axes)),
        )
    return searches[st.session_state[key]]


def follow(search: Search, draw: Callable[[list[Trial]], None]) -> list[Trial]:
    """Draws the trials, live while they come. Returns them once the search has ended."""
    searches = studio.store().searches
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
    return f"{_label(search)} · Scored on {scored}; the test part is never used."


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
                on_click=action(resume_search, studio.supervisor(), search.id, search.seconds),
            )


def _label(search: Search) -> str:
    plan = search.plan
    words = [
        CHOICES["method"].options[plan.config.method],
        " × ".join(map(setting_name, plan.grid)),
    ]
    return f"Search {search.id}: {', '.join(filter(None, words))}"


def _key(dataset: Dataset, axes: int) -> str:
    return f"search {dataset.id} {axes}"
