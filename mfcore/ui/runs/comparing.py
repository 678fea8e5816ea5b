"""Several runs side by side."""

from collections import Counter

import pandas as pd
import streamlit as st

from mfcore.present.charts.comparison import overlaid_curves
from mfcore.present.settings import settings_by_label
from mfcore.text import spoken
from mfcore.ui.access import can_edit
from mfcore.ui.runs import deleting, judging
from mfcore.ui.studio import workspace
from mfcore.ui.text import plain
from mfcore.ui.waiting import ranked_model, require_unchanged
from mfcore.ui.widgets import pick_user, show_chart, show_open_tab
from mfcore.workspace import Run

MOST_COMPARED = 8
_MOST_LISTS = 4

type Names = dict[int, str]


def show(runs: list[Run]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(f"Comparing {len(runs):,} runs", anchor=False)
        if can_edit():
            deleting.show_button(runs)
    if len(runs) > MOST_COMPARED:
        st.info(f"Up to {MOST_COMPARED} runs can be compared at once. Untick some.")
        return
    times_used = Counter(run.label for run in runs)
    names = {
        run.id: run.label if times_used[run.label] == 1 else f"{run.label} (run {run.id})"
        for run in runs
    }
    judging.show(runs, names)
    _show_views(runs, names)


@st.fragment
def _show_views(runs: list[Run], names: Names) -> None:
    for run in runs:
        require_unchanged(run)
    views = {"Curves": _show_curves, "Settings": _show_settings, "One user's lists": _show_lists}
    show_open_tab(views, runs, names, key="compare", bind="query-params")


def _show_curves(runs: list[Run], names: Names) -> None:
    metrics = {workspace().datasets.get(run.dataset_id).metric for run in runs}
    if len(metrics) > 1:
        st.info("Ratings and counts are scored in different ways, so they can't share a chart.")
        return
    with st.container(horizontal=True, gap="medium"):
        with_train = st.toggle("Train error too", help="Dotted. Solid lines are validation.")
        by_time = st.toggle("Against time", help="Seconds of training in place of epochs.")
    histories = {run.id: workspace().runs.history(run.id) for run in runs}
    figure = overlaid_curves(histories, names, metrics.pop(), with_train, by_time)
    show_chart(figure, "The runs' learning curves, overlaid")


def _show_settings(runs: list[Run], names: Names) -> None:
    datasets = workspace().datasets
    table = pd.DataFrame(
        [
            {"Data": datasets.get(run.dataset_id).name} | settings_by_label(run.config, run.split)
            for run in runs
        ],
        index=[plain(name) for name in names.values()],
    ).T.fillna("Not used")
    differs = table.nunique(axis="columns") > 1
    if differs.any():
        st.table(table[differs].map(plain), border="horizontal", alt="The settings that differ")
    else:
        st.markdown("These runs have the very same settings.")
    shared = [f"{label}: {value}" for label, value in table[~differs].iloc[:, 0].items()]
    if shared:
        st.caption(plain(f"The same in all: {' · '.join(shared)}"))


def _show_lists(runs: list[Run], names: Names) -> None:
    runs = [run for run in runs if run.is_settled]
    if len({run.dataset_id for run in runs}) != 1:
        st.info("Lists can be set side by side only for runs with a model, on the same data.")
        return
    if len(runs) > _MOST_LISTS:
        st.caption(f"There is room for the newest {_MOST_LISTS} of these runs.")
        runs = runs[-_MOST_LISTS:]
    ratings = workspace().ratings(runs[0].dataset_id)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        user = pick_user(ratings)
        summary = st.empty()
    models = {run.id: model for run in runs if (model := ranked_model(run))}
    if len(models) < len(runs):
        return
    lists = {run_id: model.recommend(user) for run_id, model in models.items()}
    first = next(iter(lists.values()))
    everywhere = set(first["item"]).intersection(*(picks["item"] for picks in lists.values()))
    agreement = f"{len(everywhere)} of the {len(first)} picks are on every list."
    if len(everywhere) < len(first):
        agreement += " The others are in bold."
    summary.markdown(plain(first.attrs["note"] or agreement))
    if first.empty:
        return
    score = ratings.feedback.words.format
    columns = {
        plain(names[run_id]): {
            place: ("{} :gray[{}]" if pick.item in everywhere else "**{}** :gray[{}]").format(
                plain(spoken(pick.title)).strip(), score.format(pick.predicted)
            )
            for place, pick in enumerate(picks.itertuples(), start=1)
        }
        for run_id, picks in lists.items()
    }
    st.table(pd.DataFrame(columns).fillna(""), border="horizontal", alt="Each run's top picks")
    st.caption(f"In grey: the {ratings.feedback.words.prediction}.")
