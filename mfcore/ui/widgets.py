"""Small pieces that several pages use."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from mfcore.charts.theme import PLOTLY_CONFIG
from mfcore.data.ratings import Ratings
from mfcore.ui import selection
from mfcore.ui.text import plain

# Every option of a select box slows each redraw. Of more users, only a few are listed.
_ALL_LISTED, _FEW = 1_000, 200


def show_chart(figure: go.Figure, alt: str, **options: Any) -> None:
    st.plotly_chart(figure, alt=alt, config=PLOTLY_CONFIG, **options)


def show_open_tab(views: Mapping[str, Callable[..., None]], *subject: Any, **options: Any) -> None:
    """A tab for each view. Only the open one is drawn, as `view(*subject)`."""
    tabs = st.tabs(list(views), on_change="rerun", **options)
    for tab, view in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab:
                view(*subject)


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
    listed = ids if len(ids) <= _ALL_LISTED else ids[:_FEW]
    st.selectbox(
        "User",
        list(dict.fromkeys([*listed.tolist(), chosen])),
        key="user picker",
        accept_new_options=True,
        help="Pick one, or type any user's id and press Enter.",
        on_change=lambda: selection.select_user(st.session_state["user picker"].strip()),
        width=260,
    )
    selection.select_user(chosen)
    is_search = len(ids) > len(listed) and ratings.users.row(chosen) < 0
    if is_search and len(similar := ids[ids.str.contains(chosen, case=False, regex=False)]):
        st.caption(plain(f"Ids that contain this: {', '.join(similar[:8])}"))
    return chosen
