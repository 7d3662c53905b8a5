"""What the page may ask for. No request names a path."""

import json
import logging
from collections.abc import Awaitable, Callable
from pathlib import Path

import numpy as np
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route

from vot_trackers.errors import InputError
from vot_trackers.footage.stream import Exposure
from vot_trackers.review.editor import Editor, Json

_STATIC = Path(__file__).with_name("static")
# Not left to the system, whose table on Windows may call a module plain text.
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_LONGEST_REQUEST = 2**16  # bytes
_log = logging.getLogger(__name__)


def application(editor: Editor, token: str) -> Starlette:
    shipped = {path.name: path for path in _STATIC.iterdir() if path.suffix in _TYPES}

    def static(name: str = "index.html") -> Response:
        if name not in shipped:
            return _json({"error": "there is no such page"}, 404)
        return Response(shipped[name].read_bytes(), media_type=_TYPES[shipped[name].suffix])

    def download(key: str) -> Response:
        path = editor.download(key)
        return FileResponse(path, filename=path.name, media_type="application/octet-stream")

    routes = [
        Route("/", _endpoint(static)),
        Route("/source", _endpoint(editor.source)),
        Route("/frames/{number:int}", _endpoint(lambda number: _frame(editor.exposure(number)))),
        Route("/state/{first:int}/{last:int}", _endpoint(editor.state)),
        Route("/downloads/{key}", _endpoint(download)),
        Route("/edit", _endpoint(editor.edit), methods=["POST"]),
        Route("/commands/{name}", _endpoint(editor.command), methods=["POST"]),
        Route("/{name}", _endpoint(static)),
    ]
    return Starlette(routes=[Mount(f"/{token}", routes=routes)])


def _endpoint(answer: Callable[..., Json | Response]) -> Callable[[Request], Awaitable[Response]]:
    """Call `answer` on another thread with the address's parts and any posted `request`. Errors come back as words."""

    async def endpoint(request: Request) -> Response:
        try:
            posted = {"request": await _posted(request)} if request.method == "POST" else {}
            result = await run_in_threadpool(answer, **request.path_params, **posted)
            return result if isinstance(result, Response) else _json(result)
        except (InputError, OSError) as error:
            return _json({"error": str(error)}, 400)
        except Exception as error:
            _log.exception("A request from the page failed")
            return _json({"error": f"vot-trackers failed ({type(error).__name__}: {error})"}, 500)

    return endpoint


async def _posted(request: Request) -> Json:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > _LONGEST_REQUEST:
            raise InputError(f"the request is longer than {_LONGEST_REQUEST:,} bytes")
    try:
        if isinstance(posted := json.loads(body), dict):
            return posted
    except (ValueError, RecursionError):
        pass
    raise InputError("the request must be a JSON object")


def _json(content: Json, status: int = 200) -> Response:
    return Response(json.dumps(content, separators=(",", ":")), status, media_type="application/json")


def _frame(exposure: Exposure) -> Response:
    """The frame's own values, uncompressed: the page maps them to colours, and reads the one under the pointer."""
    pixels = np.atleast_3d(exposure.pixels)[:, :, :3]
    if pixels.shape[2] == 3 and (exposure.celsius or (pixels[:, :, 1:] == pixels[:, :, :1]).all()):
        pixels = pixels[:, :, :1]
    if exposure.celsius:
        pixels = exposure.celsius(pixels).astype(np.float32)
    kind = pixels.dtype.name if pixels.dtype.name in ("uint8", "uint16", "float32") else "float64"
    about = {"type": kind, "channels": pixels.shape[2], "time": exposure.time, "celsius": bool(exposure.celsius)}
    body = pixels.astype(kind, copy=False).tobytes()
    return Response(body, headers={"X-Frame": json.dumps(about)}, media_type="application/octet-stream")
