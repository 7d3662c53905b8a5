"""Frames from anything that FFmpeg demuxes: a video file, a pipe, a network stream or a camera."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from vot_trackers.errors import InputError
from vot_trackers.footage.ffmpeg import av
from vot_trackers.footage.files.containers import is_container
from vot_trackers.footage.files.decoder import Decoder
from vot_trackers.footage.files.timeline import in_order
from vot_trackers.footage.files.video_index import resume, survey
from vot_trackers.footage.stream import Exposures, Footage, Live, Name, unknown_format

# Without these, FFmpeg studies seconds of a stream before it gives the first frame.
HURRY = {"analyzeduration": "200000", "fpsprobesize": "0"}
# Before release 19, PyAV by default refuses a file whose tags are not UTF-8.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if hasattr(av.container.Container, "metadata_errors") else {}
_SLACK = 2.0  # seconds by which a recording that is played over RTSP may end before its stated length


@contextmanager
def read_video(
    name: Name,
    source: Any,
    head: bytes = b"",
    size: Callable[[], int] | None = None,
    live: Live | None = None,
    stream: int | None = None,
    advice: str = "",
    **settings: Any,
) -> Iterator[Footage]:
    """`source` and `settings` are for `av.open`. `head` is its first bytes, and `size` counts them all at the end.

    `advice` is given if the format is unknown.
    """

    @contextmanager
    def decoding() -> Iterator[Decoder]:
        try:
            container = av.open(source, "r", **_ANY_TAGS, **settings)
        except av.FFmpegError as error:
            if is_container(head):
                raise InputError(f"{name} is damaged or cut short ({error.strerror})") from None
            raise (
                unknown_format(name, advice) if head else InputError(f"cannot open {name}: {error.strerror}")
            ) from None
        with container:  # What begins like a file and states its length is a recording, however it is served.
            yield Decoder(name, container, head, size, None if head and container.duration else live, stream, advice)

    with decoding() as decoder:
        container = decoder.container
        footage = Footage(
            name,
            decoder.length,
            partial(in_order, decoder),
            fps=decoder.fps,
            is_video=True,
            live=decoder.live,
            began=_began(container),
            streams=len(container.streams.video),
            shape=decoder.shape,
            survey=partial(survey, decoder, decoding),
            resume=partial(resume, decoder, decoding),
        )
        if decoder.live and container.duration and container.format.name == "rtsp":
            played = partial(_played, decoder, container.duration / av.time_base)
            footage = replace(footage, decode=played, live=replace(decoder.live, has_finished=lambda: True))
        yield footage


def _played(decoder: Decoder, duration: float, start: int) -> Exposures:
    """A recording that an RTSP server plays. It would begin again on a new connection, so a drop ends it."""
    reached = 0.0
    for exposure in in_order(decoder, start):
        reached = exposure.time or reached
        yield exposure
    if reached < duration - _SLACK:
        raise InputError(f"{decoder.name} broke off after {reached:.0f} of its {duration:.0f} seconds")


def _began(container: Any) -> datetime | None:
    """Cameras without a clock state 1970 or before."""
    with suppress(ValueError):
        began = datetime.fromisoformat(container.metadata.get("creation_time", ""))
        if began.tzinfo and began.year > 1970:
            return began.astimezone(UTC)
    return None
