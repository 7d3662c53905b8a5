"""A file or a camera's stream over HTTP."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from email.message import Message
from functools import partial

import numpy as np
import requests
import urllib3

from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError
from vot_trackers.footage.files.raw import Raw
from vot_trackers.footage.live.addresses import Address
from vot_trackers.footage.live.client import request
from vot_trackers.footage.live.feeds import Feed, read_feed
from vot_trackers.footage.live.mjpeg import Parts
from vot_trackers.footage.live.pace import Pace
from vot_trackers.footage.stream import Exposures, Footage, Live, stalled

_PATIENCE = 0.5  # seconds. What is told by its pace may yet be a slow download.


class WebSource:
    """One URL, over any number of connections.

    What has the headers of a file loses no frame, and what has several parts is a camera. Anything else is told by
    its pace.
    """

    def __init__(self, address: Address, raw: Raw | None, stream: int | None, timeout: float) -> None:
        self._address, self._raw, self._stream, self._timeout = address, raw, stream, timeout
        self._pace = Pace()
        self._opening: Pixels | None = None  # the first frame of the first connection
        self._ended = False  # whether the server has ended this connection's body on purpose

    @contextmanager
    def read(self) -> Iterator[Footage]:
        name, self._ended = self._address.name, False
        with request(self._address, self._timeout) as response:
            feed, kind = Feed(partial(self._receive, response.raw)), Message()
            kind["Content-Type"] = response.headers.get("Content-Type", "")
            if kind.get_content_maintype() == "multipart" or (not self._raw and feed.peek(2) == b"--"):
                parts = Parts(name, feed, kind.get_boundary(""))
                live = Live(self._timeout, has_finished=lambda: self._ended or parts.is_closed)
                yield Footage(name, None, parts.decode, is_video=True, live=live)
                return
            pace = self._pace
            live = Live(self._timeout, lambda: pace.is_camera, lambda: self._ended or not pace.judge(), _PATIENCE)
            with read_feed(name, feed, self._raw, self._stream, None if _is_file(response) else live) as footage:
                yield replace(footage, decode=partial(self._paced, footage)) if footage.live else footage

    def _receive(self, body: urllib3.HTTPResponse, buffer: memoryview) -> int:
        asked = time.monotonic()
        try:
            data = body.read1(len(buffer), decode_content=True)
        except urllib3.exceptions.TimeoutError:
            raise stalled(self._address.name, self._timeout) from None
        except (OSError, urllib3.exceptions.HTTPError):
            raise InputError(f"{self._address.name} is cut short: the connection broke off") from None
        self._pace.waited += time.monotonic() - asked
        self._ended |= not data and (body.chunked or body.length_remaining == 0)  # A hang-up says nothing.
        buffer[: len(data)] = data
        return len(data)

    def _paced(self, footage: Footage, start: int) -> Exposures:
        for count, exposure in enumerate(footage.decode(start)):
            if self._opening is None:
                self._opening = exposure.pixels.copy()
            elif not count and np.array_equal(exposure.pixels, self._opening):
                self._ended = True  # A slow download has passed for a camera, and begins again.
                return
            self._pace.note(exposure)
            yield exposure


def _is_file(response: requests.Response) -> bool:
    headers = response.headers
    if response.raw.length_remaining is not None or "ETag" in headers or headers.get("Accept-Ranges") == "bytes":
        return True
    return headers.get("Content-Disposition", "").startswith("attachment")
