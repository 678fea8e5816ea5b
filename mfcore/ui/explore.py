"""The Explore page: the map of the items, and the main dimensions of taste."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mfcore.arrays import Rows
from mfcore.charts.taste_map import taste_map_figure
from mfcore.data.ratings import Ratings
from mfcore.evaluation.wording import counted
from mfcore.fitting.model import Model
from mfcore.recommend.hits import LIST_LENGTH, is_liked
from mfcore.recommend.reasons import item_names
from mfcore.recommend.recommender import Wishes
from mfcore.recommend.taste_map import TasteMap, taste_dimensions
from mfcore.store.runs import Run
from mfcore.ui import studio
from mfcore.ui.text import plain
from mfcore.ui.waiting import ranked_model, require_unchanged
from mfcore.ui.widgets import pick_user, search_box, show_chart, show_open_tab

_MARKED_LIKES = 40
_FOUND = 12


def show(run: Run) -> None:
    if model := ranked_model(run):
        _show_views(run, model)


@st.fragment
def _show_views(run: Run, model: Model) -> None:
    require_unchanged(run)
    views = {"Map": _show_map, "Taste dimensions": lambda run, model: _show_dimensions(model)}
    show_open_tab(views, run, model, key="explore view")


@st.cache_resource(max_entries=8, show_spinner="Drawing the map")
def _taste_map(key: str, _model: Model) -> tuple[TasteMap, go.Figure]:
    taste_map = TasteMap.of(_model.recommender)
    return taste_map, taste_map_figure(taste_map)


def _show_map(run: Run, model: Model) -> None:
    taste_map, plain_figure = _taste_map(studio.run_key(run), model)
    focus_key = f"map focus {run.dataset_id}"
    left, right = st.columns([5, 2], gap="medium")
    marks = {}
    with right:
        query = search_box(
            "Find a title", key="map search", on_change=st.session_state.pop, args=(focus_key, None)
        )
        found = model.recommender.catalogue.search(query, _FOUND) if query else None
        if found is not None:
            marks["found"] = ("Found", taste_map.locate(model.recommender, found))
        if st.toggle("Mark a user's likes and picks", key="map user", persist_state="session"):
            user = pick_user(studio.ratings(run.dataset_id))
            marks = _user_marks(taste_map, model, user) | marks
    with left:
        chart_key = f"map {studio.run_key(run)}"
        show_chart(
            taste_map_figure(taste_map, marks) if marks else plain_figure,
            f"A map of {counted(len(taste_map.points), 'item')}, with similar ones close together",
            toolbar=True,
            key=chart_key,
            on_select=lambda: _note_click(chart_key, focus_key),
            selection_mode="points",
        )
        st.caption(
            f"The {counted(len(taste_map.points), 'best-known item')} of "
            f"{model.ratings.item_count:,}. Drag to zoom in; double-click to zoom out.",
            help="Larger dots are better known. Only nearness has a meaning, not direction. "
            "Search finds the other items too.",
        )
    with right:
        focus = st.session_state.get(focus_key)
        if focus is None and found is not None and len(found) == 0:
            st.info("No title has all of those words.")
        else:
            first = taste_map.points.index[0] if found is None or len(found) == 0 else found[0]
            _show_similar(model, int(first if focus is None else focus))


def _note_click(chart_key: str, focus_key: str) -> None:
    for point in st.session_state[chart_key].selection.points:
        if "customdata" in point:
            st.session_state[focus_key] = point["customdata"]


def _user_marks(
    taste_map: TasteMap, model: Model, user: str
) -> dict[str, tuple[str, pd.DataFrame]]:
    recommender = model.recommender
    who = recommender.people(model.ratings.users.rows([user]))
    _, rated, values = who.hidden
    favourites = np.lexsort((-model.ratings.per_item[rated], -values))[:_MARKED_LIKES]
    likes = rated[favourites][is_liked(model.ratings, values[favourites])]
    picks = recommender.top(who, LIST_LENGTH, Wishes())[0]
    if len(rated) == 0:
        st.caption(plain(f"There is no user {user} here, so the stars mark popular items."))
    return {
        "likes": ("Their favourites", taste_map.locate(recommender, likes)),
        "picks": ("Their top picks", taste_map.locate(recommender, picks[picks >= 0])),
    }


def _show_similar(model: Model, row: int) -> None:
    ratings = model.ratings
    name = item_names(ratings, np.array([row]))[0]
    st.markdown(f"Most like **{plain(name)}**")
    similar = model.similar(ratings.items.ids[row], 8)
    names = item_names(ratings, ratings.items.rows(similar["item"]))
    table = {
        "Item": [plain(name) for name in names],
        "Alike": [f"{max(likeness, 0):.0%}" for likeness in similar["similarity"]],
    }
    st.table(table, border="horizontal", hide_header=True, alt="The most similar items")
    st.caption("Click any dot to see what is like it.")


def _show_dimensions(model: Model) -> None:
    dimensions = taste_dimensions(model.recommender)
    if not dimensions:
        st.info(
            "This model learned no tastes: it expects everyone to put the items in the same "
            "order. Train again with less regularization, or with more ratings."
        )
        return
    st.markdown(
        "**These are the matters on which people disagree most.** Whoever favours one end tends "
        "not to favour the other. Nobody labelled them: what would you call each?"
    )
    for number, dimension in enumerate(dimensions, 1):
        with st.container(border=True):
            low, middle, high = st.columns([3, 2, 3], vertical_alignment="center")
            low.markdown(_lines(model.ratings, dimension.low))
            middle.markdown(
                f"**:material/arrow_back: Dimension {number} :material/arrow_forward:**  \n"
                f":small[:gray[{dimension.share:.0%} of the differences in taste]]",
                text_alignment="center",
            )
            high.markdown(_lines(model.ratings, dimension.high), text_alignment="right")


def _lines(ratings: Ratings, rows: Rows) -> str:
    return "  \n".join(plain(name) for name in item_names(ratings, rows))
