"""Taking uploaded files out of the server's memory and into the store."""

from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile

from mfcore.reading import limits
from mfcore.ui.session import session, widget_value
from mfcore.ui.studio import workspace
from mfcore.workspace import Source

_MB = 1024**2


def take(label: str, key: str, **options: Any) -> list[Source]:
    """An upload box. Returns its files once. An empty box is in its place by then."""
    box = session().drawn[key]
    uploaded = widget_value(f"{key}-{box.turn}") or []
    box.turn += bool(uploaded)
    st.file_uploader(
        label, key=f"{key}-{box.turn}", max_upload_size=limits.UPLOAD_BYTES // _MB, **options
    )
    return [_saved(file) for file in (uploaded if isinstance(uploaded, list) else [uploaded])]


def _saved(file: UploadedFile) -> Source:
    try:
        return workspace().keep_upload(file.name, file.getvalue())
    finally:
        # Streamlit would hold the bytes until the visitor leaves, and has no public way to say so.
        context: Any = get_script_run_ctx()
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
