import streamlit as st

from mfcore.ui import lesson

st.title("How it works", anchor=False)
lesson.show()
