"""The HTTP side: who may ask, and how questions and refusals are written."""

import gc
import os
import re
import secrets
import socket
from functools import partial
from typing import Any

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from mfcore.errors import UserError
from mfcore.fitting.model import Model, load
from mfcore.hosts import is_loopback
from mfcore.numerics.compiled import one_blas_thread
from mfcore.service.batching import Batches
from mfcore.service.questions import Predict, Recommend, Similar, UnknownError

TOKEN_VARIABLE = "MF_STUDIO_TOKEN"
_MOST_BODY, _MOST_QUERY = 2**20, 2**13
_LISTS = ("basket", "genres", "exclude", "only")
_PATHS = {"/recommend": Recommend, "/similar": Similar, "/predict": Predict}


def serve(path: str, host: str, port: int) -> None:
    """Until Ctrl-C. Beyond loopback there is always a token, made up if none is set."""
    model, token = load(path), os.environ.get(TOKEN_VARIABLE, "")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        raise UserError(
            f"Can't listen on {host}, port {port}: {error}. Choose another --port or --host."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    one_blas_thread()
    ratings = model.ratings
    for question in (
        Recommend(ratings.users.ids[0]),
        Recommend(basket=[ratings.items.ids[0]]),
        Similar(ratings.items.ids[0]),
    ):
        question.answer(model)  # so that no request waits for code to be compiled
    gc.freeze()
    name = f"[{host}]" if ":" in host else host
    print(f"Serving {path} at http://{name}:{listener.getsockname()[1]}. Press Ctrl-C to stop it.")
    if not (token or is_loopback(host)):
        token = secrets.token_urlsafe(24)
        print(f"Send this header, or set {TOKEN_VARIABLE}: Authorization: Bearer {token}")
    print(end="", flush=True)
    config = uvicorn.Config(
        application(model, token), log_config=None, access_log=False, server_header=False
    )
    uvicorn.Server(config).run([listener])


def application(model: Model, token: str) -> Starlette:
    batches = Batches(model)

    async def health(request: Request) -> Response:
        return _json({"status": "ok"})

    async def ask(kind: Any, request: Request) -> Response:
        _admit(request, token)
        try:
            question = await _question(kind, request)
            return _json(
                await batches.answer(question) if kind is Recommend else question.answer(model)
            )
        except (UserError, msgspec.ValidationError) as error:
            raise HTTPException(
                404 if isinstance(error, UnknownError) else 400, str(error)
            ) from None

    routes = [
        Route(path, partial(ask, kind), methods=["GET", "POST"]) for path, kind in _PATHS.items()
    ]
    return Starlette(
        routes=[*routes, Route("/health", health)], exception_handlers={HTTPException: _refusal}
    )


def _admit(request: Request, token: str) -> None:
    offered = request.headers.get("authorization", "").encode()
    if token and not secrets.compare_digest(offered, f"Bearer {token}".encode()):
        sentence = "Send the token, as the header Authorization: Bearer TOKEN."
        raise HTTPException(401, sentence, {"WWW-Authenticate": "Bearer"})
    # Or a web page could point its own name at this computer, and read the answers.
    host = re.sub(r":\d+$", "", request.headers.get("host", "")).strip("[]")
    if not (token or is_loopback(host)):
        raise HTTPException(403, f"Ask it as localhost, or start it with {TOKEN_VARIABLE} set.")


async def _question(kind: Any, request: Request) -> Any:
    if len(request.scope["query_string"]) > _MOST_QUERY:
        raise HTTPException(414, f"The query is over {_MOST_QUERY:,} bytes. POST it as JSON.")
    if request.method != "POST":
        given = {name: request.query_params.getlist(name) for name in request.query_params}
        fields = {
            name: each if name in _LISTS or each[1:] else each[0] for name, each in given.items()
        }
        return msgspec.convert(fields, kind, strict=False)
    if request.query_params:
        raise UserError("With POST, give everything in the JSON body and nothing in the address.")
    body = bytearray()
    async for piece in request.stream():
        if len(body := body + piece) > _MOST_BODY:
            raise HTTPException(413, f"The body is over {_MOST_BODY:,} bytes. Send fewer ids.")
    try:
        return msgspec.convert(msgspec.json.decode(body), kind)
    except msgspec.ValidationError:
        raise
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise UserError(f"The body must be JSON in UTF-8. {error}") from None


async def _refusal(request: Request, error: Any) -> Response:
    usual = {
        "Not Found": f"The paths are {', '.join(_PATHS)} and /health.",
        "Method Not Allowed": "Use GET or POST.",
    }
    return _json(
        {"error": usual.get(error.detail, error.detail)[:500]}, error.status_code, error.headers
    )


def _json(content: Any, status: int = 200, headers: Any = None) -> Response:
    return Response(msgspec.json.encode(content), status, headers, "application/json")
