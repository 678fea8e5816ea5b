"""The Try it yourself page: a visitor rates a few items, and their list follows at once."""

from functools import partial

import numpy as np
import streamlit as st

from mfcore.arrays import Rows
from mfcore.data.ratings import Kind, Ratings
from mfcore.evaluation.wording import counted, rating_unit
from mfcore.fitting.model import Model
from mfcore.recommend.reasons import item_names
from mfcore.store.runs import Run
from mfcore.ui import picks, studio
from mfcore.ui.controlled import controlled
from mfcore.ui.text import plain
from mfcore.ui.waiting import ranked_model, require_unchanged
from mfcore.ui.widgets import search_box

_SHOWN = 8
_OFFERED = 10 * _SHOWN


def show(run: Run) -> None:
    if model := ranked_model(run):
        _show_both_sides(run, model)


def _own_stars(run: Run) -> dict[int, int]:
    """The visitor's stars by item row. They carry over to other runs on the same data."""
    return st.session_state.setdefault(f"own stars {run.dataset_id}", {})


def star_value(ratings: Ratings, stars: int) -> float:
    """One to five stars on the data's own scale. With counts, everything ticked is one pick."""
    low, high = ratings.scale
    if ratings.kind is Kind.COUNTS:
        return 1.0
    if rating_unit(ratings.scale) == "stars" and low <= 1:
        return float(stars)
    return min(low + (high - low) * (stars - 1) / 4, high)


@st.fragment
def _show_both_sides(run: Run, model: Model) -> None:
    require_unchanged(run)
    left, right = st.columns([2, 3], gap="large")
    with left:
        _show_questions(run, model)
    with right:
        _show_answer(run, model)


def _show_questions(run: Run, model: Model) -> None:
    own, is_counts = _own_stars(run), model.ratings.kind is Kind.COUNTS
    with st.container(horizontal=True):  # as the other side's is, so that they line up
        st.header("Tick what you like" if is_counts else "Rate what you know", anchor=False)
    if query := search_box("Search for a title", key="own search"):
        rows = model.recommender.catalogue.search(query, _SHOWN)
        if len(rows) == 0:
            st.caption("No title has all of those words.")
    else:
        offered = _offered(studio.run_key(run), model)
        first = st.session_state.get("own page", 0) % -(-len(offered) // _SHOWN) * _SHOWN
        rows = offered[first : first + _SHOWN]
    _show_rows(run, model.ratings, rows)
    with st.container(horizontal=True):
        st.button("Other titles", icon=":material/refresh:", on_click=_turn_page)
        st.button("Start over", icon=":material/delete:", disabled=not own, on_click=own.clear)
    if earlier := [row for row in reversed(own) if row not in rows]:
        st.header("Also ticked" if is_counts else "Also rated", anchor=False)
        _show_rows(run, model.ratings, np.array(earlier, dtype=np.int32))


@st.cache_resource(max_entries=8, show_spinner=False)
def _offered(key: str, _model: Model) -> Rows:
    return _model.recommender.most_telling(_OFFERED)


def _turn_page() -> None:
    if not st.session_state["own search"]:
        st.session_state["own page"] = st.session_state.get("own page", 0) + 1
    st.session_state["own search"] = ""


def _show_rows(run: Run, ratings: Ratings, rows: Rows) -> None:
    own, listing = _own_stars(run), st.container(gap="xsmall")
    for row, name in zip(rows.tolist(), item_names(ratings, rows), strict=True):
        key, note = f"stars-{run.dataset_id}-{row}", partial(_note, own, row)
        line = listing.container(
            horizontal=True, wrap=False, vertical_alignment="center", key=f"row-{key}"
        )
        if ratings.kind is Kind.COUNTS:
            line.checkbox(plain(name), row in own, **controlled(key, row in own, note))
        else:
            stars = own[row] - 1 if row in own else None
            line.markdown(plain(name), width="stretch")
            line.feedback("stars", default=stars, **controlled(key, stars, note))


def _note(own: dict[int, int], row: int, answer: int | None) -> None:
    """A tick, or stars counted from 0."""
    if answer is None or answer is False:
        own.pop(row, None)
    else:
        own[row] = answer + 1


def _show_answer(run: Run, model: Model) -> None:
    ratings, own = model.ratings, _own_stars(run)
    with st.container(horizontal=True):
        st.header("Your top picks" if own else "Popular with most people", anchor=False)
        with st.popover("Filters", icon=":material/filter_list:", size="small"):
            wishes = picks.choose_wishes(run, model, "visitor")
    stars = dict(zip(ratings.items.ids.take(list(own)), own.values(), strict=True))
    found = model.recommend({item: star_value(ratings, n) for item, n in stars.items()}, **wishes)
    noun = "tick" if ratings.kind is Kind.COUNTS else "rating"
    said = f"From your {counted(len(own), noun)}, which nobody else sees."
    if not own and not found.empty:
        said, found.attrs["note"] = f"This list becomes yours with your first {noun}.", ""
    is_filtered = wishes["order"] != "picks" or any(v for k, v in wishes.items() if k != "order")
    with st.container(horizontal=True):
        st.caption(said + f" {picks.ORDER_OF_PICKS}" * (bool(own) and wishes["order"] == "picks"))
        if is_filtered:
            st.badge("Filters are on")
    picks.show_list(model, found, {item: f"{n}★" for item, n in stars.items()}, narrow=True)
