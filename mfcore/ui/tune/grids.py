"""What does this slider do? One setting across its range, or a map of two."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from mfcore.present import tuning as wording
from mfcore.present.charts.tuning import heat_map, placed, sweep_curves
from mfcore.tuning.plans import Ending, Trial
from mfcore.tuning.trials import best_trial
from mfcore.ui.actions import action, on_click
from mfcore.ui.selection import move_sliders, sliders
from mfcore.ui.session import session
from mfcore.ui.tune import controls, history
from mfcore.ui.widgets import show_chart
from mfcore.workspace import Dataset, Search


def show_sweep(dataset: Dataset) -> None:
    invitation = (
        "Pick a slider, and a model is trained at each of its positions. Where the error on the "
        "training ratings keeps falling but that on new ratings rises, the model is memorizing."
    )
    _show(dataset, 1, controls.for_sweep, "See one slider from end to end", invitation)


def show_map(dataset: Dataset) -> None:
    invitation = (
        "K gives a model room, and regularization holds it back. The map shows where they "
        "balance, where the model overfits and where it underfits. Click any cell to use it."
    )
    _show(dataset, 2, controls.for_map, "See two sliders at once", invitation)


def _show(
    dataset: Dataset, axes: int, ask: Callable[[Dataset], None], heading: str, invitation: str
) -> None:
    left, right = st.columns([1, 2], gap="large")
    with left:
        ask(dataset)
        search = history.chosen(dataset, axes)
    with right:
        if search is None:
            st.header(heading, anchor=False)
            st.write(invitation)
        elif trials := history.follow(search, partial(_show_chart, search)):
            _show_choice(search, trials)
            st.caption(wording.fit_meanings(trials))
            held = wording.held_settings(search.plan)
            st.caption(history.describe(search) + (held and f" The rest stayed at {held}."))


def _show_chart(search: Search, trials: list[Trial]) -> None:
    plan = search.plan
    headline = wording.grid_headline(trials, plan) if trials else "Training the first."
    st.markdown(f"**{headline}**")
    if len(plan.grid) == 1:
        show_chart(sweep_curves(plan, trials), f"Score by setting. {headline}")
        return
    st.echarts_chart(
        heat_map(plan, trials, _applied(search)),
        height=390,
        renderer="svg",
        alt=f"A heat map of validation scores. {headline}",
        **on_click(f"heat map {search.id}", partial(_apply, search, trials)),
    )


def _apply(search: Search, trials: list[Trial], series: int, place: int) -> None:
    width = len(next(iter(search.plan.grid.values())))
    for cell in placed(search.plan, trials):
        if (cell.row, cell.column) == divmod(place, width) and cell.trial.ending is Ending.FINISHED:
            _choose(search, cell.trial)


def _choose(search: Search, trial: Trial) -> None:
    move_sliders(trial.config(search.plan), search.plan.split)
    session().chosen.applied[search.id] = trial


def _applied(search: Search) -> Trial | None:
    """Only while the sliders are still there."""
    trial = session().chosen.applied.get(search.id)
    return trial if trial and sliders() == (trial.config(search.plan), search.plan.split) else None


def _show_choice(search: Search, trials: list[Trial]) -> None:
    applied, best = _applied(search), best_trial(trials)
    with st.container(horizontal=True, vertical_alignment="center"):
        if applied:
            history.train_button("Train with these", search, applied)
        if best and best != applied:
            st.button(
                "Use the best", icon=":material/star:", on_click=action(_choose, search, best)
            )
        if applied:
            st.markdown(f"Sliders moved to :green-badge[{wording.settings_text(applied.settings)}]")
        elif best and len(search.plan.grid) > 1:
            st.markdown("Or click any cell to move the Train page's sliders there.")
