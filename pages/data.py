import streamlit as st

from mfcore.ui.data import loading, overview, sources
from mfcore.ui.selection import current_dataset

st.title("Data", anchor=False)
dataset = current_dataset()
sources.show(dataset)
with st.container():
    is_asking = loading.show()
if not is_asking:
    overview.show(dataset)
