"""Giving a video's pictures their numbers and times."""

import math
from collections.abc import Iterable, Iterator

from vot_trackers.footage.clock import UNEVEN, Clock, warn_once
from vot_trackers.footage.ffmpeg import av
from vot_trackers.footage.files.decoder import Damage, Decoder, Picture
from vot_trackers.footage.stream import Exposure, Exposures, damaged

_WRAPPED = 3600.0  # seconds. FFmpeg takes an MPEG stream's restart for its clock wrapping round, and adds a day.


def in_order(decoder: Decoder, start: int) -> Exposures:
    """The frames from the number `start` on, decoded from the beginning. Every other way must give the same."""
    number, unpack, aspect = 0, None, 1.0
    try:
        for picture, seconds in timeline(decoder, decoder.pictures(decoder.packets())):
            if picture.frame is not None:
                if unpack is None:
                    unpack, aspect = decoder.unpacker(picture.frame)
                if number >= start:
                    yield Exposure(number, unpack(picture.frame), seconds, aspect=aspect)
            elif decoder.live:
                warn_once(decoder.name, "damaged frames are left out")
            elif number >= start:
                raise Damage
            number += 1
    except Damage:
        raise damaged(decoder.name, number) from None


def timeline(decoder: Decoder, pictures: Iterable[Picture]) -> Iterator[tuple[Picture, float | None]]:
    """The picture and time of each frame number. Only an AVI keeps places for the frames that were dropped."""
    if decoder.is_avi and not decoder.live:
        yield from _with_stand_ins(decoder, pictures)
        return
    longest = _WRAPPED if av.format.Flags.ts_discont in decoder.flags else math.inf
    clock = Clock(None if decoder.live else decoder.name, 1 / decoder.tick, decoder.fps, longest=longest)
    for number, picture in enumerate(pictures):
        yield picture, clock.time(picture.ticks, number)


def _with_stand_ins(decoder: Decoder, pictures: Iterable[Picture]) -> Iterator[tuple[Picture, float | None]]:
    period = 1 / decoder.fps if decoder.fps else math.inf
    number, before, last, warned = 0, None, -period, False
    for picture in pictures:
        seconds = None if picture.ticks is None else picture.ticks * decoder.tick
        if seconds is not None:
            if (periods := (seconds - last) / period) > UNEVEN:
                if not warned:
                    warn_once(
                        decoder.name, f"frame {number} was dropped in recording; a neighbour stands in for each such"
                    )
                for place in range(1, round(periods)):
                    yield picture if before is None else before, last + place * period
                number, warned = number + round(periods) - 1, True
            before, last = picture, seconds
        yield picture, seconds
        number += 1
    if number < (decoder.length or 0) and not warned:
        warn_once(decoder.name, f"the frames from {number} on were dropped in recording")
