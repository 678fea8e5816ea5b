"""MF Studio's navigation. Start it with `streamlit run app.py`."""

import streamlit as st

from mfcore.ui import server, shell


def page(name: str, title: str, icon: str, default: bool = False) -> st.Page:
    return st.Page(f"pages/{name}.py", title=title, icon=f":material/{icon}:", default=default)


def main() -> None:
    shell.run(
        {
            "Build": [
                page("data", "Data", "database"),
                page("train", "Train", "model_training", default=True),
                page("tune", "Tune", "tune"),
                page("runs", "Runs", "history"),
            ],
            "Use": [
                page("predictions", "Predictions", "person"),
                page("try_it", "Try it yourself", "star"),
                page("explore", "Explore", "map"),
                page("evaluate", "Evaluate", "fact_check"),
                page("take_away", "Take it away", "download"),
                page("how_it_works", "How it works", "school"),
            ],
        }
    )


# Without st.App, a deep link into a fresh server would run its page without `main`.
app = st.App(main, **server.options())
