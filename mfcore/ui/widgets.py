"""Small pieces that several pages use."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mfcore.arrays import Array
from mfcore.charts.theme import PLOTLY_CONFIG
from mfcore.data.ratings import Ratings
from mfcore.ui import selection
from mfcore.ui.text import plain

# A select box stays quick up to about here. Beyond it, the server does the searching.
_LISTED = 2_000


def show_chart(figure: go.Figure, alt: str, toolbar: bool = False, **options: Any) -> Any:
    config = PLOTLY_CONFIG | ({} if toolbar else {"displayModeBar": False})
    return st.plotly_chart(figure, alt=alt, config=config, **options)


def show_open_tab(views: Mapping[str, Callable[..., None]], *subject: Any, **options: Any) -> None:
    """A tab for each view. Only the open one is drawn, as `view(*subject)`."""
    tabs = st.tabs(list(views), on_change="rerun", **options)
    for tab, view in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab:
                view(*subject)


def matching(labels: pd.Index, query: str) -> Array:
    """Which labels contain the query, in any letter case."""
    return np.asarray(labels.str.contains(query.strip(), case=False, regex=False), dtype=bool)


def search_box(label: str, **options: Any) -> str:
    """What has been typed so far, without spaces around it."""
    return st.text_input(
        label, placeholder=label, label_visibility="collapsed", type="search", live=True, **options
    ).strip()


def pick_user(ratings: Ratings) -> str:
    """The visitor's chosen user, which is kept across pages and in the address."""
    ids, counts = ratings.users.ids, ratings.per_user
    chosen = selection.chosen_user()
    if chosen is None:  # someone with enough ratings to be interesting, but not an outlier
        chosen = str(ids[int(np.argmax(counts >= np.quantile(counts, 0.75)))])
    st.session_state["user picker"] = chosen
    st.selectbox(
        "User",
        list(dict.fromkeys([*ids[:_LISTED].tolist(), chosen])),
        key="user picker",
        accept_new_options=True,
        help="Pick one, or type any user's id and press Enter.",
        on_change=lambda: selection.select_user(st.session_state["user picker"].strip()),
        width=260,
    )
    selection.select_user(chosen)
    is_search = len(ids) > _LISTED and ratings.users.row(chosen) < 0
    if is_search and (similar := ids[matching(ids, chosen)][:8].tolist()):
        st.caption(plain(f"Ids that contain this: {', '.join(similar)}"))
    return chosen


def pick_item(ratings: Ratings, label: str, key: str, optional: bool = False) -> int | None:
    """An item's row, chosen by title. The most rated come first."""
    rows = np.arange(len(ratings.items))
    if len(rows) > _LISTED and (
        query := st.text_input(f"Search for: {label.lower()}", key=f"{key} search", type="search")
    ):
        rows = rows[matching(ratings.titles, query) | (ratings.items.ids == query.strip())]
    rows = rows[np.argsort(-ratings.per_item[rows], kind="stable")[:_LISTED]]
    titles = ratings.titles[rows]
    titles = titles.where(
        ~titles.duplicated(keep=False), titles + " · id " + ratings.items.ids[rows]
    )
    labels = dict(zip(rows.tolist(), titles.tolist(), strict=True))
    return st.selectbox(
        label,
        labels,
        index=None if optional or not labels else 0,
        format_func=labels.__getitem__,
        placeholder="Type a title" if labels else "No title contains that",
        key=key,
    )
