"""What a click does, and the sentence that comes of it."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from mfcore.errors import explanation
from mfcore.ui.text import plain


def notify(sentence: str) -> None:
    """Shown when the page is next drawn."""
    st.session_state.setdefault("notices", {})[sentence] = None


def take_notices() -> list[str]:
    return list(st.session_state.pop("notices", ()))


def show_notices() -> None:
    for sentence in take_notices():
        st.toast(plain(sentence), duration="long")


def action(act: Callable[..., object], *arguments: Any) -> Callable[[], None]:
    """A callback whose refusal is a notice. Left to Streamlit, it would cut the page short."""

    def callback() -> None:
        try:
            act(*arguments)
        except Exception as error:
            if not (sentence := explanation(error)):
                raise
            notify(sentence)

    return callback
