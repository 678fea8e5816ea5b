"""The one workspace that all visitors share."""

import threading
from functools import cache

import streamlit as st

from mfcore.workspace import Workspace

_opening = threading.Lock()


@cache
def _open() -> Workspace:
    return Workspace.open(st.spinner)


def workspace() -> Workspace:
    with _opening:
        return _open()
