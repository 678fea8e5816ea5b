import streamlit as st

from mfcore.ui import try_it
from mfcore.ui.waiting import require_run

st.title("Try it yourself", anchor=False)
try_it.show(require_run())
