"""Widgets that show a value which the program can change too.

The browser sends every widget's value with each click. If it hasn't yet drawn a value that the
program set, the old one comes back, and passes for the visitor's choice. And if it misses the one
message that sets the value, it shows the widget's default. So such a value is never set: it is
the default of a new widget, and whatever is heard from the old widget is ignored.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from mfcore.ui.actions import action


@dataclass
class _Shown:
    value: Any
    labels: Any
    turn: int = 0


def controlled(
    name: str, value: Any, choose: Callable[[Any], object], labels: Any = None
) -> dict[str, Any]:
    """`key` and `on_change` for a widget whose default is `value`.

    Give `labels` if they can change, since the browser names its choice by its label.
    """
    widgets = st.session_state.setdefault("controlled", {})
    shown = widgets.setdefault(name, _Shown(value, labels))
    if (shown.value, shown.labels) != (value, labels):
        shown = widgets[name] = _Shown(value, labels, shown.turn + 1)
    key = f"{name}-{shown.turn}"

    def changed() -> None:
        if widgets[name] is shown:
            shown.value = st.session_state[key]
            choose(shown.value)

    return {"key": key, "on_change": action(changed)}
