"""The Predictions page: everything about one user."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from mfcore.data.feedback import Words
from mfcore.data.ratings import Ratings
from mfcore.fitting.model import Model
from mfcore.present.user_tables import every_item, predictions, rated_by
from mfcore.text import counted, spoken_all
from mfcore.ui import picks
from mfcore.ui.studio import workspace
from mfcore.ui.text import plain
from mfcore.ui.waiting import require_unchanged
from mfcore.ui.widgets import (
    no_such_user,
    offer_csv,
    pick_item,
    pick_user,
    search_box,
    show_open_tab,
)
from mfcore.workspace import Run

# The numbers come first, as a phone shows little else.
_COLUMN_ORDER = ("predicted", "actual", "title", "low", "high", "part", "item")


@dataclass(frozen=True)
class _Subject:
    run: Run
    model: Model
    ratings: Ratings
    user: str
    row: int
    rated: pd.DataFrame

    @property
    def words(self) -> Words:
        return self.ratings.feedback.words

    @property
    def held_out(self) -> pd.DataFrame:
        return self.rated[self.rated["part"] != "train"]


@st.fragment
def show(run: Run) -> None:
    require_unchanged(run)
    parts, model = workspace().parts(run.dataset_id, run.split), workspace().model(run)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        user = pick_user(parts.ratings)
        row = parts.ratings.users.row(user)
        subject = _Subject(run, model, parts.ratings, user, row, rated_by(model, parts, row))
        st.markdown(plain(_introduction(subject)), width="stretch")
    by_run, top = (
        lambda subject, order=order: picks.show(run, user, order) for order in ("rating", "picks")
    )
    lists = {"Predicted ratings": by_run, "Top picks": top}
    views: dict[str, Callable[..., None]] = {
        **(
            lists
            if parts.ratings.feedback.is_explicit
            else {"Top picks": top, "Best matches": by_run}
        ),
        "Predicted and actual": _show_held_out,
        f"What they {subject.words.did}": _show_rated,
        "Every item": _show_every_item,
        "Look one up": _show_look_up,
    }
    show_open_tab(views, subject, key="tab", bind="query-params")


def _introduction(subject: _Subject) -> str:
    rated, held_out = subject.rated, subject.held_out
    if rated.empty:
        return f"{no_such_user(subject.user)}, so this is what a newcomer would be shown."
    text = f"User {subject.user} {subject.words.did} {counted(len(rated), 'item')}"
    if not subject.ratings.feedback.is_explicit:
        return f"{text}."
    text += f", giving {rated['actual'].mean():.1f} {subject.ratings.scale.unit} on average."
    if held_out.empty:
        return text
    miss = (held_out["predicted"] - held_out["actual"]).abs().mean()
    return f"{text} On the {len(held_out):,} that it never saw, the model is off by {miss:.2f}."


def _show_held_out(subject: _Subject) -> None:
    if subject.held_out.empty:
        st.info("Nothing of this user's was held out of training. Try another user.")
        return
    st.caption("The model never learned from these, so they show how well it knows this user.")
    _show_table(subject, subject.held_out, "held-out")


def _show_rated(subject: _Subject) -> None:
    st.caption("Predictions for the train part flatter the model: it has seen those answers.")
    _show_table(subject, subject.rated, "rated")


def _show_every_item(subject: _Subject) -> None:
    table = every_item(subject.model, subject.rated, subject.row)
    if query := search_box(width=360):
        found = subject.model.background.catalogue.search(query, any_item=True)
        table = table[table.index.isin(found)]
    st.caption(f"{counted(len(table), 'item')}. Click a column's heading to sort by it.")
    _show_table(subject, table, "predictions")


def _show_look_up(subject: _Subject) -> None:
    item_row = pick_item(subject.model.background.catalogue, subject.ratings, "looked-up title")
    if item_row is None:
        return
    found = predictions(subject.model, subject.row, np.array([item_row])).iloc[0]
    answer = subject.words.format.format(found["predicted"])
    if "low" in found:
        answer += (
            f", likely {round(float(found['low']), 1):g} to {round(float(found['high']), 1):g}"
        )
    actual = subject.rated["actual"].get(item_row)
    with st.container(horizontal=True):
        st.metric(
            subject.words.prediction.capitalize(),
            answer,
            help="Four in five true ratings fall within the range." if "low" in found else None,
            border=True,
        )
        st.metric(
            f"Their own {subject.words.value}",
            "None yet" if actual is None else f"{actual:g}",
            border=True,
        )


def _show_table(subject: _Subject, table: pd.DataFrame, name: str) -> None:
    st.dataframe(
        table.assign(title=spoken_all(table["title"])),
        hide_index=True,
        height=min(390, 37 + 35 * max(len(table), 1)),
        column_order=[name for name in _COLUMN_ORDER if name in table],
        column_config=_columns(subject),
        placeholder="",
        lazy=len(table) > 5_000,
        alt=f"Predictions for user {subject.user}",
    )
    offer_csv(table, subject.run, subject.user, name)


def _columns(subject: _Subject) -> dict[str, Any]:
    config = st.column_config
    low, high = subject.ratings.predicted_scale
    range_help = "Four in five true ratings fall between these two."
    return {
        "item": config.TextColumn("Id") if subject.ratings.item_table is not None else None,
        "title": config.TextColumn("Item", width="large"),
        "actual": config.NumberColumn(f"Their {subject.words.value}"),
        "predicted": config.ProgressColumn(
            subject.words.heading,
            format="%.2f" if subject.ratings.feedback.is_explicit else "percent",
            width=110,
            min_value=float(low),
            max_value=float(high if high > low else low + 1),
        ),
        "low": config.NumberColumn("Likely from", format="%.1f", help=range_help),
        "high": config.NumberColumn("to", format="%.1f", help=range_help),
        "part": config.TextColumn("Part", help="Which part of the split the rating is in."),
    }
