"""The Evaluate page: an honest report card."""

import numpy as np
import pandas as pd
import streamlit as st

from mfcore.charts.report_card import activity_figure, agreement_figure, score_bars
from mfcore.data.ratings import Kind
from mfcore.evaluation.list_quality import MEASURES, lists_headline
from mfcore.evaluation.report_card import ReportCard, report_card
from mfcore.evaluation.verdict import verdict_of
from mfcore.evaluation.wording import counted, rating_unit
from mfcore.jobs.lists import has_quick_card, prepare_report_card, report_card_file
from mfcore.store.datasets import Dataset
from mfcore.store.files import read_arrays
from mfcore.store.runs import Run
from mfcore.ui import studio
from mfcore.ui.picks import with_detail
from mfcore.ui.text import plain
from mfcore.ui.waiting import prepared, ranked_model
from mfcore.ui.widgets import show_chart, show_open_tab

_WHISKERS = "The whiskers show how far a score could move with other users (95% interval)."


def show(run: Run) -> None:
    if run.scores is None or run.scores.part is None:
        st.info("This run learned from all the ratings, so none are left to test it on.")
        st.page_link("pages/runs.py", label="Pick another run", icon=":material/history:")
        return
    dataset = studio.store().datasets.get(run.dataset_id)
    if (card := _card(run, dataset)) is None:
        return
    headlines = [lists_headline(card.lists)]
    if not card.errors.empty:
        history = studio.store().runs.history(run.id)
        headline = verdict_of(run.config, history, run.scores, dataset.scale).headline
        headlines.insert(0, headline)
    st.markdown("  \n".join(f"**{plain(headline)}**" for headline in headlines))
    what = counted(run.scores.count, "pick" if dataset.kind is Kind.COUNTS else "rating")
    st.caption(
        f"Measured on the test part: {what} that played no part in training."
        if run.scores.part == "test"
        else f"Measured on the validation part ({what}). It also chose the best epoch and set "
        "the ranges, so these scores flatter the model a little."
    )
    _show_details(card, dataset)


def _card(run: Run, dataset: Dataset) -> ReportCard | None:
    store = studio.store()
    stored = report_card_file(store.runs, run).exists
    if has_quick_card(dataset) or store.database.read_only:
        ready = stored() or ranked_model(run) is not None
    else:
        ready = prepared(run, prepare_report_card, stored, "the report card")
    return _cached_card(studio.run_key(run), run) if ready else None


@st.cache_resource(max_entries=32, show_spinner="Testing the model")
def _cached_card(key: str, _run: Run) -> ReportCard:
    if (file := report_card_file(studio.store().runs, _run)).exists():
        return ReportCard.from_arrays(read_arrays(file))
    return report_card(studio.model(_run), studio.parts(_run.dataset_id, _run.split))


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


def _certainty(low: float, high: float, rival: str) -> str:
    if low > 0:
        return f":green-badge[Clear lead] The lead over {rival} is too large to be chance."
    if high < 0:
        return f":red-badge[Behind] The model does worse than {rival}, and not by chance."
    return f":orange-badge[Too close to call] The difference from {rival} could be chance."


def _show_errors(card: ReportCard, dataset: Dataset) -> None:
    unit, biases = rating_unit(dataset.scale), card.errors.iloc[1]
    left, right = st.columns(2, gap="large")
    with left:
        st.header(
            "How far off it is",
            anchor=False,
            help="Biases only knows which users are generous and which items please everyone, "
            f"but nothing of anyone's taste. {_WHISKERS}",
        )
        st.markdown(_certainty(biases["gain_low"], biases["gain_high"], "biases alone"))
        titles = {
            "mae": f"MAE: the average miss, in {unit}",
            "rmse": "RMSE: big misses count extra",
        }
        described = ". ".join(_described(card.errors, score) for score in titles)
        show_chart(score_bars(card.errors, titles), described)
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


def _described(table: pd.DataFrame, score: str) -> str:
    bars = (f"{row['name']} {row[score]:.3f}" for _, row in table.iterrows())
    return f"{score.upper()}: {', '.join(bars)}"


def _show_lists(card: ReportCard, dataset: Dataset) -> None:
    lists = card.lists
    if lists.empty:
        st.info("Hold out more ratings on the Train page, and train again.")
        return
    picks = lists.iloc[0]
    st.markdown(_certainty(picks["lead_low"], picks["lead_high"], "the most popular items"))
    table = pd.DataFrame(
        {"Measure": [f"**{label}**" for label, _ in MEASURES.values()]}
        | {row["name"]: [_score(row, name) for name in MEASURES] for _, row in lists.iterrows()}
    )
    table[picks["name"]] = table[picks["name"]].str.replace(r"^(\S+)", r"**\1**", regex=True)
    st.table(table, border="horizontal", alt="Each measure of the lists, beside popularity")
    st.caption("  \n".join(f"**{label}:** {text}" for label, text in MEASURES.values()))
    liked = "any held-out pick"
    if dataset.kind is Kind.RATINGS:
        liked = f"a held-out rating of {dataset.scale.liked:.3g} or more"
    st.caption(
        f"Lists of ten for {counted(int(picks['users']), 'user')}. Liking means {liked}. Nobody "
        "has tried everything that they would like, so all of these scores understate the "
        "truth: compare across a row. The small figures are 95% intervals."
    )


def _score(row: pd.Series, measure: str) -> str:
    style = "{:.3f}" if measure == "ndcg" else "{:.1%}"
    text = "–" if np.isnan(row[measure]) else style.format(row[measure])
    if f"{measure}_low" not in row:
        return text
    low, high = (style.format(row[f"{measure}_{end}"]) for end in ("low", "high"))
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
