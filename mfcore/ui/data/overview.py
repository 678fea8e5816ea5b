"""The current data set: its size, its health, how it was read, and its charts."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import streamlit as st

from mfcore.charts.data import histogram
from mfcore.data.health import Level, check_health
from mfcore.data.ratings import Kind
from mfcore.data.reading.report import LISTED_PER_REASON
from mfcore.data.reading.together import SIDE_FILES
from mfcore.data.reading.understanding import Understanding
from mfcore.evaluation.wording import counted
from mfcore.export.tables import csv_bytes
from mfcore.jobs.loading import Request
from mfcore.store.datasets import Dataset
from mfcore.ui import studio
from mfcore.ui.access import can_edit
from mfcore.ui.data import choices, loading, managing, uploads
from mfcore.ui.text import plain
from mfcore.ui.widgets import show_chart, show_open_tab

_SKIPPED_SHOWN = 500
_ALERTS = {
    Level.FINE: st.success,
    Level.REMARK: st.info,
    Level.WEAK: st.warning,
    Level.HOPELESS: st.error,
}
_SIDE_FILE_USES = {
    "items": "Each item's id and title, and perhaps its year and genres, as in u.item.",
    "users": "Each user's id and anything else, such as age or country, as in u.user.",
    "test": "Ratings to score the model on and never to learn from, as in u1.test.",
}


def show(dataset: Dataset) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(plain(dataset.name), anchor=False, width="stretch")
        if loading.can_load():
            managing.show(dataset)
        if st.button("Go to Train", type="primary", icon=":material/model_training:"):
            st.switch_page("pages/train.py")
    left, right = st.columns(2, gap="medium")
    with left:
        _show_counts(dataset)
        for level, text in check_health(dataset.profile, dataset.kind):
            _ALERTS[level](text)
    with right:
        st.markdown("\n".join(f"- {plain(note)}" for note in [*dataset.notes, _range(dataset)]))
        if can_edit():
            _offer_skipped_rows(dataset)
    _show_details(dataset)


def _show_details(dataset: Dataset) -> None:
    views = {"Charts": _show_charts, "Preview": _show_preview}
    if loading.can_load() and "sources" in dataset.origin:
        views |= {
            "Change how it is read": _show_choices,
            "Titles, users and test file": _show_sides,
        }
    show_open_tab(views, dataset, key="data view")


def _noun(dataset: Dataset) -> str:
    return "Ratings" if dataset.kind is Kind.RATINGS else "Picks"


def _show_counts(dataset: Dataset) -> None:
    density = dataset.rating_count / (dataset.user_count * dataset.item_count)
    with st.container(horizontal=True, gap="medium"):
        st.metric(_noun(dataset), f"{dataset.rating_count:,}", width="content")
        st.metric("Users", f"{dataset.user_count:,}", width="content")
        st.metric("Items", f"{dataset.item_count:,}", width="content")
        st.metric(
            "Density",
            f"{density:.{1 if density >= 0.01 else 2 if density >= 0.001 else 4}%}",
            help="How much of the table of all users and all items is filled in. The model "
            "predicts the rest. MovieLens 100K has 6.3%, and a shop often less than 0.1%.",
            width="content",
        )


def _range(dataset: Dataset) -> str:
    (low, high), profile = dataset.scale, dataset.profile
    what = "The scale runs" if dataset.kind is Kind.RATINGS else "The counts run"
    text = f"{what} from {low:,.7g} to {high:,.7g}, and the average is {profile.mean:,.2f}."
    if profile.period:
        epoch = datetime.fromtimestamp(0, UTC)
        first, last = (f"{epoch + timedelta(seconds=end):%B %Y}" for end in profile.period)
        text += f" They date from {first}" + ("." if first == last else f" to {last}.")
    return text


def _offer_skipped_rows(dataset: Dataset) -> None:
    if count := dataset.origin.get("skipped_count"):
        label = f"See the {counted(count, 'row')} left out"
        if st.button(label, icon=":material/playlist_remove:"):
            _show_skipped_rows(dataset)


@st.dialog("Rows that were left out", width="medium")
def _show_skipped_rows(dataset: Dataset) -> None:
    rows = studio.store().datasets.table(dataset.id, "skipped")
    shown = rows.head(_SKIPPED_SHOWN).rename(columns=str.capitalize)
    st.dataframe(shown, hide_index=True, height=300, alt="Each row's line, reason and content")
    if len(shown) < dataset.origin["skipped_count"]:
        st.caption(
            f"These are the first {len(shown):,}. The download has up to "
            f"{LISTED_PER_REASON:,} for each reason."
        )
    with st.spinner("Preparing the download"):
        content = csv_bytes(rows)
    st.download_button(
        "Download as CSV",
        content,
        "rows-left-out.csv",
        "text/csv",
        on_click="ignore",
        icon=":material/download:",
    )


def _show_charts(dataset: Dataset) -> None:
    profile, noun = dataset.profile, _noun(dataset)
    value = "Rating" if dataset.kind is Kind.RATINGS else "Count"
    with st.grid(3, min_column_width=260):
        for bars, x_title, y_title in (
            (profile.values, value, noun),
            (profile.users.histogram, f"{noun} per user", "Users"),
            (profile.items.histogram, f"{noun} per item", "Items"),
        ):
            tallest = max(bars, key=bars.__getitem__)
            alt = f"{x_title}: most often {tallest}"
            show_chart(histogram(bars, x_title, y_title), alt, key=x_title)


def _show_preview(dataset: Dataset) -> None:
    rows = studio.store().datasets.table(dataset.id, "preview").rename(columns=str.capitalize)
    st.dataframe(rows, hide_index=True, height=320, alt="The first ratings, as they were read")
    st.caption(f"The first {len(rows):,} of {dataset.rating_count:,}.")


def _show_choices(dataset: Dataset) -> None:
    request = Request.again(studio.store(), dataset)
    changed = choices.show(
        Understanding(**dataset.origin["understood"]), request.choices, dataset.id
    )
    st.caption("If this data set has runs, it is kept with them, and a new one is made beside it.")
    if changed is not None:
        loading.start(replace(request, choices=changed))


def _show_sides(dataset: Dataset) -> None:
    request = Request.again(studio.store(), dataset)
    for column, (role, use) in zip(st.columns(3), _SIDE_FILE_USES.items(), strict=True):
        with column:
            for source in uploads.take(SIDE_FILES[role], f"{role}-upload"):
                loading.start(request.with_side_files({role: source}))
            st.caption(use)
            if role in dataset.origin["side_files"] and st.button(
                f"Stop using the {SIDE_FILES[role].lower()}", icon=":material/close:"
            ):
                loading.start(request.with_side_files({role: None}))
