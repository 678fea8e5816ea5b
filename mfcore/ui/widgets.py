"""Small pieces that several pages use."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mfcore.data.ratings import Ratings
from mfcore.numerics.arrays import Rows
from mfcore.present.charts.theme import PLOTLY_CONFIG
from mfcore.present.export.tables import csv_bytes
from mfcore.recommend.catalogue import Catalogue
from mfcore.ui.access import can_edit
from mfcore.ui.actions import action
from mfcore.ui.session import session, set_widget_value, widget_value
from mfcore.ui.text import file_name, plain
from mfcore.workspace import Run

NOT_FOUND = "No title has all of those words."
_OFFERED = 50
# Every option of a select box slows each redraw. Of more users, only a few are listed.
_ALL_LISTED, _FEW = 1_000, 200
# A select box forgets what is typed once that equals its value: 196 over 19 gives 6. With this
# invisible mark before the value, nothing typed ever does.
_MARK = "\u2060"


def show_chart(figure: go.Figure, alt: str, **options: Any) -> None:
    st.plotly_chart(figure, alt=alt, config=PLOTLY_CONFIG, **options)


def show_open_tab(views: Mapping[str, Callable[..., None]], *subject: Any, **options: Any) -> None:
    """A tab for each view. Only the open one is drawn, as `view(*subject)`."""
    tabs = st.tabs(list(views), on_change="rerun", **options)
    for tab, view in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab:
                view(*subject)


def search_box(**options: Any) -> str:
    """What has been typed so far, for `Catalogue.search`."""
    label = "Search titles"
    return st.text_input(
        label, placeholder=label, label_visibility="collapsed", type="search", live=True, **options
    ).strip()


def item_labels(ratings: Ratings, rows: Rows) -> dict[int, str]:
    """By row. Items of one title are told apart by their ids."""
    names = pd.Index(ratings.names(rows), dtype="str")
    names = names.where(~names.duplicated(keep=False), names + " · id " + ratings.items.ids[rows])
    return dict(zip(rows.tolist(), names.tolist(), strict=True))


def pick_item(catalogue: Catalogue, ratings: Ratings, key: str) -> int | None:
    """An item's row. The best known come first."""
    with st.container(horizontal=True):
        query = search_box(key=key, width=260)
        rows = catalogue.search(query, None, any_item=True)
        # Unless they are asked for, those that the rules forbid are not offered.
        labels = item_labels(ratings, (rows if query else rows[ratings.listable[rows]])[:_OFFERED])
        return st.selectbox(
            "Item",
            labels,
            format_func=labels.__getitem__,
            placeholder=NOT_FOUND,
            label_visibility="collapsed",
            filter_mode=None,
        )


def pick_user(ratings: Ratings) -> str:
    """The visitor's chosen user, which is kept across pages and in the address."""
    ids, counts = ratings.users.ids, ratings.per_user
    if (
        chosen := session().chosen.user
    ) is None:  # someone with enough ratings to be interesting, but not an outlier
        chosen = str(ids[int(np.argmax(counts >= np.quantile(counts, 0.75)))])
    listed = ratings.users.in_order[: None if len(ids) <= _ALL_LISTED else _FEW].tolist()
    key, shown = f"user picker {session().data}", _MARK + chosen
    set_widget_value(key, shown)

    def choose() -> None:
        session().chosen.user = widget_value(key).lstrip(_MARK).strip()

    options = [shown if user == chosen else user for user in listed]
    st.selectbox(
        "User",
        options if chosen in listed else [shown, *options],
        key=key,
        accept_new_options=True,
        filter_mode="contains",
        help="Pick one, or type any user's id and press Enter.",
        on_change=action(choose),
        width=260,
    )
    is_search = chosen and len(ids) > len(listed) and ratings.users.row(chosen) < 0
    if is_search and len(similar := ids[ids.str.contains(chosen, case=False, regex=False)]):
        st.caption(plain(f"Ids that contain this: {', '.join(similar[:8])}"))
    return chosen


def no_such_user(user: str) -> str:
    """The start of a sentence."""
    return f"There is no user {user} here" if user else "No user's id was given"


def offer_csv(table: pd.DataFrame, run: Run, user: str, what: str) -> None:
    if can_edit():
        content = csv_bytes(table.assign(user=user)[["user", *table.columns]])
        download_csv(content, file_name(f"user {user}", run.label, what, suffix="csv"))


def download_csv(
    content: bytes | str, name: str, label: str = "Download as CSV", **options: Any
) -> None:
    # Not a callable: Streamlit drops such a file whenever a progress bar ticks anywhere.
    options |= {"icon": ":material/download:", "on_click": "ignore"}
    st.download_button(label, content, name, "text/csv", **options)
