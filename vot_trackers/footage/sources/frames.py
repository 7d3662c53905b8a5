"""Reading one image, and opening any source of frames. Tracker processes import this, so it stays light."""

import contextlib
import io
import os
import re
import warnings
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from vot_trackers.core.frames import MAX_PIXELS
from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError
from vot_trackers.footage.sources.stacks import open_npy, open_tiff
from vot_trackers.footage.sources.stream import Footage, check_size
from vot_trackers.footage.sources.video import open_video

IMAGES = {".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".pgm", ".ppm", ".webp"}
VIDEOS = {".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".wmv", ".mpg", ".mpeg", ".mts", ".ts"}
STACKS = {".npy": open_npy, ".tif": open_tiff, ".tiff": open_tiff}

_NUMBER = re.compile("([0-9]+)")


def read_image(path: str | os.PathLike[str]) -> Pixels:
    """One image at its full bit depth: (rows, cols) if it is stored as grey, otherwise BGR."""
    path = Path(path)
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read the image {path}: {error.strerror}") from None
    _check_header(path, data)
    with contextlib.suppress(cv2.error):
        image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)
        if image is not None:
            return image
    raise InputError(f"cannot read the image {path}: it is damaged, cut short or not an image")


def write_image(path: Path, image: Pixels) -> None:
    """Save an image in the format that the path's ending names."""
    path.write_bytes(cv2.imencode(path.suffix.lower(), image)[1].tobytes())


def open_frames(source: str | os.PathLike[str]) -> Footage:
    """A video, a folder of frames, a multi-page TIFF or a `.npy` stack, ready to be streamed."""
    path = Path(source)
    suffix = path.suffix.lower()
    if path.is_dir():
        if images := files_in(path, IMAGES):
            return open_images(images)
        inside = [*files_in(path, VIDEOS | set(STACKS)), *(f for f in entries(path) if files_in(f, IMAGES))]
        hint = f"; did you mean {inside[0]}?" if inside else ""
        raise InputError(f"{path} holds no frames (PNG, JPEG, TIFF, BMP, PGM, PPM or WebP files){hint}")
    if not path.is_file():
        raise InputError(f"{path} is not a file or folder")
    if suffix in STACKS:
        return STACKS[suffix](path)
    if suffix in IMAGES:
        raise InputError(f"{path} is a single image; give the folder that holds the frames")
    return open_video(path)


def open_images(files: Sequence[Path]) -> Footage:
    """One folder's images as frames. Beside numbered ones, those without a number, such as a preview, are left out."""
    frames = tuple(sorted([f for f in files if _NUMBER.search(f.stem)] or files, key=lambda f: natural(f.stem)))
    _check_one_series(frames)
    if frames[0].suffix.lower() in STACKS:
        stack = open_tiff(frames[0])
        if len(frames) == 1:
            return stack
        if (stack.length or 0) > 2:  # A second page may be a thumbnail.
            raise InputError(f"{frames[0]} is a stack of {stack.length} pages, not one frame; give one stack at a time")
    return Footage(frames[0].parent, len(frames), lambda start: map(read_image, frames[start:]), frames)


def entries(folder: Path) -> list[Path]:
    """What a folder holds, in natural order, without what operating systems leave there."""
    found = folder.iterdir() if folder.is_dir() else ()
    return sorted((p for p in found if p.name[0] != "." and p.name != "__MACOSX"), key=lambda p: natural(p.name))


def files_in(folder: Path, suffixes: set[str]) -> list[Path]:
    return [path for path in entries(folder) if path.suffix.lower() in suffixes and not path.is_dir()]


def natural(name: str) -> list[str | int]:
    """A sort key that puts `2` before `10`: text and numbers in turn."""
    return [int(part) if index % 2 else part.casefold() for index, part in enumerate(_NUMBER.split(name))]


def _check_one_series(frames: Sequence[Path]) -> None:
    """Two cameras' frames in one folder, or a stray copy, would be tracked as one jumbled film."""
    keys = [natural(frame.stem) for frame in frames]
    for index in range(1, len(keys)):
        before, after = keys[index - 1], keys[index]
        other_prefix = len(after) > 1 and before[0] != after[0]
        same_number = before[:2] == after[:2] and before[::2] != after[::2]
        if before == after or other_prefix or same_number:
            raise InputError(
                f"{frames[0].parent} holds more than one series of frames, such as {frames[index - 1].name} and "
                f"{frames[index].name}; keep one series in a folder"
            )


def _check_header(path: Path, data: bytes) -> None:
    """OpenCV cannot tell an image's size without decoding it. What Pillow does not know is left to OpenCV."""
    try:
        with warnings.catch_warnings(action="ignore"):
            size = Image.open(io.BytesIO(data)).size
    except Image.DecompressionBombError:
        raise InputError(f"{path}: the image is larger than the limit of {MAX_PIXELS:,} pixels") from None
    except (OSError, ValueError):
        return
    check_size(path, *size)
