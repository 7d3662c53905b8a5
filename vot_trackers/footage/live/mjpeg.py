"""Motion JPEG over HTTP: one picture in each part of a multipart response.

Cameras mistype the parts, misstate their lengths and misspell the boundary. So none of that is read: a picture is
what lies between a JPEG's own first and last markers.
"""

import re
import time
from collections.abc import Iterator

from vot_trackers.core.grey import to_grey
from vot_trackers.errors import InputError
from vot_trackers.footage.clock import warn_once
from vot_trackers.footage.files.images import decode_image, shows_no_colour
from vot_trackers.footage.files.jpeg import header_segments
from vot_trackers.footage.live.feeds import Feed
from vot_trackers.footage.stream import Exposure, Exposures, Name, unknown_format

_START, _BORDER = b"\xff\xd8\xff", re.compile(b"\xff[\xd8\xd9]")
_CHUNK, _LARGEST = 2**18, 2**26  # bytes of one reading, and of a part
_TAIL = 256  # bytes that hold the closing boundary


class Parts:
    def __init__(self, name: Name, feed: Feed, boundary: str) -> None:
        self._name, self._feed, self._closing = name, feed, boundary.lstrip("-").encode() + b"--"
        self._data, self._chunk = bytearray(), memoryview(bytearray(_CHUNK))
        self.is_closed = False  # whether the server has said that no part follows

    def decode(self, start: int) -> Exposures:
        """The frames are timed by their arrival. The first decides whether they are grey, as in a video."""
        began, grey = None, None
        for number, data in enumerate(self._jpegs()):
            arrival = time.monotonic()
            try:
                pixels = decode_image(self._name, data)
            except InputError:
                warn_once(self._name, "damaged frames are left out")
                continue
            if began is None:
                began, grey = arrival, shows_no_colour(pixels)
            if number >= start:
                yield Exposure(number, to_grey(pixels) if grey else pixels, arrival - began)
        if began is None:
            raise unknown_format(self._name, "none of its parts is a JPEG")

    def _jpegs(self) -> Iterator[bytes]:
        data = self._data
        while self._find_start():
            headers = searched = 2  # A header may hold a thumbnail, whose markers do not count.
            while True:
                if searched == headers:
                    searched = headers = max((end for _, _, end in header_segments(data)), default=2)
                if border := _BORDER.search(data, searched):
                    break
                searched = max(searched, len(data) - 1) if len(data) > headers + 4 else searched
                if len(data) > _LARGEST or not self._more():
                    return
            end = border.end() if border[0] == b"\xff\xd9" else border.start()  # The next may begin in a broken one.
            yield bytes(data[:end])
            del data[:end]

    def _find_start(self) -> bool:
        while (at := self._data.find(_START)) < 0:
            del self._data[:-_TAIL]
            self.is_closed = len(self._closing) > 2 and self._data.rstrip().endswith(self._closing)
            if self.is_closed or not self._more():
                return False
        del self._data[:at]
        return True

    def _more(self) -> bool:
        size = self._feed.readinto(self._chunk)
        self._data += self._chunk[:size]
        return size > 0
