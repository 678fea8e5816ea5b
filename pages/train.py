import streamlit as st

from mfcore.ui.selection import current_dataset
from mfcore.ui.train import controls, results

st.title("Train", anchor=False)
dataset = current_dataset()
results.introduce(dataset)
left, right = st.columns([1, 2], gap="large")
with left:
    config, split = controls.show(dataset)
with right:
    results.show(dataset, config, split)
