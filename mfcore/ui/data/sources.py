"""The top of the Data page: where ratings can come from."""

import time
from pathlib import Path

import streamlit as st

from mfcore.data.demo import DEMOS
from mfcore.reading import limits, movielens
from mfcore.reading.api import describes
from mfcore.reading.companions import sort_out
from mfcore.reading.files import readable
from mfcore.reading.folder import data_folder, list_files
from mfcore.text import counted
from mfcore.ui.access import can_edit
from mfcore.ui.actions import action
from mfcore.ui.data import loading, uploads
from mfcore.ui.selection import select_dataset, select_demo
from mfcore.ui.studio import workspace
from mfcore.ui.text import plain
from mfcore.ui.widgets import download_csv
from mfcore.workspace import Dataset, Request, Source, are_small_text

_TEMPLATE = """user,item,rating,time
Ana,The Blue Door,5,2024-03-01
Ana,Night Train,2,2024-03-09
Ben,The Blue Door,4,2024-02-17
Ben,Paper Moons,3.5,2024-04-02
Chloe,Night Train,5,2024-01-28
Chloe,Paper Moons,1,2024-05-11
"""
_FORMS = (
    "Ratings, a shop's orders or a survey, as text, CSV, Excel, ODS, JSON, Parquet or zip. "
    "Titles and users files, such as u.item and u.user, can come along or follow."
)


def show(current: Dataset) -> None:
    if not loading.can_load():
        reason = "The store is read-only" if can_edit() else "This link is for viewing"
        st.caption(f"{reason}, so nothing new can be loaded. The sidebar lists the data sets.")
        return
    left, right = st.columns([2, 3], vertical_alignment="bottom")
    with left:
        uploaded = uploads.take("Upload ratings", "ratings-upload", accept_multiple_files=True)
    with right, st.grid(3, min_column_width=140, gap="xsmall"):
        _show_other_ways(current)
    st.caption(f"{_FORMS} {limits.summary()}")
    if uploaded:
        _load(uploaded, current)


def _show_other_ways(current: Dataset) -> None:
    for label, icon, dialog in (
        ("Data folder", "folder_open", _choose_from_folder),
        ("MovieLens", "cloud_download", _choose_movielens),
        ("Loaded earlier", "history", _choose_stored),
    ):
        if st.button(label, icon=f":material/{icon}:", width="stretch"):
            dialog(current)
    for which, icon in zip(DEMOS, ("movie", "storefront"), strict=True):
        st.button(
            DEMOS[which].name,
            icon=f":material/{icon}:",
            disabled=current.id == which,
            on_click=action(select_demo, which),
            width="stretch",
        )
    download_csv(_TEMPLATE, "ratings-template.csv", "Get a template", width="stretch")


def _load(sources: list[Source], current: Dataset) -> None:
    """Titles and users files that come alone are added to the current data set."""
    loading.dismiss()
    by_name = {source.name: source for source in sources}
    roles = sort_out({name: source.file.stored_size for name, source in by_name.items()})
    chosen: dict[str, Source | None] = {role: by_name[name] for role, name in roles.items()}
    unused = [source.name for source in sources if source not in chosen.values()]
    request = Request(roles["ratings"], chosen, unused=unused)
    lists = _titles_and_users(sources)
    if not lists:
        loading.start(request)
    elif current.origin.sources:
        loading.start(Request.again(workspace().store, current).with_side_files(lists))
    else:
        loading.refuse(request, "This is a list of titles or users. Load its ratings first.")


def _titles_and_users(sources: list[Source]) -> dict[str, Source]:
    """By role, if the files are nothing else."""
    if not are_small_text([source.file for source in sources]):
        return {}
    lists = {role: source for source in sources if (role := describes(source.file))}
    return lists if len(lists) == len(sources) else {}


@st.dialog("Load a file from the data folder")
def _choose_from_folder(current: Dataset) -> None:
    folder = data_folder()
    if not (names := list_files(folder)):
        st.markdown(plain(f"There are no files in {folder}. Put some there, of any size."))
    else:
        name = st.selectbox("File", names, None, readable, placeholder="Choose a ratings file")
        st.caption(plain(f"From {folder}. Titles, users and test files beside it are picked up."))
        if st.button("Load this file", type="primary", disabled=name is None) and name:
            _load([Source(readable(Path(name).name), str(folder / name), is_copy=False)], current)
    st.caption("To use another folder, set `MF_STUDIO_DATA` before starting MF Studio.")


@st.dialog("Download MovieLens")
def _choose_movielens(current: Dataset) -> None:
    editions = movielens.EDITIONS
    name = st.radio("Edition", editions, format_func=lambda name: editions[name].label)
    st.info(movielens.TERMS)
    if st.button("Accept the terms and download", type="primary"):
        loading.dismiss()
        loading.start(Request.download(workspace().store, name))


@st.dialog("Data sets loaded earlier")
def _choose_stored(current: Dataset) -> None:
    for dataset in workspace().datasets.all():
        loaded = time.strftime("%d %b %Y, %H:%M", time.localtime(dataset.created))
        label = plain(f"{dataset.name} · {counted(dataset.rating_count, 'rating')} · {loaded}")
        if st.button(label, key=dataset.id, disabled=dataset.id == current.id, width="stretch"):
            select_dataset(dataset.id)
            st.rerun()
