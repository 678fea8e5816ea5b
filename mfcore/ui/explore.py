"""The Explore page: the map of the items, their audiences, and how tastes differ."""

import numpy as np
import pandas as pd
import streamlit as st

from mfcore.data.ratings import Ratings
from mfcore.fitting.model import Model
from mfcore.metrics.ranking import LIST_LENGTH
from mfcore.numerics.arrays import Rows
from mfcore.present.charts.taste_map import MAP_HEIGHT, live_map
from mfcore.recommend.recommender import Query
from mfcore.recommend.taste_map import TasteMap, taste_dimensions
from mfcore.text import clipped, counted
from mfcore.ui import audience
from mfcore.ui.actions import on_click
from mfcore.ui.session import session
from mfcore.ui.studio import workspace
from mfcore.ui.text import plain
from mfcore.ui.waiting import ranked_model, require_unchanged
from mfcore.ui.widgets import NOT_FOUND, no_such_user, pick_user, search_box, show_open_tab
from mfcore.workspace import Run

_MARKED_LIKES = 40
_FOUND = 12


def show(run: Run) -> None:
    if model := ranked_model(run):
        _show_views(run, model)


@st.fragment
def _show_views(run: Run, model: Model) -> None:
    require_unchanged(run)
    views = {
        "Map": _show_map,
        "Audience": audience.show,
        "Groups of users": _show_groups,
        "Taste dimensions": lambda run, model: _show_dimensions(model),
    }
    show_open_tab(views, run, model, key="explore view")


def _show_map(run: Run, model: Model) -> None:
    taste_map, recommender = workspace().taste_map(run), model.recommender
    chosen, marks = session().chosen, {}
    left, right = st.columns([5, 2], gap="medium")
    focus = taste_map.points.index[0]
    with right:
        query = search_box(key="map search", on_change=setattr, args=(chosen, "focus", None))
        if query and len(found := recommender.catalogue.search(query, _FOUND)):
            marks["found"], focus = taste_map.locate(recommender, found), found[0]
        focus = int(focus if chosen.focus is None else chosen.focus)
        if st.toggle("Mark a user's likes and picks", key="map user", persist_state="session"):
            marks |= _user_marks(taste_map, model, pick_user(model.background.known))
        if query and "found" not in marks and chosen.focus is None:
            st.info(NOT_FOUND)
        else:
            _show_similar(model, focus)
    option, rows = live_map(taste_map, marks, taste_map.locate(recommender, np.array([focus])))

    def note_click(series: int, place: int) -> None:
        if place < len(rows[series]):  # a selection outlives the marks that it was made on
            chosen.focus = rows[series][place]

    left.echarts_chart(
        option,
        height=MAP_HEIGHT,
        renderer="svg",
        alt=f"A map of {counted(len(taste_map.points), 'item')}, with similar ones close together",
        **on_click(f"map {run.key}", note_click),
    )
    left.caption(
        f"The {counted(len(taste_map.points), 'best-known item')} of the "
        f"{model.ratings.item_count:,} that it learned from. Scroll to zoom in.",
        help="Larger dots are better known. Only nearness has a meaning, not direction. "
        "Search finds the other items too.",
    )


def _user_marks(taste_map: TasteMap, model: Model, user: str) -> dict[str, pd.DataFrame]:
    recommender = model.recommender
    who = recommender.people(model.ratings.users.rows([user]))
    _, rated, values = who.hidden
    favourites = np.lexsort((-model.ratings.per_item[rated], -values))[:_MARKED_LIKES]
    likes = rated[favourites][model.ratings.is_liked(values[favourites])]
    picks = recommender.top(who, LIST_LENGTH, Query())[0]
    if len(rated) == 0:
        st.caption(plain(f"{no_such_user(user)}, so the stars mark popular items."))
    return {
        "likes": taste_map.locate(recommender, likes),
        "picks": taste_map.locate(recommender, picks[picks >= 0]),
    }


def _show_similar(model: Model, row: int) -> None:
    ratings = model.ratings
    name = ratings.names(np.array([row]))[0]
    st.markdown(f"Most like **{plain(name)}**")
    similar = model.similar(ratings.items.ids[row], 8)
    names = ratings.names(ratings.items.rows(similar["item"]))
    table = {
        "Item": [plain(clipped(name)) for name in names],
        "Alike": [f"{max(likeness, 0):.0%}" for likeness in similar["similarity"]],
    }
    st.table(table, border="horizontal", hide_header=True, alt="The most similar items")
    st.caption("Click any dot or title on the map to see what is like it.")


def _show_groups(run: Run, model: Model) -> None:
    if not (groups := workspace().user_groups(run)):
        st.info("There are too few users, or they differ too little, to fall into groups.")
        return
    count = model.ratings.user_count
    st.markdown(
        f"**The {count:,} users that it learned from fall into {len(groups)} groups of like "
        "tastes.** Each is shown "
        "with "
        f"what its members {model.ratings.feedback.words.want} more often than others do."
    )
    with st.grid(3, min_column_width=260):
        for name, share, likes in groups:
            size = f"{share:.0%} of users: about {counted(round(share * count), 'user')}"
            st.card(plain(name), caption=size, icon=":material/group:").markdown(
                _lines(model.ratings, likes)
            )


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
    return "  \n".join(plain(clipped(name)) for name in ratings.names(rows))
