"""A list of top picks with its reasons and filters, for a known user or a visitor."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from mfcore.data.ratings import Ratings
from mfcore.fitting.model import Model
from mfcore.recommend.reasons import PARTS
from mfcore.recommend.recommender import Query
from mfcore.text import clipped
from mfcore.ui.access import can_edit
from mfcore.ui.selection import current_dataset, select_run
from mfcore.ui.studio import workspace
from mfcore.ui.text import plain
from mfcore.ui.waiting import ranked_model
from mfcore.ui.widgets import offer_csv
from mfcore.workspace import Run

ORDER_OF_PICKS = "Top picks weigh what people choose and like; this run's prediction is one signal."
_PART_WORDS = dict(zip(PARTS, ("average", "user", "item", "taste", "end of scale"), strict=True))
_TITLE_LETTERS = 48
_ADVENTURES = {
    0.0: "Familiar",
    0.25: "Mostly familiar",
    0.5: "A mix",
    0.75: "Off the beaten track",
    1.0: "Adventurous",
}


def show(run: Run, user: str, order: str) -> None:
    needs_ranker = order == "picks" or not current_dataset().feedback.is_explicit
    if (model := ranked_model(run) if needs_ranker else workspace().model(run)) is None:
        return
    with st.container(horizontal=True, gap="medium", vertical_alignment="bottom"):
        whose = "" if order == "picks" else "best_"
        query = choose_query(model, order, whose)
        if not model.ratings.feedback.is_explicit:
            query["repeats"] = _choose_repeats(model, whose)
    picks = model.recommend(user, order=order, **query)
    below = st.container()
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        has_sums = model.ratings.feedback.is_explicit and not picks.empty
        with_sums = has_sums and st.toggle(
            "Show how each prediction adds up",
            key="picks sums",
            persist_state="session",
            help="The average of all ratings, plus how generous this user is, plus how much the "
            "item pleases everyone, plus how well it suits this user's taste.",
        )
        if not picks.empty:
            table = picks.drop(columns="because")
            table.insert(0, "rank", picks.index + 1)
            offer_csv(table, run, user, "top picks" if order == "picks" else "best predicted")
    with below:
        history = model.background.signals.histories.take(model.ratings.users.rows([user]))
        own = zip(model.ratings.items.ids.take(history.columns), history.values, strict=True)
        mark = "★" if model.ratings.scale.unit == "stars" else " points"
        show_list(model, picks, {item: f"{value:g}{mark}" for item, value in own}, with_sums)
        if not picks.empty:
            st.caption(
                ORDER_OF_PICKS
                if order == "picks"
                else "By this run's prediction alone, so the sliders move this list."
            )
    offer_final(run)


def offer_final(run: Run) -> None:
    """Lists from a split by time know nothing of the latest events, which matter most."""
    if run.split.by not in ("date", "latest") or run.split.holds_nothing_out:
        return
    train = workspace().parts(run.dataset_id, run.split).train
    ends = "without each user's latest events"
    if run.split.by == "date" and train.is_dated:
        ends = f"as of {pd.Timestamp(train.log.times.max(), unit='s'):%d %b %Y}"  # type: ignore[union-attr]
    offer_retraining(run, f"This run's lists are {ends}: what came later was held out to test it.")


def offer_retraining(run: Run, why: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(why, width="content")
        if can_edit() and st.button(
            "Retrain on everything", icon=":material/update:", type="tertiary"
        ):
            select_run(workspace().start_final_run(run))
            st.rerun()


def choose_query(model: Model, order: str, whose: str) -> dict[str, Any]:
    """The filters that this catalogue allows, as keywords for `Model.recommend`.

    Each list has its own, since a widget that moves to another tab drops out of the address.
    """
    catalogue, query = model.recommender.catalogue, dict[str, Any]()
    kept: dict[str, Any] = {"bind": "query-params"}
    if catalogue.genres:
        query["genres"] = st.multiselect(
            "Genres",
            catalogue.genres,
            key=f"{whose}genres",
            placeholder="Any",
            width=230,
            wrap=True,
            **kept,
        )
    if (span := catalogue.year_span) and span[0] < span[1]:
        years = st.slider("Years", *span, span, key=f"{whose}years", width=200, **kept)
        query["years"] = None if years == span else years  # items without a year stay in
    if order == "picks":
        query["adventure"] = st.select_slider(
            "Familiar or adventurous",
            _ADVENTURES,
            format_func=_ADVENTURES.__getitem__,
            key=f"{whose}adventure",
            help="Towards adventurous, an item's fame counts against it.",
            width=200,
            **kept,
        )
    return query


def _choose_repeats(model: Model, whose: str) -> bool:
    usually = model.recommender.may_repeat(Query())
    label, key = ("New items only", "new_only") if usually else ("Allow repeats", "repeats")
    said = f"In this data, people {'often' if usually else 'rarely'} choose an item again."
    return usually != st.toggle(label, key=whose + key, help=said, bind="query-params")


def show_list(
    model: Model, picks: pd.DataFrame, given: Mapping[str, str], with_sums: bool = False
) -> None:
    """As ranked cards. `given` says how the person rated each of their items."""
    if note := picks.attrs["note"]:
        st.info(plain(note))
    ratings, feedback = model.ratings, model.ratings.feedback
    names = ratings.names(ratings.items.rows(picks["item"]))
    reasons = _reasons(ratings, picks, given if feedback.is_explicit else {})
    unit = " ★" if ratings.scale.unit == "stars" else ""
    # One element a card, since each costs the browser some milliseconds.
    with st.grid(2, min_column_width=300, gap="xsmall", border=True, key="picks"):
        for at, pick in picks.iterrows():
            line = f":gray[{at + 1}]\u2002**{plain(clipped(names[at], _TITLE_LETTERS))}**"
            score = feedback.words.format.format(pick["predicted"])
            if feedback.is_explicit:
                line += f"\u2002:blue-badge[{score}{unit}]"
            elif given and pick["reason"] == feedback.words.best_first:
                reasons[at] = f"A match of {score}"
            st.markdown(with_detail(line, rounded_sum(pick) if with_sums else reasons[at]))


def rounded_sum(pick: pd.Series) -> str:
    """The parts of a prediction. Running totals are rounded, so that the sum holds as printed."""
    totals = pick[list(PARTS)].astype(float).cumsum().round(2)
    parts = totals.diff().fillna(totals)
    terms = [
        f"{'−' if part < 0 else '+'} {abs(part):.2f} {_PART_WORDS[name]}"
        for name, part in parts.items()
        if part or name != "scale_part"
    ]
    return f"{' '.join(terms).removeprefix('+ ')} = {totals.iloc[-1]:.2f}"


def _reasons(ratings: Ratings, picks: pd.DataFrame, given: Mapping[str, str]) -> list[str]:
    items = list({item for because in picks["because"] for item in because})
    names = {
        item: plain(clipped(name, 26)) + (f"\u00a0{given[item]}" if given else "")
        for item, name in zip(items, ratings.names(ratings.items.rows(items)), strict=True)
    }

    def reason(pick: Any) -> str:
        if pick.because:
            return "Because of " + " · ".join(names[item] for item in pick.because)
        if ratings.feedback.is_explicit and pick.reason == ratings.feedback.words.best_first:
            parts = (
                f"{pick.item_part:+z.1f} for how most people rate it, {pick.taste_part:+z.1f} "
                "for this taste"
            )
            return parts.replace("-", "−")
        return str(pick.reason)

    return [*map(reason, picks.itertuples())]


def with_detail(text: str, detail: str) -> str:
    """Markdown with a second, fainter line."""
    return f"{text}  \n:small[:gray[{detail}]]" if detail else text
