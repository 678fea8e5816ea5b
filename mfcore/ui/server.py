"""The web server's start and end, its gate, and its error messages."""

import ctypes
import gc
import logging
import platform
import socket
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import psutil
import pyarrow
import streamlit as st
from starlette.middleware import Middleware

from mfcore.errors import UserError, explanation
from mfcore.numerics.compiled import one_blas_thread
from mfcore.ui import access
from mfcore.ui.studio import workspace
from mfcore.ui.take_away import downloads
from mfcore.ui.text import plain

_M_ARENA_MAX, _M_MMAP_THRESHOLD = -8, -3
_FAULT = (
    "This page failed through a fault in MF Studio. Your data and runs are safe. "
    "Reload the page; the terminal shows the details."
)


def options() -> dict[str, Any]:
    return {
        "lifespan": _lifespan,
        "middleware": [Middleware(access.Gate)],
        "routes": [downloads.route()],
        "on_script_error": _show_error,
    }


def _show_error(error: Exception) -> bool:
    st.error(plain(explanation(error) or _FAULT))
    return True


def _is_our_fault(record: logging.LogRecord) -> bool:
    """Streamlit logs every error's traceback, even one that the page explains."""
    return not (record.exc_info and explanation(record.exc_info[1]))


@asynccontextmanager
async def _lifespan(app: st.App) -> AsyncIterator[None]:
    logging.getLogger("streamlit.error_util").addFilter(_is_our_fault)
    _share_one_heap()
    one_blas_thread()
    opened = workspace()
    gc.freeze()  # what is loaded stays, so later collections need not look at it
    gc.enable()
    threading.Thread(target=_fill_if_empty, daemon=True).start()
    _announce()
    try:
        yield
    finally:
        opened.close()


def _fill_if_empty() -> None:
    """Done while the browser is still loading. The first page reports any trouble."""
    with suppress(UserError):
        if not workspace().datasets.all():
            workspace().demo()


def _share_one_heap() -> None:
    """Each script run has a new thread, and by default each thread hoards memory of its own."""
    pyarrow.set_memory_pool(pyarrow.system_memory_pool())
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_ARENA_MAX, 1)
        mallopt(_M_MMAP_THRESHOLD, 2**20)  # or freed arrays leave holes that are never given back


def _announce() -> None:
    address, port = st.get_option("server.address"), st.get_option("server.port")
    host = _network_address() if address in (None, "0.0.0.0", "::") else address
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    url = f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}{access.base_path()}/"
    links = {"Open": url}
    if access.is_shared():
        links = {role.value: f"{url}?token={secret}" for role, secret in access.SECRETS.items()}
    lines = [f"  {name + ':':<10}{link}" for name, link in links.items()]
    print("\nMF Studio is running. Press Ctrl-C to stop it.", *lines, "", sep="\n", flush=True)
    if not st.get_option("server.headless"):
        first_link = next(iter(links.values()))
        threading.Thread(target=webbrowser.open, args=(first_link,), daemon=True).start()


def _network_address() -> str:
    """This machine's address on its network, read from its interfaces."""
    addresses = (entry for entries in psutil.net_if_addrs().values() for entry in entries)
    usable = (
        entry.address
        for entry in addresses
        if entry.family == socket.AF_INET and not entry.address.startswith(("127.", "169.254."))
    )
    return next(usable, "127.0.0.1")
