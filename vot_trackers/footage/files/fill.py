"""A TIFF's declared fill value, which marks the pixels that are no picture. They are delivered as NaN."""

import io
import logging
import math
import struct

import numpy as np

from vot_trackers.core.types import Pixels

FILL_TAG = 42113  # GDAL_NODATA, as text
_HUGE = 1e30  # Such a value stands for the end of a float's range, and is declared with any number of digits.

# tifffile complains, on every page, of the commonest value.
logging.getLogger("tifffile").addFilter(lambda record: "GDAL_NODATA" not in record.getMessage())


def declared_fill(data: bytes) -> str | None:
    """That of an image file's bytes, if it is a TIFF with the tag."""
    order = {b"II": "<", b"MM": ">"}.get(data[:2])
    if order is None or struct.pack(f"{order}2H", FILL_TAG, 2) not in data:  # Most need no second library.
        return None
    import tifffile

    with tifffile.TiffFile(io.BytesIO(data)) as tiff:
        return tiff.pages.first.tags.valueof(FILL_TAG)


def without_fill(pixels: Pixels, declared: str | None) -> Pixels:
    """Integers become floats, whether or not this frame holds the value. A colour is filled if all its channels are."""
    try:
        fill = float(str(declared).replace(",", "."))
    except ValueError:
        return pixels
    if pixels.dtype.kind not in "uif" or math.isnan(fill):
        return pixels
    values = pixels.astype(np.result_type(pixels.dtype, np.float32))
    if abs(fill) > _HUGE:
        filled = values * math.copysign(1, fill) > _HUGE
    else:  # Both are rounded alike, since a float's last digits depend on its type.
        filled = values.astype(np.float32) == np.float32(fill) if pixels.dtype.kind == "f" else values == fill
    values[filled.all(axis=2) if filled.ndim == 3 else filled] = np.nan
    return values
