"""A visitor's choices, mirrored in the address bar on every page.

Streamlit's bound widgets won't do: they put labels in the address, while a link must outlive a
renaming, and they leave it on other pages, where a refresh would then lose them.
"""

from collections.abc import Iterable

import streamlit as st

_ONE_STEP_A_PAGE = """<script>history.pushState = (state, title, url) => {
    const stays = new URL(url, location).pathname === location.pathname;
    History.prototype[stays ? "replaceState" : "pushState"].call(history, state, title, url);
}</script>"""


def kept(group: str, names: Iterable[str]) -> dict[str, str]:
    """The group's values, to be changed in place. A new visit starts from the address."""
    groups = st.session_state.setdefault("address", {})
    if group not in groups:
        given = st.query_params
        groups[group] = tuple(names), {name: given[name] for name in names if name in given}
    return groups[group][1]


def number(text: str | None) -> int | None:
    """An id from the address, where anything may stand."""
    return int(text) if text and text.isdecimal() and len(text) < 18 else None


def keep_out_of_history() -> None:
    """Streamlit makes each change of the address a step for Back, and has no setting for it."""
    st.sidebar.html(_ONE_STEP_A_PAGE, unsafe_allow_javascript=True)
    st.session_state["address runs"] = st.session_state.get("address runs", 0) + 1


def write() -> None:
    if st.session_state.get("address runs", 0) < 2:  # the browser hasn't run that script yet
        return
    changed = {}
    for names, values in st.session_state.get("address", {}).values():
        for name in names:
            if name not in values:
                st.query_params.pop(name, None)
            elif st.query_params.get(name) != values[name]:
                changed[name] = values[name]
    if changed:
        st.query_params.update(changed)
