"""A list of top picks with its reasons and filters, for a known user or a visitor."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from mfcore.data.feedback import Feedback
from mfcore.data.ratings import Ratings
from mfcore.fitting.model import Model
from mfcore.recommend.reasons import PARTS
from mfcore.recommend.recommender import ORDERS
from mfcore.ui.text import plain
from mfcore.ui.waiting import ranked_model
from mfcore.ui.widgets import offer_csv
from mfcore.workspace import Run

ORDER_OF_PICKS = "Top picks are ranked by the chance of both choosing and liking an item."
_PART_WORDS = dict(zip(PARTS, ("average", "user", "item", "taste", "end of scale"), strict=True))
_ADVENTURES = {
    0.0: "Familiar",
    0.25: "Mostly familiar",
    0.5: "A mix",
    0.75: "Off the beaten track",
    1.0: "Adventurous",
}


def show(run: Run, user: str) -> None:
    if (model := ranked_model(run)) is None:
        return
    with st.container(horizontal=True, gap="medium"):
        query = choose_query(model)
    picks = model.recommend(user, **query)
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
            offer_csv(table, run, user, "top picks")
    with below:
        if query["order"] == "picks" and not picks.empty:
            st.caption(ORDER_OF_PICKS)
        history = model.background.histories.take(model.ratings.users.rows([user]))
        own = zip(model.ratings.items.ids.take(history.columns), history.values, strict=True)
        mark = "★" if model.ratings.scale.unit == "stars" else " points"
        show_list(model, picks, {item: f"{value:g}{mark}" for item, value in own}, with_sums)


def order_names(feedback: Feedback) -> dict[str, str]:
    return dict(zip(ORDERS, ("Top picks", feedback.words.best_first), strict=True))


def choose_query(model: Model, whose: str = "") -> dict[str, Any]:
    """The filters that this catalogue allows, as keywords for `Model.recommend`."""
    catalogue, orders = model.recommender.catalogue, order_names(model.ratings.feedback)
    kept: dict[str, Any] = {"bind": "query-params"}
    query: dict[str, Any] = {}
    query["order"] = st.selectbox(
        "Order",
        orders,
        format_func=orders.__getitem__,
        key=f"{whose}order",
        help=f"{ORDER_OF_PICKS} The other order looks at the prediction alone.",
        width=220,
        **kept,
    )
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
    query["adventure"] = st.select_slider(
        "Familiar or adventurous",
        _ADVENTURES,
        format_func=_ADVENTURES.__getitem__,
        key=f"{whose}adventure",
        disabled=query["order"] != "picks",
        help="Towards adventurous, an item's fame counts against it.",
        width=200,
        **kept,
    )
    return query


def show_list(
    model: Model,
    picks: pd.DataFrame,
    given: Mapping[str, str],
    with_sums: bool = False,
    narrow: bool = False,
) -> None:
    """`given` says how the person rated each of their items. A narrow list has fewer columns."""
    if note := picks.attrs["note"]:
        st.info(note)
    if picks.empty:
        return
    ratings = model.ratings
    feedback, rows = ratings.feedback, ratings.items.rows(picks["item"])
    # The rank has no column of its own, since each cell costs the browser some milliseconds.
    names = enumerate(ratings.names(rows), 1)
    titles = [f":gray[{rank}]\u2002**{plain(name)}**" for rank, name in names]
    reasons = _reasons(ratings, picks, given if feedback.is_explicit else {})
    genres = [plain(", ".join(mix)) for mix in model.recommender.catalogue.genres_of(rows)]
    details = reasons if narrow and given else genres
    columns = {"Item": [with_detail(*pair) for pair in zip(titles, details, strict=True)]}
    scores = [feedback.words.format.format(score) for score in picks["predicted"]]
    if given or feedback.is_explicit:  # nothing matches someone who has picked nothing
        columns[feedback.words.heading] = scores
    if with_sums:
        sums = (rounded_sum(pick) for _, pick in picks.iterrows())
        reasons = [with_detail(*pair) for pair in zip(reasons, sums, strict=True)]
    if not narrow:
        columns["Why"] = reasons
    st.table(columns, border="horizontal", hide_index=True, alt="The picks, best first")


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
        item: plain(name) + (f"\u00a0{given[item]}" if given else "")
        for item, name in zip(items, ratings.names(ratings.items.rows(items)), strict=True)
    }
    return [
        "Because of " + " · ".join(names[item] for item in because) if because else reason
        for because, reason in zip(picks["because"], picks["reason"], strict=True)
    ]


def with_detail(text: str, detail: str) -> str:
    """Markdown with a second, fainter line."""
    return f"{text}  \n:small[:gray[{detail}]]" if detail else text
