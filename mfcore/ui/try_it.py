"""The Try it yourself page: a visitor rates a few items, and their list follows at once."""

from functools import partial

import numpy as np
import streamlit as st

from mfcore.data.ratings import Ratings
from mfcore.fitting.model import Model
from mfcore.numerics.arrays import Rows
from mfcore.text import counted
from mfcore.ui import picks
from mfcore.ui.actions import action, controlled
from mfcore.ui.selection import current_dataset
from mfcore.ui.session import session, set_widget_value, widget_value
from mfcore.ui.studio import workspace
from mfcore.ui.text import plain
from mfcore.ui.waiting import ranked_model, require_unchanged
from mfcore.ui.widgets import NOT_FOUND, search_box
from mfcore.workspace import Run

_SHOWN = 8
_OFFERED = 10 * _SHOWN
_SEARCH = "own search"


def show(run: Run) -> None:
    if model := ranked_model(run):
        _show_both_sides(run, model)


@st.fragment
def _show_both_sides(run: Run, model: Model) -> None:
    require_unchanged(run)
    left, right = st.columns([2, 3], gap="large")
    with left:
        _show_questions(run, model)
    with right:
        _show_answer(model)


def _show_questions(run: Run, model: Model) -> None:
    chosen, has_stars = session().chosen, model.ratings.feedback.is_explicit
    own = chosen.stars = {
        row: n for row, n in chosen.stars.items() if row < len(model.ratings.items)
    }
    with st.container(horizontal=True):  # as the other side's is, so that they line up
        st.header("Rate what you know" if has_stars else "Tick what you like", anchor=False)
    if query := search_box(key=_SEARCH):
        rows = model.recommender.catalogue.search(query, _SHOWN)
        if len(rows) == 0:
            st.caption(NOT_FOUND)
    else:
        offered = workspace().cache.get(
            ("offered", run.key, current_dataset().edition),
            lambda: model.recommender.most_telling(_OFFERED),
        )
        rows = offered[chosen.titles_page % max(-(-len(offered) // _SHOWN), 1) * _SHOWN :][:_SHOWN]
    _show_rows(run, model.ratings, rows)
    with st.container(horizontal=True):
        st.button("Other titles", icon=":material/refresh:", on_click=_turn_page)
        st.button(
            "Start over",
            icon=":material/delete:",
            disabled=not own,
            on_click=action(setattr, chosen, "stars", {}),
        )
    if earlier := [row for row in reversed(own) if row not in rows]:
        st.header("Also rated" if has_stars else "Also ticked", anchor=False)
        _show_rows(run, model.ratings, np.array(earlier, dtype=np.int32))


def _turn_page() -> None:
    session().chosen.titles_page += not widget_value(_SEARCH)
    set_widget_value(_SEARCH, "")


def _show_rows(run: Run, ratings: Ratings, rows: Rows) -> None:
    own, listing = session().chosen.stars, st.container(gap="xsmall")
    for row, name in zip(rows.tolist(), ratings.names(rows), strict=True):
        key, note = f"stars-{run.dataset_id}-{row}", partial(_note, row)
        line = listing.container(
            horizontal=True, wrap=False, vertical_alignment="center", key=f"row-{key}"
        )
        if not ratings.feedback.is_explicit:
            line.checkbox(plain(name), row in own, **controlled(key, row in own, note))
        else:
            stars = own[row] - 1 if row in own else None
            line.markdown(plain(name), width="stretch")
            line.feedback("stars", default=stars, **controlled(key, stars, note))


def _note(row: int, answer: int | None) -> None:
    """A tick, or stars counted from 0."""
    own = session().chosen.stars
    if answer is None or answer is False:
        own.pop(row, None)
    else:
        own[row] = answer + 1


def _show_answer(model: Model) -> None:
    ratings, own = model.ratings, session().chosen.stars
    with st.container(horizontal=True):
        st.header("Your top picks" if own else "Popular with most people", anchor=False)
        with st.popover("Filters", icon=":material/filter_list:", size="small"):
            query = picks.choose_query(model, "picks", "my_")
    stars = dict(zip(ratings.items.ids.take(list(own)), own.values(), strict=True))
    given = {item: ratings.feedback.from_stars(n, ratings.scale) for item, n in stars.items()}
    found = model.recommend(given, **query)
    noun = "rating" if ratings.feedback.is_explicit else "tick"
    said = f"From your {counted(len(own), noun)}, kept only in this page's address."
    if not own and not found.empty:
        said, found.attrs["note"] = f"This list becomes yours with your first {noun}.", ""
    with st.container(horizontal=True):
        st.caption(said)
        if any(query.values()):
            st.badge("Filters are on")
    picks.show_list(model, found, {item: f"{n}★" for item, n in stars.items()})
