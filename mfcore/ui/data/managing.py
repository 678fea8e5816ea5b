"""Renaming and deleting a data set."""

from dataclasses import dataclass, field

import streamlit as st

from mfcore.text import counted
from mfcore.ui.studio import workspace
from mfcore.ui.text import plain
from mfcore.workspace import Dataset

_NAMED_RUNS = 20


def show(dataset: Dataset) -> None:
    if st.button("Rename", icon=":material/edit:", type="tertiary"):
        _rename(dataset)
    if st.button("Delete", icon=":material/delete:", type="tertiary"):
        _delete(dataset, _Asked())


@st.dialog("Rename this data set")
def _rename(dataset: Dataset) -> None:
    with st.form(f"rename {dataset.id}", border=False):
        name = st.text_input("Name", dataset.name, max_chars=100).strip()
        if st.form_submit_button("Save the name", type="primary"):
            workspace().datasets.rename(dataset.id, name or dataset.name)
            st.rerun()


@dataclass
class _Asked:
    """What the visitor was last told would go, which is all that their click agrees to."""

    work: set[tuple[str, int]] = field(default_factory=set)


@st.dialog("Delete this data set?")
def _delete(dataset: Dataset, asked: _Asked) -> None:
    store, question = workspace(), st.container()
    with st.container(horizontal=True):
        if st.button("Delete it", type="primary"):
            if store.datasets.remove(dataset.id, asked.work):
                st.rerun()
            question.warning("It has been trained or tuned on since. Nothing is deleted yet.")
        if st.button("Keep it"):
            st.rerun()
    asked.work = store.datasets.work_on(dataset.id)
    runs = store.runs.all(dataset.id)
    what = f"{dataset.name} ({counted(dataset.rating_count, 'rating')}) will be deleted"
    if runs:
        question.markdown(plain(f"{what} with its {counted(len(runs), 'run')}:"))
        names = [f"- {plain(run.label)}" for run in runs[:_NAMED_RUNS]]
        more = [f"- and {len(runs) - _NAMED_RUNS:,} more"] * (len(runs) > _NAMED_RUNS)
        question.markdown("\n".join(names + more))
    else:
        question.markdown(plain(f"{what}. It has no runs."))
    question.caption(
        "Its tuning results go too, and this can't be undone. Your own files are untouched."
    )
