"""Seeking in a video, with the result of decoding it from the beginning.

Timestamps alone land on the wrong frame in many files. So an index says which packet each frame comes from, and a
seek is trusted only while the packets and pictures are those of the index. Otherwise the video is decoded in order.
"""

import math
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from itertools import chain, islice, pairwise
from typing import NamedTuple

from vot_trackers.footage.ffmpeg import av
from vot_trackers.footage.files.decoder import Damage, Decoder, Picture
from vot_trackers.footage.files.timeline import in_order, timeline
from vot_trackers.footage.stream import Exposure, Exposures, Index, damaged

Reopen = Callable[[], AbstractContextManager[Decoder]]
_ONE_PICTURE_A_PACKET = {"h264", "hevc", "vp9", "av1", "libdav1d", "ffv1", "mpeg4", "mpeg2video", "mpeg1video"}
_TRIED = 16  # pictures that are decoded to check the order that the packets foretell
_UNCODED = 10  # bytes within which an MPEG-4 packet may hold no picture


class _Packet(NamedTuple):
    position: int | None
    size: int
    pts: int | None
    dts: int | None
    is_key: bool
    is_hidden: bool  # by an edit list
    is_corrupt: bool


class _Marks(NamedTuple):
    sources: "array[int]"  # by frame: the place of its packet, or -1 if it is damaged
    times: "array[float]"  # by frame; NaN for none
    sizes: "array[int]"  # by packet
    shown: "array[int]"  # by packet: the last frame that shows it, or -1
    keys: dict[int, _Packet]  # by frame
    is_cut: bool
    may_skip: bool  # whether the pictures that no other refers to can be passed over on the way


def survey(decoder: Decoder, reopen: Reopen) -> Index:
    """From the packets alone where they tell the pictures' order, and otherwise by decoding them all."""
    packets: list[_Packet] = []
    with suppress(Damage):
        rest = _noted(decoder.packets(), packets)
        tried = list(islice(decoder.pictures(rest), _TRIED))
        for _ in rest:
            pass
        if pictures := _foretold(decoder, packets, tried):
            reordered = any((one.packet or 0) > (other.packet or 0) for one, other in pairwise(pictures))
            return _index(decoder, pictures, packets, may_skip=reordered and decoder.kind == "h264")
    with reopen() as again:
        packets = []
        return _index(again, again.pictures(_noted(again.packets(), packets)), packets, may_skip=False)


def resume(decoder: Decoder, reopen: Reopen, index: Index, start: int) -> Exposures:
    marks: _Marks = index.marks
    number, place = start, bisect_right(index.keys, start)
    with suppress(Damage, av.FFmpegError):
        first = next((p.frame for p in decoder.pictures(decoder.demux()) if p.frame is not None), None)
        if first is not None:
            unpack, aspect = decoder.unpacker(first)
            for key in reversed(
                index.keys[max(place - 2, 0) : place]
            ):  # One that fails may do as a way in to the next.
                with suppress(Damage, av.FFmpegError):
                    for frame in _frames(decoder, marks, key, number):
                        time = None if math.isnan(marks.times[number]) else marks.times[number]
                        yield Exposure(number, unpack(frame), time, aspect=aspect)
                        number += 1
                if number > start:
                    break
    if number < index.count:
        with reopen() as again:
            yield from in_order(again, number)
    elif marks.is_cut:
        raise damaged(decoder.name, number)


def _noted(packets: Iterable[av.Packet], notes: list[_Packet]) -> Iterator[av.Packet]:
    for packet in packets:
        if packet.size:
            flags = packet.is_keyframe, packet.is_discard, packet.is_corrupt
            notes.append(_Packet(packet.pos, packet.size, packet.pts, packet.dts, *flags))
        yield packet


def _foretold(decoder: Decoder, packets: list[_Packet], tried: list[Picture]) -> list[Picture]:
    """The pictures that decoding would give, or none if the packets leave doubt. Their frames are only True."""
    if not (decoder.is_intra or decoder.kind in _ONE_PICTURE_A_PACKET) or any(p.frame is None for p in tried):
        return []
    if decoder.kind == "mpeg4" and any(packet.size <= _UNCODED for packet in packets):
        return []
    if not decoder.is_intra and any(picture.frame.interlaced_frame for picture in tried):  # A field may be a packet.
        return []
    if decoder.container.format.name != "mpegts" and any(packet.is_corrupt for packet in packets):
        return []
    order = _order(decoder, packets)
    if not tried or tried[0].packet not in order:
        return []
    pictures = [
        Picture(
            True, place, (packets[place].dts if decoder.is_avi else packets[place].pts) if decoder.is_timed else None
        )
        for place in order[order.index(tried[0].packet or 0) :]
    ]
    return pictures if [p[1:] for p in pictures[:_TRIED]] == [p[1:] for p in tried] else []


def _order(decoder: Decoder, packets: list[_Packet]) -> list[int]:
    """The places of the packets that are shown, in that order; or none. The clock may restart at a key frame."""
    if decoder.is_intra or decoder.is_avi or not decoder.is_timed:
        in_doubt = not decoder.is_intra and decoder.stream.codec_context.has_b_frames
        return [] if in_doubt else [place for place, packet in enumerate(packets) if not packet.is_hidden]
    if any(packet.pts is None for packet in packets):
        return []
    steps = enumerate(pairwise(packet.dts for packet in packets), 1)
    restarts = [place for place, (one, other) in steps if one is not None and other is not None and other < one]
    order = []
    for first, stop in pairwise([0, *restarts, len(packets)]):
        part = sorted(range(first, stop), key=lambda place: packets[place].pts or 0)
        if len({packets[place].pts for place in part}) < len(part):
            return []
        if first and not (part[0] == first and packets[first].is_key):
            return []
        order += [place for place in part if not packets[place].is_hidden]
    return order


def _index(decoder: Decoder, pictures: Iterable[Picture], packets: list[_Packet], may_skip: bool) -> Index:
    sources, times, is_cut = array("q"), array("d"), False
    before, distinct = None, 0
    try:
        for picture, seconds in timeline(decoder, pictures):
            sources.append(-1 if picture.frame is None or picture.packet is None else picture.packet)
            times.append(math.nan if seconds is None else seconds)
            before, distinct = picture, distinct + (picture is not before and sources[-1] >= 0)
    except Damage:
        is_cut = True
    shown, keys = array("q", [-1]) * len(packets), {}
    # A decoder that gives two pictures for one packet leaves no way to tell them apart.
    if distinct == len(set(sources) - {-1}) and max(sources, default=0) < len(packets):
        for number, source in enumerate(sources):
            if source >= 0:
                if shown[source] < 0 and packets[source].is_key and packets[source].position is not None:
                    keys[number] = packets[source]
                shown[source] = number
    marks = _Marks(sources, times, array("q", (packet.size for packet in packets)), shown, keys, is_cut, may_skip)
    return Index(len(sources), sorted({0, *keys}), marks)


def _frames(decoder: Decoder, marks: _Marks, key: int, start: int) -> Iterator[object]:
    """The frames from `start` on, decoded from the key frame `key`, for as long as they are those of the index."""
    if key not in marks.keys:
        return
    number, first = key, marks.sources[key]
    for picture in decoder.pictures(_expected(decoder, marks, key, start), first):
        if picture.packet is None or not first <= picture.packet < len(marks.shown) or picture.frame is None:
            return
        last = marks.shown[picture.packet]
        if number == key:
            if last < key:  # It comes after the key frame, but is shown before it.
                continue
            if picture.packet != first or not (decoder.is_intra or picture.frame.key_frame):
                return
        if marks.may_skip and number < start:
            number = max(number, min(last, start))
        if marks.sources[number] != picture.packet:
            return
        for _ in range(max(number, start), last + 1):
            yield picture.frame
        if (number := last + 1) == len(marks.sources):
            return


def _expected(decoder: Decoder, marks: _Marks, key: int, start: int) -> Iterator[av.Packet]:
    """The packets from that of a key frame on, for as long as their sizes are those of the index."""
    wanted = marks.keys[key]
    by_byte = not decoder.is_timed or av.format.Flags.ts_discont in decoder.flags
    if by_byte:
        decoder.container.seek(wanted.position, stream=decoder.stream, unsupported_byte_offset=True)
    else:
        stamp = wanted.dts if decoder.is_avi or wanted.pts is None else wanted.pts
        decoder.container.seek(stamp or 0, stream=decoder.stream)
    packets = decoder.demux()
    for found in packets:
        if (found.pos, found.size) == wanted[:2] and (by_byte or decoder.is_avi or found.pts == wanted.pts):
            break
        if not found.size or (found.pos or 0) > (wanted.position or 0):
            return
    else:
        return
    for place, packet in enumerate(chain([found], packets), marks.sources[key]):
        if packet.size != (marks.sizes[place] if place < len(marks.sizes) else 0):
            return
        if marks.may_skip:
            passed = packet.size and marks.shown[place] < start
            decoder.stream.codec_context.skip_frame = "NONREF" if passed else "DEFAULT"
        yield packet
