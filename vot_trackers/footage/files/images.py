"""Reading and writing one image. Tracker processes import this, so it loads no other reader."""

import contextlib
import io
import os
import struct
import warnings
from pathlib import Path

import cv2
import numpy as np

from vot_trackers.core.frames import MAX_PIXELS
from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError
from vot_trackers.footage.files.fill import declared_fill, without_fill
from vot_trackers.footage.files.jpeg import strict_jpeg
from vot_trackers.footage.limits import check_size


def read_image(path: str | os.PathLike[str]) -> Pixels:
    """One image at its full bit depth: (rows, cols) if it is stored as grey, otherwise BGR."""
    return decode_image(path, read_bytes(Path(path)))


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read the image {path}: {error.strerror}") from None


def decode_image(path: object, data: bytes) -> Pixels:
    """As `read_image`, from a file's bytes."""
    # Exif may turn the picture, which OpenCV does.
    if (image := strict_jpeg(path, data)) is not None and b"Exif\0" not in data:
        return image
    _check_header(path, data)
    with contextlib.suppress(cv2.error):
        image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)
        if image is not None:
            return without_fill(image, declared_fill(data))
    raise InputError(f"cannot read the image {path}: it is damaged, cut short or not an image")


def shows_no_colour(pixels: Pixels) -> bool:
    """Whether a film that begins so is grey. A flat frame, as before a fade-in, says nothing about those to come."""
    return pixels.ndim == 2 or bool((pixels == pixels[:, :, :1]).all() and pixels.min() < pixels.max())


def write_image(path: Path, image: Pixels) -> None:
    """Save an image in the format that the path's ending names."""
    path.write_bytes(cv2.imencode(path.suffix.lower(), image)[1].tobytes())


def _check_header(path: object, data: bytes) -> None:
    """OpenCV cannot tell an image's size without decoding it. What Pillow does not know is left to OpenCV."""
    if data.startswith(b"\x89PNG") and len(data) >= 24:  # Pillow would add an eighth to the time of reading one.
        return check_size(path, *struct.unpack_from(">2I", data, 16))
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"):
            size = Image.open(io.BytesIO(data)).size
    except Image.DecompressionBombError:
        raise InputError(f"{path}: the image is larger than the limit of {MAX_PIXELS:,} pixels") from None
    except (OSError, ValueError):
        return
    check_size(path, *size)
