"""What surrounds every page: the server's start and end, the sidebar, and error messages."""

import gc
import logging
import socket
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import psutil
import streamlit as st
from starlette.middleware import Middleware

from mfcore.errors import UserError
from mfcore.ui import access, address, selection, settings, studio
from mfcore.ui.take_away import downloads
from mfcore.ui.text import plain


def server_options() -> dict[str, Any]:
    return {
        "lifespan": _lifespan,
        "middleware": [Middleware(access.Gate)],
        "routes": [downloads.ROUTE],
        "on_script_error": _show_error,
    }


def run(sections: dict[str, list[st.Page]]) -> None:
    # Before the navigation, which would otherwise fetch the page's icon from Google for the tab.
    st.set_page_config(page_icon=_ICON, layout="wide", initial_sidebar_state=240)
    page = st.navigation(sections, expanded=True)
    st.set_page_config(page_title=f"{page.title} · MF Studio")
    st.logo(_LOGO, icon_image=_ICON)
    # No setting trims the empty band above the title, and 720 pixels of height are few.
    st.html("<style>.block-container { padding: 2.6rem clamp(1rem, 3vw, 3rem) 3rem }</style>")
    if trouble := studio.store_trouble():
        st.warning(plain(trouble))
    selection.sidebar_pickers()
    settings.stored()  # read from the address on whichever page a visit starts
    address.write()
    page.run()


_MARK = (
    '<rect y="5" width="4" height="11" rx="1" fill="#2f80d0"/>'
    '<rect x="5" width="11" height="4" rx="1" fill="#e07b00"/>'
    '<rect x="5" y="5" width="11" height="11" rx="1" fill="#9aa3af"/>'
)
_NAME = (
    '<text x="22" y="13" font-family="system-ui, sans-serif" font-size="14" font-weight="700" '
    'textLength="68" fill="#2f80d0">MF Studio</text>'
)
_SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} 16" width="{0}" height="16">{1}</svg>'
)
_ICON, _LOGO = _SVG.format(16, _MARK), _SVG.format(92, _MARK + _NAME)


def _show_error(error: Exception) -> bool:
    if isinstance(error, UserError):
        st.error(plain(error))
    else:
        logging.error("A page failed", exc_info=error)
        st.error(
            "This page failed through a fault in MF Studio. Your data and runs are safe. "
            "Reload the page; the terminal shows the details."
        )
    return True


@asynccontextmanager
async def _lifespan(app: st.App) -> AsyncIterator[None]:
    supervisor = studio.supervisor()
    gc.freeze()  # what is loaded stays, so later collections need not look at it
    gc.enable()
    threading.Thread(target=studio.fill_if_empty, daemon=True).start()
    _announce()
    try:
        yield
    finally:
        supervisor.close()


def _announce() -> None:
    address, port = st.get_option("server.address"), st.get_option("server.port")
    host = _network_address() if address in (None, "0.0.0.0", "::") else address
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    url = f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}/"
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
