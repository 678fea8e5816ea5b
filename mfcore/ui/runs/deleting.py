"""Deleting runs, after asking."""

import streamlit as st

from mfcore.text import counted
from mfcore.ui.studio import workspace
from mfcore.ui.text import plain
from mfcore.workspace import Run

_NAMED = 12


def show_button(runs: list[Run]) -> None:
    label = "Delete" if len(runs) == 1 else f"Delete {counted(len(runs), 'run')}"
    st.button(label, icon=":material/delete:", type="tertiary", on_click=_confirm, args=(runs,))


@st.dialog("Delete for good?")
def _confirm(runs: list[Run]) -> None:
    names = ", ".join(run.label for run in runs[:_NAMED])
    more = f" and {len(runs) - _NAMED:,} more" if len(runs) > _NAMED else ""
    st.markdown(plain(f"{names}{more} will be deleted. This can't be undone."))
    st.caption("The ratings and all other runs stay.")
    with st.container(horizontal=True):
        if st.button("Yes, delete", type="primary"):
            for run in runs:
                workspace().runs.remove(run.id)
            st.rerun()
        if st.button("Cancel"):
            st.rerun()
