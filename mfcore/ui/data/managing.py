"""Renaming and deleting a data set."""

import streamlit as st

from mfcore.evaluation.wording import counted
from mfcore.store.datasets import Dataset
from mfcore.ui import studio
from mfcore.ui.text import plain

_NAMED_RUNS = 20


def show(dataset: Dataset) -> None:
    if st.button("Rename", icon=":material/edit:", type="tertiary"):
        _rename(dataset)
    if st.button("Delete", icon=":material/delete:", type="tertiary"):
        _delete(dataset)


@st.dialog("Rename this data set")
def _rename(dataset: Dataset) -> None:
    with st.form("rename", border=False):
        name = st.text_input("Name", dataset.name, max_chars=100).strip()
        if st.form_submit_button("Save the name", type="primary"):
            studio.store().datasets.rename(dataset.id, name or dataset.name)
            st.rerun()


@st.dialog("Delete this data set?")
def _delete(dataset: Dataset) -> None:
    store = studio.store()
    runs = store.runs.all(dataset.id)
    if runs:
        st.markdown(plain(f"{dataset.name} will be deleted with its {counted(len(runs), 'run')}:"))
        names = [f"- {plain(run.label)}" for run in runs[:_NAMED_RUNS]]
        more = [f"- and {len(runs) - _NAMED_RUNS:,} more"] * (len(runs) > _NAMED_RUNS)
        st.markdown("\n".join(names + more))
    else:
        st.markdown(plain(f"{dataset.name} will be deleted. It has no runs."))
    st.caption("Its tuning results go too, and this can't be undone. Your own files are untouched.")
    with st.container(horizontal=True):
        if st.button("Delete it", type="primary"):
            store.datasets.remove(dataset.id)
            st.rerun()
        if st.button("Keep it"):
            st.rerun()
