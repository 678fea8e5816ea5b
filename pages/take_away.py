import streamlit as st

from mfcore.ui.access import require_editor
from mfcore.ui.take_away import cards
from mfcore.ui.waiting import require_run

st.title("Take it away", anchor=False)
require_editor("export reports, lists and models")
cards.show(require_run())
