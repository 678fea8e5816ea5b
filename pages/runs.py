import streamlit as st

from mfcore.ui.runs import comparing, details, listing

st.title("Runs", anchor=False)
runs = listing.show()
if len(runs) > 1:
    comparing.show(runs)
elif runs:
    details.show(runs[0])
