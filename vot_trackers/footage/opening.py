"""Opening any source of frames."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from vot_trackers.errors import InputError
from vot_trackers.footage.files.containers import HEAD
from vot_trackers.footage.files.flir import read_flir
from vot_trackers.footage.files.images import read_image
from vot_trackers.footage.files.raw import Raw, read_raw
from vot_trackers.footage.files.series import natural, order
from vot_trackers.footage.files.signatures import SIGNATURE, own_reader
from vot_trackers.footage.files.stacks import open_npy, open_tiff
from vot_trackers.footage.live.addresses import parse_address, redacted, scheme
from vot_trackers.footage.live.feeds import read_pipe
from vot_trackers.footage.stream import Exposure, Exposures, Footage, Opener, once, reopening, unknown_format

IMAGES = {".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".pgm", ".ppm", ".webp", ".fff"}
VIDEOS = {
    *(".mp4", ".m4v", ".mov", ".3gp", ".avi", ".mkv", ".webm", ".wmv", ".asf", ".flv", ".ogv", ".nut", ".mxf", ".gif"),
    *(".mpg", ".mpeg", ".vob", ".ts", ".mts", ".m2ts", ".y4m", ".h264", ".264", ".h265", ".hevc", ".mjpeg", ".mjpg"),
}
STACKS = {".npy": open_npy, ".tif": open_tiff, ".tiff": open_tiff}
HEADERLESS = {".raw", ".y16", ".gray", ".bin"}
RECORDINGS = {*VIDEOS, *STACKS, ".seq", ".csq", ".cptv", *HEADERLESS} - {".bin"}
"""The endings of files that hold a whole film."""

TIMEOUT = 10.0  # seconds
_LONGEST = 1e6  # seconds
_SCHEMES = "a URL must begin with rtsp://, rtsps://, http:// or https://"
Source = str | int | os.PathLike[str]


def open_frames(source: Source, raw: str | None = None, *, timeout: float = TIMEOUT) -> Footage:
    """The frames of a recording or a live source, as NumPy arrays with all their bits: grey, or else BGR.

    Parameters
    ----------
    source
        A video, a camera's file, a folder of frames, a TIFF or `.npy` stack, a camera's index or device, `-` for
        standard input, a FIFO, or an RTSP or HTTP URL.
    raw
        The size and type of headerless frames, such as `160x120:uint16`.
    timeout
        The seconds without data after which a stream has stalled.

    Returns
    -------
    Footage to iterate over. Its `exposures()` also gives each frame's number, time and calibration.
    """
    if not 0 < timeout <= _LONGEST:
        raise InputError(f"--timeout must be above 0 and at most {_LONGEST:.0f} seconds, not {timeout:g}")
    form = None if raw is None else Raw.parse(raw)
    if is_stream(source):
        return once(_stream(source, form, timeout))
    path = Path(str(source) if isinstance(source, int) else source)
    if os.path.isdir(path):
        return _open_folder(path, form)
    if not os.path.isfile(path):
        name = redacted(os.fspath(path if isinstance(source, int) else source))
        raise InputError(f"{name} is not a file or folder" + f"; {_SCHEMES}" * ("***" in name))
    suffix = path.suffix.lower()
    if suffix in STACKS:
        return STACKS[suffix](path)
    if suffix in IMAGES - {".fff"}:
        raise InputError(f"{path} is a single image; give the folder that holds the frames")
    return reopening(partial(_read_file, path, form))


def is_stream(source: Source) -> bool:
    """Whether the frames can be read only once. A file or folder named `0` comes before the camera of that index."""
    if isinstance(source, int):
        return True
    text = os.fspath(source)
    if text == "-" or scheme(text):
        return True
    if os.path.exists(text):
        return not (os.path.isfile(text) or os.path.isdir(text))
    return text.isascii() and text.isdigit() and len(text) < 3


def open_images(files: Sequence[Path], raw: Raw | None = None) -> Footage:
    """One folder's images as frames."""
    frames, numbers, times = order(files)
    suffix = frames[0].suffix.lower()
    if suffix in STACKS:
        stack = open_tiff(frames[0])
        if len(frames) == 1:
            return stack
        if (stack.length or 0) > 2:  # A second page may be a thumbnail.
            raise InputError(f"{frames[0]} is a stack of {stack.length} pages, not one frame; give one stack at a time")

    def decode(start: int) -> Exposures:
        origin = _read_frame(frames[0], raw).time if suffix == ".fff" else None
        for index in range(start, len(frames)):
            _, pixels, clock, celsius = _read_frame(frames[index], raw)
            time = None if clock is None or origin is None else round(clock - origin, 3)
            yield Exposure(numbers[index] if numbers else index, pixels, times[index] if times else time, celsius)

    return Footage(frames[0].parent, len(frames), decode, frames, numbers)


def entries(folder: Path) -> list[Path]:
    """What a folder holds, in natural order, without what operating systems leave there."""
    found = folder.iterdir() if folder.is_dir() else ()
    return sorted((p for p in found if p.name[0] != "." and p.name != "__MACOSX"), key=lambda p: natural(p.name))


def files_in(folder: Path, suffixes: set[str]) -> list[Path]:
    return [path for path in entries(folder) if path.suffix.lower() in suffixes and not path.is_dir()]


def _stream(source: Source, raw: Raw | None, timeout: float) -> Opener:
    text = str(source) if isinstance(source, int) else os.fspath(source)
    if scheme(text) in ("http", "https"):
        from vot_trackers.footage.live.web import read_http

        return partial(read_http, parse_address(text), raw, timeout)
    path = Path(text)
    if text == "-" or (not scheme(text) and path.is_fifo()) or text == "/dev/stdin":
        return partial(read_pipe, path if path.is_fifo() else None, raw, timeout)
    from vot_trackers.footage.live.cameras import read_device, read_rtsp

    if scheme(text) in ("rtsp", "rtsps"):
        return partial(read_rtsp, parse_address(text), timeout)
    if scheme(text):
        raise InputError(f"cannot open {redacted(text)}: {_SCHEMES}")
    return partial(read_device, int(text) if text.isdigit() else path, raw, timeout)


def _open_folder(path: Path, raw: Raw | None) -> Footage:
    if raw and (files := files_in(path, HEADERLESS)):
        return open_images(files, raw)
    if files := files_in(path, IMAGES):
        return open_images(files)
    if len(files_in(path, HEADERLESS)) > 1:
        raise InputError(f"{path} holds headerless frames; give their size and type as --raw WxH:TYPE")
    inside = [*files_in(path, RECORDINGS), *(folder for folder in entries(path) if files_in(folder, IMAGES))]
    hint = f"; did you mean {inside[0]}?" if inside else ""
    raise InputError(f"{path} holds no frames (PNG, JPEG, TIFF, BMP, PGM, PPM, WebP or FFF files){hint}")


@contextmanager
def _read_file(path: Path, raw: Raw | None) -> Iterator[Footage]:
    suffix = path.suffix.lower()
    if suffix == ".ravi":  # FFmpeg would take its counts for colours.
        raise unknown_format(path, "export the Optris recording as TIFF or as headerless frames")
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    with file:
        # One `raw` may come with many files, of which those with a header do not need it.
        headed = suffix in (RECORDINGS | IMAGES) - HEADERLESS
        if reader := own_reader(path, file.peek(SIGNATURE), None if headed else raw):
            with reader(path, file) as footage:
                yield footage
            return
        if suffix in HEADERLESS:
            raise InputError(f"{path} has no header; give its frames' size and type as --raw WxH:TYPE")
        from vot_trackers.footage.files.video import read_video

        # The protocol is named, or FFmpeg takes `cam:1.mp4` for one.
        with read_video(path, f"file:{path}", file.read(HEAD), lambda: path.stat().st_size) as footage:
            yield footage


def _read_frame(path: Path, raw: Raw | None) -> Exposure:
    """One file of a folder. Its time, if any, is the camera's clock."""
    if path.suffix.lower() not in (".fff", *HEADERLESS):
        return Exposure(0, read_image(path))
    with path.open("rb") as file, read_raw(path, file, raw) if raw else read_flir(path, file, 0) as footage:
        exposures = footage.decode(0)
        first = next(exposures, None)
        if first is None or next(exposures, None):
            raise InputError(f"{path} must hold one frame, as it is one of a folder; give a recording by its own name")
        return first
