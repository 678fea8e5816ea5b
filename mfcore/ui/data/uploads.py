"""Taking uploaded files out of the server's memory and into the store."""

import secrets
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile

from mfcore.data import limits
from mfcore.data.reading.files import readable
from mfcore.jobs.loading import Source
from mfcore.store.files import writing
from mfcore.ui import studio

_MB = 1024**2


def take(label: str, key: str, **options: Any) -> list[Source]:
    """An upload box. Returns its files once. An empty box is in its place by then."""
    turn = st.session_state.get(f"{key} turn", 0)
    uploaded = st.session_state.get(f"{key}-{turn}") or []
    turn += bool(uploaded)
    st.file_uploader(
        label, key=f"{key}-{turn}", max_upload_size=limits.UPLOAD_BYTES // _MB, **options
    )
    st.session_state[f"{key} turn"] = turn
    return [_saved(file) for file in (uploaded if isinstance(uploaded, list) else [uploaded])]


def _saved(file: UploadedFile) -> Source:
    # Under a name of our own: the upload's name is the user's text, and never part of a path.
    path = studio.store().scratch / f"{secrets.token_hex(8)}.upload"
    try:
        with writing(path) as copy:
            copy.write(file.getvalue())
    finally:
        # Streamlit would hold the bytes until the visitor leaves.
        context: Any = get_script_run_ctx()
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
    return Source(readable(file.name), str(path))
