"""Clicks on the cells of a chart that `mfcore.charts.cells` drew."""

from collections.abc import Callable
from typing import Any

import streamlit as st


def on_cell_click(key: str, act: Callable[[int, int], None]) -> dict[str, Any]:
    """Options for `show_chart`, which make a click call `act(column, row)`."""

    def clicked() -> None:
        for point in st.session_state[key].selection.points[-1:]:
            act(round(point["x"]), round(point["y"]))

    return {"key": key, "on_select": clicked, "selection_mode": "points"}
