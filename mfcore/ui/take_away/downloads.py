"""Making an export, and sending it straight from the disk.

Streamlit's download button holds the whole file in memory. It also drops a deferred one after
any two script runs, which a progress bar in any visitor's tab causes within half a second.
"""

import re
from typing import Any
from urllib.parse import quote

import streamlit as st
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route

from mfcore.ui.access import base_path
from mfcore.ui.actions import action
from mfcore.ui.studio import workspace
from mfcore.ui.text import file_name, plain
from mfcore.ui.waiting import follow_job
from mfcore.workspace import Export

_NAME = re.compile(r"[0-9a-f]+\.[a-z]+")


def _send(request: Request) -> Response:
    name = request.path_params["name"]
    if _NAME.fullmatch(name) and (path := workspace().store.export_file(name)).is_file():
        return FileResponse(path, filename=request.path_params["save_as"])
    return PlainTextResponse(
        "This export is no longer kept. Reload the Take it away page and make it again.", 404
    )


def saved_name(export: Export) -> str:
    return file_name(export.dataset.name, export.run.label, export.what, suffix=export.suffix)


def offer(export: Export, is_primary: bool = False) -> None:
    """A button at the foot of its card, which turns into progress and then into the download."""
    job, path = workspace().export_job(export), workspace().store.export_file(export.name)
    look: dict[str, Any] = {"type": "primary" if is_primary else "secondary"}
    st.space("stretch")
    if job and job.state.active:
        follow_job(job.id)
    elif path.exists():
        if job and job.result:
            st.caption(plain(" ".join(job.result)))
        count = path.stat().st_size
        size = f"{count / 1e6:,.1f} MB" if count >= 1e5 else f"{max(count / 1e3, 1):.0f} kB"
        address = f"{base_path()}/exports/{export.name}/{quote(saved_name(export))}"
        label = f"Download the {export.what} ({size})"
        st.link_button(label, address, icon=":material/download:", **look)
    else:
        if job and job.message:
            st.error(plain(job.message))
        start = action(workspace().start_export, export)
        st.button(
            f"Make the {export.what}", on_click=start, disabled=workspace().is_read_only, **look
        )


def route() -> Route:
    return Route(base_path() + "/exports/{name}/{save_as}", _send)
