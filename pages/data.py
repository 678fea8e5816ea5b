import streamlit as st

from mfcore.ui import selection
from mfcore.ui.data import loading, overview, sources

st.title("Data", anchor=False)
dataset = selection.current_dataset()
sources.show(dataset)
with st.container():
    loading.show()
overview.show(dataset)
