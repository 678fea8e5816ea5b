"""Find good settings: the best so far, live; then the winner and what mattered."""

from functools import partial

import pandas as pd
import streamlit as st

from mfcore.model.config import NUMBERS
from mfcore.present import tuning as wording
from mfcore.present.charts.tuning import importance_bars, search_progress
from mfcore.tuning.plans import Ending, Plan, Trial
from mfcore.tuning.space import MOST_TRIALS
from mfcore.tuning.trials import best_trial
from mfcore.ui.access import can_edit
from mfcore.ui.actions import action
from mfcore.ui.studio import workspace
from mfcore.ui.tune import controls, history
from mfcore.ui.widgets import show_chart
from mfcore.workspace import Dataset, Search, State


def show(dataset: Dataset) -> None:
    left, right = st.columns([1, 2], gap="large")
    with left:
        seconds = controls.for_search(dataset)
        search = history.chosen(dataset, axes=0)
    with right:
        if search is None:
            st.header("Let the computer move the sliders", anchor=False)
            st.write(
                "It trains one model after another, learns from each which settings are worth "
                "trying next, and shows the best so far. The test part stays out of it, so the "
                "winner's final score is an honest one."
            )
        elif trials := history.follow(search, partial(_show_progress, search.plan)):
            _show_ending(search, trials, seconds)


def _show_progress(plan: Plan, trials: list[Trial]) -> None:
    headline = wording.search_headline(trials, plan) if trials else "Trying your settings."
    st.markdown(f"**{headline}**")
    if best := best_trial(trials):
        winner = wording.settings_text(best.settings)
        st.markdown(f":green-badge[{winner}] :small[{wording.trial_tally(trials)}]")
    show_chart(search_progress(plan, trials), f"The score of each trial. {headline}")


def _show_ending(search: Search, trials: list[Trial], seconds: int) -> None:
    with st.container(horizontal=True):
        if best := best_trial(trials):
            history.train_button("Train with the winner", search, best)
        if can_edit() and search.state is State.FINISHED and len(trials) < MOST_TRIALS:
            st.button(
                f"Search {controls.BUDGETS[seconds]} more",
                icon=":material/more_time:",
                on_click=action(
                    workspace().resume_search,
                    search.id,
                    max(search.seconds, trials[-1].elapsed) + seconds,
                ),
            )
    st.caption(
        f"{history.describe(search)} {wording.fold_agreement(trials)} The best of many trials "
        "flatters itself a little; training it gives the honest test score."
    )
    if search.importances:
        headline = wording.importance_headline(search.importances, len(trials))
        st.markdown(f"**{headline}**")
        show_chart(importance_bars(search.importances), headline)
    else:
        st.caption("Search for longer to see which settings matter.")
    listing = st.expander("Every trial", key="trial list", on_change="rerun")
    if listing.open:
        table = _trial_table(search.plan, trials)
        listing.dataframe(table, hide_index=True, alt="Every trial, the best first")


def _trial_table(plan: Plan, trials: list[Trial]) -> pd.DataFrame:
    ranked = sorted(
        enumerate(trials, start=1), key=lambda n: (n[1].ending is not Ending.FINISHED, n[1].loss)
    )
    return pd.DataFrame(
        {
            "Trial": number,
            wording.metric_of(plan).label: wording.score_text(trial) if trial.fold_losses else "",
            **{NUMBERS[name].label: value for name, value in trial.settings.items()},
            "Outcome": str(trial.ending),
        }
        for number, trial in ranked
    )
