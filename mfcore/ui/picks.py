"""A user's top picks."""

import streamlit as st

from mfcore.store.runs import Run
from mfcore.ui.waiting import ranked_model


def show(run: Run, user: str) -> None:
    if model := ranked_model(run):
        st.dataframe(model.recommend(user), hide_index=True)
