import streamlit as st

from mfcore.ui import selection
from mfcore.ui.tune import grids, search

st.title("Tune", anchor=False)
dataset = selection.current_dataset()
views = {
    "Find good settings": search.show,
    "What does this slider do?": grids.show_sweep,
    "Heat map": grids.show_map,
}
tabs = st.tabs(list(views), key="view", on_change="rerun", bind="query-params")
for tab, show in zip(tabs, views.values(), strict=True):
    if tab.open:
        with tab:
            show(dataset)
