"""What does this slider do? One setting across its range, or a map of two."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from mfcore.charts.tuning import heat_map, placed, sweep_curves
from mfcore.store.datasets import Dataset
from mfcore.store.searches import Ending, Search, Trial
from mfcore.tuning import wording
from mfcore.tuning.trials import best_trial
from mfcore.ui.clicks import on_click
from mfcore.ui.tune import adopting, controls, history
from mfcore.ui.widgets import show_chart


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
        elif trials := history.follow(search, partial(_show_chart, dataset, search)):
            _show_choice(search, trials)
            st.caption(wording.region_meanings(search.plan, trials))
            held = wording.held_settings(search.plan, dataset.kind)
            st.caption(history.describe(search) + (held and f" The rest stayed at {held}."))


def _show_chart(dataset: Dataset, search: Search, trials: list[Trial]) -> None:
    plan = search.plan
    headline = wording.grid_headline(trials, dataset.kind) if trials else "Training the first."
    st.markdown(f"**{headline}**")
    if len(plan.grid) == 1:
        show_chart(sweep_curves(plan, trials, dataset.kind), f"Score by setting. {headline}")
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
    adopting.move_sliders(search, trial)
    st.session_state[f"applied {search.id}"] = trial


def _applied(search: Search) -> Trial | None:
    return st.session_state.get(f"applied {search.id}")


def _show_choice(search: Search, trials: list[Trial]) -> None:
    applied, best = _applied(search), best_trial(trials)
    with st.container(horizontal=True, vertical_alignment="center"):
        if applied:
            adopting.train_button("Train with these", search, applied)
        if best and best != applied:
            st.button("Use the best", icon=":material/star:", on_click=_choose, args=(search, best))
        if applied:
            st.markdown(f"Sliders moved to :green-badge[{wording.settings_text(applied.settings)}]")
        elif best and len(search.plan.grid) > 1:
            st.markdown("Or click any cell to move the Train page's sliders there.")
