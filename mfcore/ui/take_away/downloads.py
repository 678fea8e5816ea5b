"""Sending a finished export straight from the disk.

Streamlit's download button holds the whole file in memory. It also drops a deferred one after
any two script runs, which a progress bar in any visitor's tab causes within half a second.
"""

import re
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route

from mfcore.export.folder import export_path
from mfcore.ui import studio
from mfcore.ui.access import base_path

_NAME = re.compile(r"[0-9a-f]+\.[a-z]+")


def _send(request: Request) -> Response:
    name = request.path_params["name"]
    if _NAME.fullmatch(name) and (path := export_path(studio.store(), name)).is_file():
        return FileResponse(path, filename=request.path_params["save_as"])
    return PlainTextResponse(
        "This export is no longer kept. Reload the Take it away page and make it again.", 404
    )


def address(name: str, save_as: str) -> str:
    return f"{base_path()}/exports/{name}/{quote(save_as)}"


def route() -> Route:
    return Route(base_path() + "/exports/{name}/{save_as}", _send)
