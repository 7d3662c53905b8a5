"""Opening any source of frames."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from numbers import Integral
from pathlib import Path

from vot_trackers.errors import InputError
from vot_trackers.footage.files.containers import HEAD
from vot_trackers.footage.files.folders import is_radiometric, open_series
from vot_trackers.footage.files.infiray import halved
from vot_trackers.footage.files.radiometry import Linear
from vot_trackers.footage.files.raw import Raw
from vot_trackers.footage.files.series import natural
from vot_trackers.footage.files.signatures import SIGNATURE, is_camera_file, own_reader, raw_advice
from vot_trackers.footage.files.stacks import open_npy, open_tiff
from vot_trackers.footage.live.addresses import parse_address, redacted, scheme
from vot_trackers.footage.live.feeds import read_pipe
from vot_trackers.footage.live.reconnecting import reconnecting
from vot_trackers.footage.stream import Exposures, Footage, Opener, once, reopening, unknown_format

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


def open_frames(
    source: Source,
    raw: str | None = None,
    *,
    stream: int | None = None,
    celsius: str | Sequence[float] | None = None,
    timeout: float = TIMEOUT,
) -> Footage:
    """The frames of a recording or a live source, as NumPy arrays with all their bits: grey, or else BGR.

    Parameters
    ----------
    source
        A video, a camera's file, a folder of frames, a TIFF or `.npy` stack, a camera's index or device, `-` for
        standard input, a FIFO, or an RTSP or HTTP URL.
    raw
        The size and type of headerless frames, such as `160x120:uint16`. `160x120:uint16+1024+64` skips 1024 bytes
        at the start and 64 before each frame.
    stream
        Which of the source's video streams to read, from 0; by default the one with counts. In a radiometric JPEG and
        in an InfiRay camera's frames, 0 is the picture and 1 the counts.
    celsius
        A gain and an offset, by which a count's temperature is gain x count + offset. They replace any calibration
        that the source has.
    timeout
        The seconds without a frame after which a stream has failed. Until then, a camera that drops its connection
        is called again.

    Returns
    -------
    Footage to iterate over. Its `exposures()` also gives each frame's number, time and calibration.
    """
    if not 0 < timeout <= _LONGEST:
        raise InputError(f"--timeout must be above 0 and at most {_LONGEST:.0f} seconds, not {timeout:g}")
    if stream is not None and not (isinstance(stream, Integral) and stream >= 0):
        raise InputError(f"--stream counts from 0, and cannot be {stream!r}")
    form, line = None if raw is None else Raw.parse(raw), None if celsius is None else Linear.parse(celsius)
    if is_stream(source):
        footage = once(partial(reconnecting, _opener(source, form, stream, timeout)))
    else:
        footage = _open_recording(str(source) if isinstance(source, int) else os.fspath(source), form, stream)
    footage = halved(footage, stream)
    return footage if line is None else _calibrated(footage, line)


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


def open_images(files: Sequence[Path], raw: Raw | None = None, stream: int | None = None) -> Footage:
    """One folder's images as frames."""
    return halved(open_series(files, raw, stream), stream)


def recordings_in(folder: Path) -> list[Path]:
    """The recordings and folders of frames in a folder, in natural order. None if it holds frames of its own."""
    films = [path for path in entries(folder) if _is_film(path)]
    loose = [path for path in files_in(folder, IMAGES | HEADERLESS) if path not in films]
    numbered = sum(any(map(str.isdigit, path.stem)) for path in loose)
    return [] if numbered > len(films) else films


def entries(folder: Path) -> list[Path]:
    """What a folder holds, in natural order, without what operating systems leave there."""
    found = folder.iterdir() if folder.is_dir() else ()
    return sorted((p for p in found if p.name[0] != "." and p.name != "__MACOSX"), key=lambda p: natural(p.name))


def files_in(folder: Path, suffixes: set[str]) -> list[Path]:
    return [path for path in entries(folder) if path.suffix.lower() in suffixes and not path.is_dir()]


def _is_film(path: Path) -> bool:
    if path.is_dir():
        return len(files_in(path, IMAGES)) > 1
    suffix = path.suffix.lower()
    if suffix in (".tif", ".tiff"):
        with suppress(InputError):
            return (open_tiff(path).length or 0) > 2  # A second page may be a thumbnail.
    return suffix in RECORDINGS - IMAGES - HEADERLESS


def _calibrated(footage: Footage, line: Linear) -> Footage:
    def decode(start: int) -> Exposures:
        with closing(footage.decode(start)) as exposures:
            yield from (exposure._replace(celsius=line) for exposure in exposures)

    return replace(footage, decode=decode)


def _opener(source: Source, raw: Raw | None, stream: int | None, timeout: float) -> Opener:
    text = str(source) if isinstance(source, int) else os.fspath(source)
    if scheme(text) in ("http", "https"):
        from vot_trackers.footage.live.web import WebSource

        return WebSource(parse_address(text), raw, stream, timeout).read
    path = Path(text)
    if text == "-" or (not scheme(text) and path.is_fifo()) or text == "/dev/stdin":
        return partial(read_pipe, path if path.is_fifo() else None, raw, stream, timeout)
    from vot_trackers.footage.live.cameras import read_device, read_rtsp

    if scheme(text) in ("rtsp", "rtsps"):
        return partial(read_rtsp, parse_address(text), stream, timeout)
    if scheme(text):
        raise InputError(f"cannot open {redacted(text)}: {_SCHEMES}")
    return partial(read_device, int(text) if text.isdigit() else path, raw, timeout)


def _open_recording(text: str, raw: Raw | None, stream: int | None) -> Footage:
    path = Path(text)
    if os.path.isdir(path):
        return _open_folder(path, raw, stream)
    if not os.path.isfile(path):
        name = redacted(text)
        raise InputError(f"{name} is not a file or folder" + f"; {_SCHEMES}" * (name != text))
    suffix = path.suffix.lower()
    if suffix in STACKS:
        return STACKS[suffix](path)
    if is_radiometric(path):
        return replace(open_series([path], None, stream), path=path)
    if suffix in IMAGES - {".fff"}:
        raise InputError(f"{path} is a single image; give the folder that holds the frames")
    return reopening(partial(_read_file, path, raw, stream))


def _open_folder(path: Path, raw: Raw | None, stream: int | None) -> Footage:
    if raw and (files := files_in(path, HEADERLESS)):
        return open_series(files, raw, stream)
    if files := files_in(path, IMAGES):
        return open_series(files, None, stream)
    if len(files_in(path, HEADERLESS)) > 1:
        raise InputError(f"{path} holds headerless frames; give their size and type as --raw WxH:TYPE")
    inside = [*files_in(path, RECORDINGS), *(folder for folder in entries(path) if files_in(folder, IMAGES))]
    hint = f"; did you mean {inside[0]}?" if inside else ""
    raise InputError(f"{path} holds no frames (PNG, JPEG, TIFF, BMP, PGM, PPM, WebP or FFF files){hint}")


@contextmanager
def _read_file(path: Path, raw: Raw | None, stream: int | None) -> Iterator[Footage]:
    suffix = path.suffix.lower()
    if suffix == ".ravi":  # FFmpeg would take its counts for colours.
        raise unknown_format(path, "export the Optris recording as TIFF or as headerless frames")
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    with file:
        # One `raw` may come with many files, of which those that describe themselves do not need it.
        head = file.peek(SIGNATURE)
        described = suffix in VIDEOS or (suffix in (RECORDINGS | IMAGES) - HEADERLESS and is_camera_file(head))
        if reader := own_reader(path, head, None if described else raw):
            with reader(path, file) as footage:
                yield footage
            return
        if suffix in HEADERLESS:
            raise InputError(f"{path} has no header; give its frames' size and type as --raw WxH:TYPE")
        from vot_trackers.footage.files.video import read_video

        head = file.read(HEAD)
        advice = "" if described else raw_advice(head)
        # The protocol is named, or FFmpeg takes `cam:1.mp4` for one.
        with read_video(path, f"file:{path}", head, lambda: path.stat().st_size, None, stream, advice) as footage:
            yield footage
