"""The Data page's left side: where ratings can come from."""

import streamlit as st

from mfcore.data import limits, movielens
from mfcore.data.folder import data_folder, list_files
from mfcore.data.reading.companions import sort_out
from mfcore.data.reading.together import describes
from mfcore.evaluation.wording import counted
from mfcore.jobs.loading import Request, Source, are_small_text
from mfcore.store.datasets import Dataset
from mfcore.ui import selection, studio
from mfcore.ui.access import can_edit
from mfcore.ui.data import loading, uploads
from mfcore.ui.text import plain

_TEMPLATE = """user,item,rating,time
Ana,The Blue Door,5,2024-03-01
Ana,Night Train,2,2024-03-09
Ben,The Blue Door,4,2024-02-17
Ben,Paper Moons,3.5,2024-04-02
Chloe,Night Train,5,2024-01-28
Chloe,Paper Moons,1,2024-05-11
"""
_RECENT = 8


def show(current: Dataset) -> None:
    if not loading.can_load():
        st.caption(
            "The store is read-only, so nothing new can be loaded."
            if can_edit()
            else "This link is for viewing, so it can't load ratings."
        )
        _show_stored(current)
        return
    _show_upload(current)
    for label, icon, view in (
        ("Loaded earlier, and the demo", "history", lambda: _show_stored(current)),
        ("From the data folder", "folder_open", _show_folder),
        ("Download MovieLens", "cloud_download", _show_movielens),
    ):
        section = st.expander(label, icon=f":material/{icon}:", key=label, on_change="rerun")
        if section.open:
            with section:
                view()
    st.caption(limits.summary())


def _show_upload(current: Dataset) -> None:
    sources = uploads.take("Upload ratings", "ratings-upload", accept_multiple_files=True)
    st.caption(
        "A row per rating, or a grid of people and items: text, CSV, Excel, ODS, Parquet or zip. "
        "Titles and users files, such as u.item and u.user, can come along or follow."
    )
    st.download_button(
        "Download a template",
        _TEMPLATE,
        "ratings-template.csv",
        "text/csv",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )
    if sources:
        loading.dismiss()
        loading.start(_request(sources, current))


def _request(sources: list[Source], current: Dataset) -> Request:
    """Titles and users files that come alone are added to the current data set."""
    if "sources" in current.origin and are_small_text([source.file for source in sources]):
        described = {describes(source.file): source for source in sources}
        if None not in described and len(described) == len(sources):
            sides = {str(role): source for role, source in described.items()}
            return Request.again(studio.store(), current).with_sources(sides)
    by_name = {source.name: source for source in sources}
    roles = sort_out({name: source.file.stored_size for name, source in by_name.items()})
    chosen: dict[str, Source | None] = {role: by_name[name] for role, name in roles.items()}
    unused = [source.name for source in sources if source not in chosen.values()]
    return Request(roles["ratings"], chosen, unused=unused)


def _show_stored(current: Dataset) -> None:
    datasets = studio.store().datasets.all()
    own = [dataset for dataset in datasets if dataset.id != studio.DEMO_ID]
    for dataset in own[:_RECENT]:
        st.button(
            plain(f"{dataset.name} · {counted(dataset.rating_count, 'rating')}"),
            key=f"open {dataset.id}",
            disabled=dataset.id == current.id,
            on_click=selection.select_dataset,
            args=(dataset.id,),
            width="stretch",
        )
    if len(own) > _RECENT:
        st.caption("The older ones are in the sidebar's list.")
    if len(own) < len(datasets) or loading.can_load():
        st.button(
            "Use the demo",
            help="Generated ratings of made-up films.",
            disabled=current.id == studio.DEMO_ID,
            on_click=lambda: selection.select_dataset(studio.demo().id),
            width="stretch",
        )


def _show_folder() -> None:
    folder = data_folder()
    if names := list_files(folder):
        name = st.selectbox("File", names, index=None, placeholder="Choose a ratings file")
        if st.button("Load this file", disabled=name is None) and name:
            loading.dismiss()
            path = folder / name
            loading.start(Request(name, {"ratings": Source(path.name, str(path), is_copy=False)}))
        st.caption(plain(f"From {folder}. Titles and users files beside it are picked up."))
    else:
        st.caption(
            plain(f"Put files in {folder}, or name another folder in MF_STUDIO_DATA at the start.")
        )


def _show_movielens() -> None:
    editions = movielens.EDITIONS
    name = st.selectbox("Edition", editions, format_func=lambda name: editions[name].label)
    st.caption(movielens.TERMS)
    if st.button("Accept the terms and download"):
        loading.dismiss()
        loading.start(Request.download(studio.store(), name))
