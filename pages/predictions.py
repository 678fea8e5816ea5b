import streamlit as st

from mfcore.ui import predictions
from mfcore.ui.waiting import require_run

st.title("Predictions", anchor=False)
predictions.show(require_run())
