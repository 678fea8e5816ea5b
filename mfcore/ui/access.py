"""Who may come in: anyone on this machine, or, when shared, whoever has a secret link."""

import hashlib
import os
import re
import secrets
from enum import Enum
from urllib.parse import urlsplit

import streamlit as st
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from mfcore.hosts import is_loopback

SHARE_VARIABLE = "MF_STUDIO_SHARE"
_HEALTH = "/_stcore/health"
# A page, Streamlit's own code, fonts and icons, and the connection that draws the page.
_FOR_VIEWERS = re.compile(
    r"/?|/[\w.-]+/?|/static(/\w[\w.-]*)+|(/\w+)?/_stcore/(stream|health|host-config)"
)


class Role(Enum):
    EDITOR = "Full use"
    VIEWER = "Viewers"


SECRETS = {role: secrets.token_urlsafe(24) for role in Role}
# Cookies don't tell ports apart, so two servers on one machine need two names.
_COOKIE = "mf_studio_" + hashlib.sha256(SECRETS[Role.VIEWER].encode()).hexdigest()[:8]


def is_shared() -> bool:
    return bool(os.environ.get(SHARE_VARIABLE)) or not is_loopback(st.get_option("server.address"))


def base_path() -> str:
    """Such as "/studio", or else empty."""
    return f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")


def can_edit() -> bool:
    """Whether this visitor may upload, train, rename, delete and export."""
    return not is_shared() or _role_of(st.context.cookies.get(_COOKIE)) is Role.EDITOR


def require_editor(action: str) -> None:
    """End the page here for a viewer, saying why."""
    if not can_edit():
        st.info(f"This link is for viewing. To {action}, ask for the full-use link.")
        st.stop()


class Gate:
    """Middleware in front of every page, WebSocket, upload and download."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = None if scope["type"] == "lifespan" else _intercept(HTTPConnection(scope))
        if answer is None:
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await answer(scope, receive, send)


def _intercept(request: HTTPConnection) -> Response | None:
    """What to answer in the app's place, if anything."""
    host, origin = request.headers.get("host", ""), request.headers.get("origin")
    try:
        hostname = urlsplit(f"//{host}").hostname
        same_origin = origin is None or urlsplit(origin).netloc == host
    except ValueError:
        return _refusal("The Host or Origin header is malformed.")
    if not same_origin:
        return _refusal("MF Studio doesn't answer requests from other sites.")
    if not is_shared():
        return None if is_loopback(hostname) else _refusal("Open MF Studio as localhost.")
    role = _role_of(request.cookies.get(_COOKIE))
    if offered := _role_of(request.query_params.get("token")):
        # An owner who tries the viewers' link stays the owner.
        return _admission(request, SECRETS[role if role is Role.EDITOR else offered])
    path = request.scope["path"].removeprefix(base_path())
    if role is Role.EDITOR or path == _HEALTH:
        return None
    if role is None:
        return _refusal("Open MF Studio with one of the secret links printed when it started.")
    only_looks = request.scope.get("method", "GET") in ("GET", "HEAD")
    if not (only_looks and _FOR_VIEWERS.fullmatch(path)):
        return _refusal("This link is for viewing: it can't upload or download.")
    return None


def _admission(request: HTTPConnection, secret: str) -> Response:
    """Move the secret from the address bar, which is on the projector, into a cookie."""
    url = request.url.remove_query_params("token")
    target = "/" + url.path.lstrip("/\\") + (f"?{url.query}" if url.query else "")
    response = RedirectResponse(target, status_code=303)
    encrypted = "https" in (url.scheme, request.headers.get("x-forwarded-proto"))
    response.set_cookie(_COOKIE, secret, httponly=True, samesite="lax", secure=encrypted)
    return response


def _refusal(reason: str) -> Response:
    return PlainTextResponse(reason, status_code=403)


def _role_of(secret: str | None) -> Role | None:
    offered = (secret or "").encode()
    matches = (role for role in Role if secrets.compare_digest(offered, SECRETS[role].encode()))
    return next(matches, None)
