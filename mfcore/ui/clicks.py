"""Clicks on charts, which Streamlit reports only as selections."""

from collections.abc import Callable
from typing import Any

import streamlit as st


def on_click(key: str, act: Callable[[int, int], None]) -> dict[str, Any]:
    """Options for `st.echarts_chart`, which make a click call `act(series, place in it)`."""

    def selected() -> set[tuple[int, int]]:
        groups = st.session_state[key].selection.selected if key in st.session_state else []
        return {(each["series_index"], at) for each in groups for at in each["data_indices"]}

    before = selected()

    def clicked() -> None:
        # Each series keeps a selection of its own, and a second click on a dot unselects it.
        changed = selected() - before or before - selected()
        if len(changed) == 1:
            act(*changed.pop())

    return {"key": key, "on_select": clicked}
