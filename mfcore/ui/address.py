"""A visitor's choices, mirrored in the address bar on every page.

Streamlit's bound widgets won't do: they put labels in the address, while a link must outlive a
renaming, and they leave it on other pages, where a refresh would then lose them.
"""

from collections.abc import Iterable

import streamlit as st


def kept(group: str, names: Iterable[str]) -> dict[str, str]:
    """The group's values, to be changed in place. A new visit starts from the address."""
    groups = st.session_state.setdefault("address", {})
    if group not in groups:
        given = st.query_params
        groups[group] = tuple(names), {name: given[name] for name in names if name in given}
    return groups[group][1]


def write() -> None:
    changed = {}
    for names, values in st.session_state.get("address", {}).values():
        for name in names:
            if name not in values:
                st.query_params.pop(name, None)
            elif st.query_params.get(name) != values[name]:
                changed[name] = values[name]
    if changed:
        st.query_params.update(changed)
