"""The Tune page's left side: what to search for, and the button that starts it."""

from dataclasses import replace
from typing import Any

import streamlit as st

from mfcore.model.config import NUMBERS
from mfcore.present.tuning import held_settings, setting_name
from mfcore.tuning.plans import Plan
from mfcore.tuning.space import map_grid, sweep_grid, tunable
from mfcore.ui.access import can_edit
from mfcore.ui.actions import action
from mfcore.ui.selection import sliders
from mfcore.ui.session import session
from mfcore.ui.studio import workspace
from mfcore.ui.train.controls import pick_method
from mfcore.workspace import Dataset

BUDGETS = {10: "10 s", 30: "30 s", 120: "2 min", 600: "10 min", 3600: "1 h"}
_FOLDS = {1: "Off", 3: "3 folds", 5: "5 folds", 10: "10 folds"}


def for_search(dataset: Dataset) -> int:
    """Returns the time budget, in seconds."""
    plan = _plan()
    seconds = st.select_slider(
        "Time budget",
        BUDGETS,
        30,
        format_func=BUDGETS.__getitem__,
        key="time budget",
        persist_state="session",
        help="How long to search. You can stop sooner, or go on afterwards.",
    )
    *others, last = map(setting_name, tunable(plan.config))
    note = f"Tries many values of {', '.join(others)} and {last}, and drops hopeless ones early."
    _start_button("Find good settings", dataset, plan, note, seconds)
    return seconds


def for_sweep(dataset: Dataset) -> None:
    plan = _plan()
    names = list(tunable(plan.config))
    name = st.selectbox("Slider", names, format_func=lambda name: NUMBERS[name].label, key="swept")
    grid = sweep_grid(plan.config, name)
    note = f"{NUMBERS[name].help} {_held(plan, grid)}"
    _start_button("Try its whole range", dataset, replace(plan, grid=grid), note)


def for_map(dataset: Dataset) -> None:
    plan = _plan()
    grid = map_grid(plan.config)
    note = _held(plan, grid) or "This method has no regularization, so epochs stand in."
    _start_button("Draw the map", dataset, replace(plan, grid=grid), f"One model a cell. {note}")


def _plan() -> Plan:
    config, split = sliders(for_tuning=True)
    pick_method(config.method)
    folds = st.selectbox(
        "Cross-validation",
        _FOLDS,
        format_func=_FOLDS.__getitem__,
        key="folds",
        persist_state="session",
        help="Deals all but the test ratings at random into this many folds, and checks on each "
        "in turn. That many times slower, but steadier, and it shows how much a score varies.",
    )
    return Plan(config, split, folds)


def _held(plan: Plan, grid: dict[str, Any]) -> str:
    held = held_settings(replace(plan, grid=grid))
    return held and f"The rest will stay at {held}."


def _start_button(label: str, dataset: Dataset, plan: Plan, note: str, seconds: int = 0) -> None:
    st.button(
        label,
        type="primary",
        icon=":material/play_arrow:",
        width="stretch",
        disabled=not can_edit(),
        on_click=action(_start, dataset, plan, seconds),
    )
    st.caption(note if can_edit() else "This link is for viewing, so it can't start a search.")


def _start(dataset: Dataset, plan: Plan, seconds: int) -> None:
    if can_edit():
        session().chosen.searches[len(plan.grid)] = workspace().start_search(
            dataset.id, plan, seconds
        )
