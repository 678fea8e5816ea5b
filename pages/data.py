import streamlit as st

from mfcore.ui import selection
from mfcore.ui.data import loading, overview, sources

st.title("Data", anchor=False)
dataset = selection.current_dataset()
with st.container():
    loading.show()
left, right = st.columns([1, 2], gap="large")
with left:
    sources.show(dataset)
with right:
    overview.show_summary(dataset)
overview.show_details(dataset)
