import streamlit as st

st.title("take_away")
