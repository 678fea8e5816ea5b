"""The Evaluate page: an honest report card."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from mfcore.evaluation.report_card import ReportCard
from mfcore.metrics.metric import METRICS, Lists, Metric, Predictions, metrics_of
from mfcore.present.backtest import (
    BACKTEST_METHOD,
    SIGNALS,
    audience_words,
    backtest_headline,
    list_names,
    period_words,
)
from mfcore.present.charts.backtest import backtest_bars
from mfcore.present.charts.report_card import activity_figure, agreement_figure, score_bars
from mfcore.present.verdict import (
    SIMPLE_LISTS,
    headline,
    labelled,
    lists_headline,
    strongest_simple,
    too_little,
)
from mfcore.text import counted, spoken
from mfcore.ui.picks import offer_retraining, with_detail
from mfcore.ui.selection import current_dataset
from mfcore.ui.studio import workspace
from mfcore.ui.text import plain
from mfcore.ui.waiting import is_ready
from mfcore.ui.widgets import show_chart, show_open_tab
from mfcore.workspace import Dataset, Need, Run

_WHISKERS = "The whiskers show how far a score could move with other users (95% interval)."


def show(run: Run) -> None:
    dataset = current_dataset()
    views = {"Backtest": _show_backtest} if dataset.has_times else {}
    if dataset.feedback.is_explicit:
        views["Predicted ratings"] = partial(_show_card, _show_errors)
    views["Top-ten lists"] = partial(_show_card, _show_lists)
    if dataset.feedback.is_explicit:
        views["Where it goes wrong"] = partial(_show_card, _show_weak_spots)
    show_open_tab(views, run, dataset, key="card", bind="query-params")


def _show_backtest(run: Run, dataset: Dataset) -> None:
    if not is_ready(run, Need.BACKTEST, "the backtest"):
        return
    table = workspace().backtest(run)
    st.markdown(f"**{backtest_headline(table, dataset.feedback)}**")
    st.caption(BACKTEST_METHOD)
    if table.empty:
        return
    left, right = st.columns([3, 2], gap="large")
    with left:
        show_chart(backtest_bars(table), "The share of people with a hit, by period and list")
    latest = table[table["period"] == table["period"].min()]
    kinds = {"ndcg": "nDCG@10", "repeat_ndcg": "Repeats", "new_ndcg": "New items"}
    scores = {
        label: latest[name].map("{:.3f}".format).replace("nan", "–").tolist()
        for name, label in kinds.items()
        if name in latest and latest[name].notna().any()
    }
    right.table(
        {"List": latest["list"].map(list_names(table)).tolist()} | scores,
        border="horizontal",
        hide_index=True,
        alt="Each list's score in the latest period",
    )
    right.caption(
        f"nDCG@10 {period_words(latest.iloc[0])}, for "
        f"{counted(int(latest['users'].iloc[0]), 'user')}. "
        f"{METRICS['ndcg'].meaning}"
    )
    if audiences := audience_words(table):
        st.markdown(f"**Audiences.** {audiences}")
    if workspace().parts(run.dataset_id, run.split).has_gaps:
        said = (
            "This run's split ignores time, so its own lists fill gaps in the past. For lists "
            "like these:"
        )
        offer_retraining(run, said)


def _show_card(view: Callable[[ReportCard, Dataset], None], run: Run, dataset: Dataset) -> None:
    if run.scores is None or run.scores.part is None:
        st.info("This run learned from all the ratings, so none are left to test it on.")
        st.page_link("pages/runs.py", label="Pick another run", icon=":material/history:")
    elif is_ready(run, Need.CARD, "the report card"):
        card, what = workspace().card(run), counted(run.scores.count, dataset.feedback.words.noun)
        lead = (
            lists_headline(card.lists)
            if view is _show_lists
            else headline(run.scores, dataset.scale)
        )
        st.markdown(f"**{plain(lead)}**")
        st.caption(
            f"Measured on the test part: {what} that played no part in training."
            if run.scores.part == "test"
            else f"Measured on the validation part ({what}). It also chose the best epoch and set "
            "the ranges, so these scores flatter the model a little."
        )
        view(card, dataset)


def _certainty(row: pd.Series, rival: str) -> str:
    if why := too_little(row):
        return f":gray-badge[Too little to judge] {why.capitalize()}."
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
    picks, rival = lists.iloc[0], strongest_simple(card.lists)
    if too_little(picks):
        return
    st.markdown(_certainty(rival, SIMPLE_LISTS[rival["name"]]))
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
    st.header("What each signal adds", anchor=False)
    gains = {
        "Signal": card.signals["name"].map(SIGNALS).tolist(),
        "nDCG@10 without it": card.signals["ndcg"].map("{:.3f}".format).tolist(),
        "What it adds": [
            f"{picks['ndcg'] - row.ndcg:+.3f}"
            + " :gray[(could be chance)]" * (row.lead_low <= 0 <= row.lead_high)
            for row in card.signals.itertuples()
        ],
    }
    st.table(
        gains, border="horizontal", hide_index=True, alt="The lists' score without each signal"
    )
    st.caption("Top picks weigh all of these. The sliders change only this run's prediction.")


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
        card.biggest.assign(title=card.biggest["title"].map(spoken)),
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
