"""A file or a camera's stream over HTTP."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import urllib3

from vot_trackers.errors import InputError
from vot_trackers.footage.files.raw import Raw
from vot_trackers.footage.live.addresses import Address
from vot_trackers.footage.live.client import request
from vot_trackers.footage.live.feeds import Feed, read_feed
from vot_trackers.footage.stream import Footage, Live, stalled


@contextmanager
def read_http(address: Address, raw: Raw | None, timeout: float) -> Iterator[Footage]:
    """What states its length is a file, and loses no frame. The rest is live, as far as it comes in real time."""
    name, began = address.name, time.monotonic()
    with request(address, timeout) as response:

        def receive(buffer: memoryview) -> int:
            try:
                data = response.raw.read1(len(buffer))
            except urllib3.exceptions.TimeoutError:
                raise stalled(name, timeout) from None
            except (OSError, urllib3.exceptions.HTTPError):
                data = None
            if data is None:
                raise InputError(f"{name} is cut short: the connection broke off")
            buffer[: len(data)] = data
            return len(data)

        pictures = response.headers.get("Content-Type", "").startswith("multipart")
        live = Live(timeout, lambda exposure: pictures or (exposure.time or 0) <= time.monotonic() - began)
        endless, form = pictures or response.raw.length_remaining is None, "mpjpeg" if pictures else None
        with read_feed(name, Feed(receive), raw, live if endless else None, form) as footage:
            yield footage
