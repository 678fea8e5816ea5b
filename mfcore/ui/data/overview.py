"""The current data set: its size, its health, how it was read, and its charts."""

from datetime import UTC, datetime, timedelta

import streamlit as st

from mfcore.data.health import Level, check_health
from mfcore.present.charts.data import profile_charts
from mfcore.present.export.tables import csv_bytes
from mfcore.reading.api import SIDE_FILES
from mfcore.reading.report import LISTED_PER_REASON
from mfcore.text import counted, shortened
from mfcore.ui.access import can_edit
from mfcore.ui.actions import action
from mfcore.ui.data import loading, managing, rules, uploads
from mfcore.ui.selection import move_sliders, select_run
from mfcore.ui.studio import workspace
from mfcore.ui.text import plain
from mfcore.ui.widgets import download_csv, show_chart, show_open_tab
from mfcore.workspace import Dataset, Request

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
        _offer_training(dataset)
    left, right = st.columns(2, gap="medium")
    with left:
        _show_counts(dataset)
        for level, text in check_health(dataset.profile, dataset.feedback):
            _ALERTS[level](text)
    with right:
        notes = [*dataset.notes, _range(dataset)]
        notes.sort(key=lambda note: not note.startswith("Newer file: Added"))
        # Many notes would push the tabs off the screen.
        with st.container(height=210 if sum(map(len, notes)) > 450 else "content", border=False):
            st.markdown("\n".join(f"- {plain(note)}" for note in notes))
        with st.container(horizontal=True):
            if can_edit():
                _offer_skipped_rows(dataset)
            if loading.can_load() and dataset.origin.sources:
                request = Request.again(workspace().store, dataset)
                st.button(
                    "Change how it is read",
                    icon=":material/view_column:",
                    help="If this data set has runs, it is kept, and a new one is made beside it.",
                    on_click=action(loading.preview, request, request.choices),
                )
    _show_details(dataset)


def _offer_training(dataset: Dataset) -> None:
    is_fresh = loading.can_load() and not workspace().runs.all(dataset.id)
    earlier = workspace().predecessor(dataset) if is_fresh else None
    label = plain(f"Retrain as {shortened(earlier.label, 24)}") if earlier else "Go to Train"
    if st.button(label, type="primary", icon=":material/model_training:"):
        if earlier:
            move_sliders(earlier.config, earlier.split)
            select_run(workspace().start_run(dataset.id, earlier.config, earlier.split))
        st.switch_page("pages/train.py")


def _show_details(dataset: Dataset) -> None:
    views = {"Charts": _show_charts, "Preview": _show_preview, "Rules": rules.show}
    if loading.can_load() and dataset.origin.sources:
        views["Titles, users and test file"] = _show_sides
        views["Add newer data"] = _show_newer
    show_open_tab(views, dataset, key="data view")


def _show_counts(dataset: Dataset) -> None:
    density = dataset.rating_count / (dataset.user_count * dataset.item_count)
    with st.container(horizontal=True, gap="small" if dataset.event_count else "medium"):
        st.metric(
            f"{dataset.feedback.words.noun.capitalize()}s",
            f"{dataset.rating_count:,}",
            width="content",
        )
        if dataset.event_count and not dataset.feedback.is_explicit:
            help = "Every row that was kept. A user's rows for one item add up to one choice."
            st.metric("Events", f"{dataset.event_count:,}", help=help, width="content")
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
    text = f"{dataset.feedback.words.span} from {low:,.7g} to {high:,.7g}, "
    text += f"and the average is {profile.mean:,.2f}."
    if profile.period:
        epoch = datetime.fromtimestamp(0, UTC)
        first, last = (f"{epoch + timedelta(seconds=end):%B %Y}" for end in profile.period)
        text += f" They date from {first}" + ("." if first == last else f" to {last}.")
    return text


def _offer_skipped_rows(dataset: Dataset) -> None:
    if count := dataset.origin.skipped_count:
        label = f"See the {counted(count, 'row')} left out"
        if st.button(label, icon=":material/playlist_remove:"):
            _show_skipped_rows(dataset)


@st.dialog("Rows that were left out", width="medium")
def _show_skipped_rows(dataset: Dataset) -> None:
    rows = workspace().datasets.table(dataset.id, "skipped")
    shown = rows.head(_SKIPPED_SHOWN).rename(columns=str.capitalize)
    st.dataframe(shown, hide_index=True, height=300, alt="Each row's line, reason and content")
    if len(shown) < dataset.origin.skipped_count:
        st.caption(
            f"These are the first {len(shown):,}. The download has up to "
            f"{LISTED_PER_REASON:,} for each reason."
        )
    with st.spinner("Preparing the download"):
        content = csv_bytes(rows)
    download_csv(content, "rows-left-out.csv")


def _show_charts(dataset: Dataset) -> None:
    with st.grid(3, min_column_width=260):
        for alt, figure in profile_charts(dataset).items():
            show_chart(figure, alt, key=alt.partition(":")[0])


def _show_preview(dataset: Dataset) -> None:
    rows = workspace().datasets.table(dataset.id, "preview").rename(columns=str.capitalize)
    st.dataframe(rows, hide_index=True, height=320, alt="The first ratings, as they were read")
    st.caption(f"The first {len(rows):,} of {dataset.rating_count:,}.")


def _show_newer(dataset: Dataset) -> None:
    st.markdown(
        "Upload a later export with the same columns. Rows that both have count once. That makes "
        "a new data set with the same rules, and this one stays, with its runs."
    )
    for source in uploads.take("Newer export", "newer-upload"):
        loading.start(Request.again(workspace().store, dataset).with_newer(source))


def _show_sides(dataset: Dataset) -> None:
    request = Request.again(workspace().store, dataset)
    for column, (role, use) in zip(st.columns(3), _SIDE_FILE_USES.items(), strict=True):
        with column:
            for source in uploads.take(SIDE_FILES[role], f"{role}-upload"):
                loading.start(request.with_side_files({role: source}))
            st.caption(use)
            if role in dataset.origin.side_files and st.button(
                f"Stop using the {SIDE_FILES[role].lower()}", icon=":material/close:"
            ):
                loading.start(request.with_side_files({role: None}))
