import streamlit as st

from mfcore.ui import evaluate
from mfcore.ui.waiting import require_run

st.title("Evaluate", anchor=False)
evaluate.show(require_run())
