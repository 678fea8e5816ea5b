import streamlit as st

from mfcore.ui.selection import current_dataset
from mfcore.ui.tune import grids, search
from mfcore.ui.widgets import show_open_tab

st.title("Tune", anchor=False)
dataset = current_dataset()
views = {
    "Find good settings": search.show,
    "What does this slider do?": grids.show_sweep,
    "Heat map": grids.show_map,
}
show_open_tab(views, dataset, key="view", bind="query-params")
