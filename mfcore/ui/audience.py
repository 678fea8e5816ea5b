"""Explore's Audience tab: who is likeliest to choose an item next."""

import pandas as pd
import streamlit as st

from mfcore.fitting.model import Model
from mfcore.present.export.tables import csv_bytes
from mfcore.recommend.recommender import Query
from mfcore.ui.access import can_edit
from mfcore.ui.picks import offer_final
from mfcore.ui.text import file_name, plain
from mfcore.ui.widgets import download_csv, pick_item
from mfcore.workspace import Run

_SIZES = (20, 100, 500, 2_000, 10_000)


def show(run: Run, model: Model) -> None:
    ratings = model.ratings
    left, right = st.columns([4, 1], vertical_alignment="bottom")
    with left:
        row = pick_item(model.background.catalogue, ratings, "audience title")
    n = right.selectbox(
        "How many people", _SIZES, 1, "{:,} people".format, label_visibility="collapsed"
    )
    if row is None:
        return
    name, item = ratings.name(row), ratings.items.ids[row]
    if not (ratings.allowed is None or ratings.allowed[row]):
        st.info(
            plain(f"The rules keep {name} from being recommended. Change them on the Data page.")
        )
        return
    st.markdown(
        plain(f"Who is likeliest to {ratings.feedback.words.want} {name} next?").join(["**"] * 2)
    )
    groups = {"New prospects": False}
    if model.recommender.may_repeat(Query()):
        groups = {"Past buyers": True} | groups
    for column, (label, past) in zip(st.columns(2, gap="large"), groups.items(), strict=False):
        with column:
            _show_people(model.audience(item, n, past=past), label, name)
    st.caption("Chances are rough estimates, and are there to put people in order.")
    offer_final(run)


def _show_people(people: pd.DataFrame, label: str, name: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(f"{label} ({len(people):,})", anchor=False)
        if can_edit():
            table = people.drop(columns="had_it")
            download_csv(
                csv_bytes(table), file_name(name, label, suffix="csv"), key=label, type="tertiary"
            )
    config = st.column_config
    st.dataframe(
        people.assign(chance=100 * people["chance"]),
        hide_index=True,
        height=300,
        column_order=("user", "chance"),
        column_config={
            "user": config.TextColumn("User"),
            "chance": config.ProgressColumn("Chance", format="%.0f%%", min_value=0, max_value=100),
        },
        alt=f"{label}, the likeliest first",
    )
