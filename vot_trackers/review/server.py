"""The HTTP server. It listens on loopback, and answers only its own page.

Every address begins with a random token, so another user of the computer cannot read the frames. Another site that
the browser has open is kept out by the `Origin` header, and a name that merely resolves to loopback by `Host`.
"""

import errno
import logging
import os
import re
import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vot_trackers.errors import InputError
from vot_trackers.review.editor import Editor
from vot_trackers.review.routes import application

_LOOPBACK = "127.0.0.1"
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]+)?")  # at any port, since a tunnel may have another
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_GRACE = 1  # seconds that requests get to finish when the server stops


class _Guard:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(Headers(scope=scope), scope["path"])
        await (PlainTextResponse(refusal, 403) if refusal else self._app)(scope, receive, send_with_headers)

    def _refusal(self, headers: Headers, path: str) -> str:
        host = headers.get("host", "")
        if not _OWN_HOST.fullmatch(host):
            return "This server answers only at 127.0.0.1 and localhost."
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return "This server answers only its own page."
        if not secrets.compare_digest(path[1:].partition("/")[0].encode(errors="replace"), self._token.encode()):
            return "Open the whole address that vot-trackers printed. It is a new one at each start."
        return ""


@contextmanager
def serving(editor: Editor, port: int = 0) -> Iterator[str]:
    """Serve the page from another thread, and give its address. Port 0 is any free one."""
    if not 0 <= port <= 65535:
        raise InputError(f"--port must be from 0 to 65535, not {port}")
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        cause = "it is in use" if error.errno == errno.EADDRINUSE else os.strerror(error.errno or 0)
        raise InputError(f"cannot listen on port {port}: {cause}; choose another, or leave --port out") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Otherwise each short answer waits 40 ms.
    token = secrets.token_urlsafe(18)
    settings = uvicorn.Config(
        _Guard(application(editor, token), token),
        log_config=None,
        log_level=logging.ERROR,
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_GRACE,
    )
    server = uvicorn.Server(settings)
    thread = threading.Thread(target=server.run, args=([listener],), name="review server", daemon=True)
    with listener:
        thread.start()
        try:
            yield f"http://{_LOOPBACK}:{listener.getsockname()[1]}/{token}/"
        finally:
            server.should_exit = True
            thread.join()
