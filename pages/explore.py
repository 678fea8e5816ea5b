import streamlit as st

from mfcore.ui import explore
from mfcore.ui.waiting import require_run

st.title("Explore", anchor=False)
explore.show(require_run())
