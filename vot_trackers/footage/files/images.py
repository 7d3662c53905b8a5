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
from vot_trackers.footage.files.jpeg import strict_jpeg
from vot_trackers.footage.limits import check_size


def read_image(path: str | os.PathLike[str]) -> Pixels:
    """One image at its full bit depth: (rows, cols) if it is stored as grey, otherwise BGR."""
    path = Path(path)
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read the image {path}: {error.strerror}") from None
    # Exif may turn the picture, which OpenCV does.
    if (image := strict_jpeg(path, data)) is not None and b"Exif\0" not in data:
        return image
    _check_header(path, data)
    with contextlib.suppress(cv2.error):
        image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)
        if image is not None:
            return image
    raise InputError(f"cannot read the image {path}: it is damaged, cut short or not an image")


def write_image(path: Path, image: Pixels) -> None:
    """Save an image in the format that the path's ending names."""
    path.write_bytes(cv2.imencode(path.suffix.lower(), image)[1].tobytes())


def _check_header(path: Path, data: bytes) -> None:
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
