"""The Evaluate page: an honest report card."""

import numpy as np
import pandas as pd
import streamlit as st

from mfcore.evaluation.report_card import ReportCard
from mfcore.metrics.metric import Lists, Metric, Predictions, metrics_of
from mfcore.present.charts.report_card import activity_figure, agreement_figure, score_bars
from mfcore.present.verdict import headline, labelled, lists_headline
from mfcore.text import counted
from mfcore.ui.picks import with_detail
from mfcore.ui.selection import current_dataset
from mfcore.ui.studio import workspace
from mfcore.ui.text import plain
from mfcore.ui.waiting import is_ready
from mfcore.ui.widgets import show_chart, show_open_tab
from mfcore.workspace import Dataset, Need, Run

_WHISKERS = "The whiskers show how far a score could move with other users (95% interval)."


def show(run: Run) -> None:
    if run.scores is None or run.scores.part is None:
        st.info("This run learned from all the ratings, so none are left to test it on.")
        st.page_link("pages/runs.py", label="Pick another run", icon=":material/history:")
        return
    if not is_ready(run, Need.CARD, "the report card"):
        return
    dataset, card = current_dataset(), workspace().card(run)
    headlines = [headline(run.scores, dataset.scale)] * (not card.errors.empty)
    st.markdown(
        "  \n".join(f"**{plain(each)}**" for each in [*headlines, lists_headline(card.lists)])
    )
    what = counted(run.scores.count, dataset.feedback.words.noun)
    st.caption(
        f"Measured on the test part: {what} that played no part in training."
        if run.scores.part == "test"
        else f"Measured on the validation part ({what}). It also chose the best epoch and set "
        "the ranges, so these scores flatter the model a little."
    )
    _show_details(card, dataset)


@st.fragment
def _show_details(card: ReportCard, dataset: Dataset) -> None:
    if card.errors.empty:
        _show_lists(card, dataset)
        return
    views = {
        "Predicted ratings": _show_errors,
        "Top-ten lists": _show_lists,
        "Where it goes wrong": _show_weak_spots,
    }
    show_open_tab(views, card, dataset, key="report card view")


def _certainty(row: pd.Series, rival: str) -> str:
    if row["lead_low"] > 0:
        return f":green-badge[Clear lead] The lead over {rival} is too large to be chance."
    if row["lead_high"] < 0:
        return f":red-badge[Behind] The model does worse than {rival}, and not by chance."
    return f":orange-badge[Too close to call] The difference from {rival} could be chance."


def _show_errors(card: ReportCard, dataset: Dataset) -> None:
    unit, biases = dataset.scale.unit, card.errors.iloc[1]
    left, right = st.columns(2, gap="large")
    with left:
        st.header(
            "How far off it is",
            anchor=False,
            help="Biases only knows which users are generous and which items please everyone, "
            f"but nothing of anyone's taste. Misses are in {unit}. {_WHISKERS}",
        )
        st.markdown(_certainty(biases, "biases alone"))
        errors = labelled(card.errors, dataset.feedback)
        described = ". ".join(_described(errors, each) for each in metrics_of(Predictions))
        show_chart(score_bars(errors), described)
    with right:
        st.header("Predicted against actual", anchor=False)
        st.caption("Where the green line follows the dashes, a prediction is right on average.")
        show_chart(agreement_figure(card.agreement), "Actual ratings by predicted rating")
    st.header("How often its ranges hold", anchor=False)
    if card.ranges.empty:
        st.caption("This run has no ranges, since it was trained without a validation part.")
    with st.container(horizontal=True):
        for level, held, width in card.ranges.itertuples(index=False):
            st.metric(
                f"Ranges meant to hold {level:.0%}",
                f"held {held:.1%}",
                f"{width:.1f} {unit} wide on average",
                delta_color="off",
                delta_arrow="off",
                help="Each prediction comes with a range. This is how often the true rating "
                "fell within it.",
                border=True,
            )


def _described(table: pd.DataFrame, metric: Metric) -> str:
    bars = (
        f"{row['name']} {metric.format.format(row[metric.name])}" for _, row in table.iterrows()
    )
    return f"{metric.label}: {', '.join(bars)}"


def _show_lists(card: ReportCard, dataset: Dataset) -> None:
    if card.lists.empty:
        st.info("Hold out more ratings on the Train page, and train again.")
        return
    lists, metrics = labelled(card.lists, dataset.feedback), metrics_of(Lists)
    picks, popular = lists.iloc[0], lists.iloc[-1]
    st.markdown(_certainty(popular, "the most popular items"))
    table = pd.DataFrame(
        {"Measure": [f"**{each.label}**" for each in metrics]}
        | {row["name"]: [_score(row, each) for each in metrics] for _, row in lists.iterrows()}
    )
    table[picks["name"]] = table[picks["name"]].str.replace(r"^(\S+)", r"**\1**", regex=True)
    st.table(table, border="horizontal", alt="Each measure of the lists, beside popularity")
    st.caption("  \n".join(f"**{each.label}:** {each.meaning}" for each in metrics))
    liked = dataset.feedback.words.liking.format(liked=dataset.scale.liked)
    st.caption(
        f"Lists of ten for {counted(int(picks['users']), 'user')}. Liking means {liked}. Nobody "
        "has tried everything that they would like, so all of these scores understate the "
        "truth: compare across a row. The small figures are 95% intervals."
    )


def _score(row: pd.Series, metric: Metric) -> str:
    text = "–" if np.isnan(row[metric.name]) else metric.format.format(row[metric.name])
    if f"{metric.name}_low" not in row:
        return text
    low, high = (metric.format.format(row[f"{metric.name}_{end}"]) for end in ("low", "high"))
    return with_detail(text, f"{low} to\u00a0{high}")


def _show_weak_spots(card: ReportCard, dataset: Dataset) -> None:
    for column, side in zip(st.columns(2, gap="large"), ("user", "item"), strict=True):
        with column:
            st.header(f"By how well it knows the {side}", anchor=False)
            show_chart(activity_figure(card.by_activity, side), f"Error by the {side}'s ratings")
    st.header("The biggest misses", anchor=False)
    config = st.column_config
    st.dataframe(
        card.biggest,
        hide_index=True,
        column_order=("predicted", "actual", "title", "user", "user_ratings", "item_ratings"),
        column_config={
            "user": config.TextColumn("User"),
            "title": config.TextColumn("Item", width="large"),
            "actual": config.NumberColumn("Their rating"),
            "predicted": config.NumberColumn("Predicted", format="%.2f"),
            "user_ratings": config.NumberColumn("User's ratings", help="In the training part."),
            "item_ratings": config.NumberColumn("Item's ratings", help="In the training part."),
        },
        alt="The held-out ratings that were predicted worst",
    )
