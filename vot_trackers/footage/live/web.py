"""A file or a camera's stream over HTTP."""

import http.client
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import quote, unquote

from vot_trackers.errors import InputError
from vot_trackers.footage.files.raw import Raw
from vot_trackers.footage.live.addresses import redacted, split_login
from vot_trackers.footage.live.feeds import Feed, read_feed
from vot_trackers.footage.stream import Footage, Live, stalled


@contextmanager
def read_http(url: str, raw: Raw | None, timeout: float) -> Iterator[Footage]:
    """What states its length is a file, and loses no frame. The rest is live, as far as it comes in real time."""
    name, began = redacted(url), time.monotonic()
    with _request(url, timeout) as response:

        def receive(buffer: memoryview) -> int:
            try:
                data = response.read1(len(buffer))
            except TimeoutError:
                raise stalled(name, timeout) from None
            except (OSError, http.client.HTTPException):
                data = None
            if data is None or (not data and response.length):
                raise InputError(f"{name} is cut short: the connection broke off")
            buffer[: len(data)] = data
            return len(data)

        pictures = response.headers.get_content_maintype() == "multipart"
        live = Live(timeout, lambda exposure: pictures or (exposure.time or 0) <= time.monotonic() - began)
        endless, form = pictures or response.length is None, "mpjpeg" if pictures else None
        with read_feed(name, Feed(receive), raw, live if endless else None, form) as footage:
            yield footage


def _request(url: str, timeout: float) -> http.client.HTTPResponse:
    address, user, password = split_login(url)
    address = quote(address, safe="%/:=&?~#+!$,;'@()*[]")
    try:
        logins = urllib.request.HTTPPasswordMgrWithDefaultRealm()
        if user or password:
            logins.add_password(
                None, "/".join(address.split("/")[:3]).partition("?")[0], unquote(user), unquote(password)
            )
        handlers = urllib.request.HTTPBasicAuthHandler(logins), urllib.request.HTTPDigestAuthHandler(logins)
        return urllib.request.build_opener(*handlers).open(address, timeout=timeout)
    except urllib.error.HTTPError as error:
        cause = f"the server answered {error.code} {http.client.responses.get(error.code, '')}".strip()
    except OSError as error:
        reason = getattr(error, "reason", error)
        if isinstance(reason, TimeoutError):
            raise stalled(redacted(url), timeout) from None
        cause = getattr(reason, "strerror", None) or "no answer"
    except (ValueError, http.client.HTTPException):  # Their words may quote the address.
        cause = "the address is malformed, or the server does not speak HTTP"
    raise InputError(f"cannot open {redacted(url)}: {cause}")
