"""A bank of small filters and a ReLU, by Winograd's minimal filtering down the columns.

Four rows of results under five rows of a filter take 8 products of rows instead of 20: rows of the image and of the
filter are mixed, as in evaluating polynomials at 8 points, and the products are mixed back. A filter of another size is
padded, and cut into tiles of 5x5.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from vot_trackers.core.linear import product_into
from vot_trackers.core.simd import (
    NATIVE,
    allocate,
    inline,
    item,
    kernel,
    load_native,
    maximum,
    padded,
    splat_native,
    store,
    zeros,
)
from vot_trackers.core.types import Floats

_ROWS, _TILE, _POINTS = 4, 5, 8
_RUN = 8  # pixels of a row that are filtered together


def _powers(count: int) -> Any:
    """The matrix that evaluates a polynomial of `count` terms at seven points and at infinity."""
    return np.vstack([np.vander([0, 1, -1, 2, -2, 0.5, -0.5], count, increasing=True), np.eye(count)[-1]])


_IMAGE_MIX = np.ascontiguousarray(np.linalg.inv(_powers(_POINTS)).T, np.float32)


class Convolution:
    def __init__(self, weights: Floats, biases: Floats) -> None:
        """`weights` is (channels, side, side), with an odd side. As in a network's layer, they are not mirrored."""
        channels, side, _ = weights.shape
        tiles, lanes = math.ceil(side / _TILE), padded(channels)
        filters = np.zeros((lanes, tiles * _TILE, tiles * _TILE))
        filters[:channels, :side, :side] = weights
        mixed = np.einsum("py,vltyx->vptxl", _powers(_TILE), filters.reshape(-1, NATIVE, tiles, _TILE, tiles * _TILE))
        self._margin, self._weights, self._biases = side // 2, zeros(*mixed.shape), zeros(lanes)
        self._weights[:] = mixed
        self._biases[:channels] = biases

    def rectified(self, image: Floats) -> Iterator[Floats]:
        """max(0, filters + biases) at each pixel, one vector of channels at a time. The image's border repeats."""
        (rows, cols), (vectors, _, tiles, _, _) = image.shape, self._weights.shape
        mixed = _mixed(image, tiles, self._margin)
        for vector in range(vectors):
            maps = _rectified(mixed, cols, self._weights, self._biases, vector)
            yield maps[: rows * cols * NATIVE].reshape(rows, cols, NATIVE)


@kernel
def _mixed(image: Floats, tiles: int, margin: int) -> Floats:
    """The mixed rows for each strip of results and row of tiles. They reach further right, for the last run."""
    rows, cols = image.shape
    strips, width = (rows + _ROWS - 1) // _ROWS, cols + tiles * _TILE + _RUN
    bordered = np.empty((strips * _ROWS + tiles * _TILE, width), np.float32)
    for row in range(len(bordered)):
        start = min(max(row - margin, 0), rows - 1) * cols
        for col in range(margin):
            bordered[row, col] = item(image, start)
        for col in range(cols):
            bordered[row, np.uintp(margin + col)] = item(image, start + col)
        for col in range(margin + cols, width):
            bordered[row, np.uintp(col)] = item(image, start + cols - 1)
    mixed = np.empty((strips, tiles, _POINTS, width), np.float32)
    for strip in range(strips):
        for tier in range(tiles):
            top = strip * _ROWS + tier * _TILE
            product_into(_IMAGE_MIX, bordered[top : top + _POINTS], mixed[strip, tier])
    return mixed


@inline
def _filter_run(
    mixed: Floats, strip: int, col: int, weights: Floats, vector: int, point: int, products: Floats
) -> None:
    """One mixed row under the filters' mixed row, for a run of pixels."""
    _, tiles, _, width = mixed.shape
    a = b = c = d = e = f = g = h = splat_native(0)
    for tier, tile in np.ndindex(tiles, tiles):
        start = ((strip * tiles + tier) * _POINTS + point) * width + col + tile * _TILE
        first = (((vector * _POINTS + point) * tiles + tier) * tiles + tile) * _TILE
        for tap in range(_TILE):  # The fixed count lets the taps share their loads.
            weight, at = load_native(weights, (first + tap) * NATIVE), start + tap
            a, b = a + weight * item(mixed, at), b + weight * item(mixed, at + 1)
            c, d = c + weight * item(mixed, at + 2), d + weight * item(mixed, at + 3)
            e, f = e + weight * item(mixed, at + 4), f + weight * item(mixed, at + 5)
            g, h = g + weight * item(mixed, at + 6), h + weight * item(mixed, at + 7)
    for pixel, value in enumerate((a, b, c, d, e, f, g, h)):
        store(products, (pixel * _POINTS + point) * NATIVE, value)


@inline
def _opposites(products: Floats, at: int, point: int) -> tuple[Any, Any]:
    """The sum and the difference of the products at a point and at its negative."""
    first, second = load_native(products, at + point * NATIVE), load_native(products, at + (point + 1) * NATIVE)
    return first + second, first - second


@kernel
def _rectified(mixed: Floats, cols: int, weights: Floats, biases: Floats, vector: int) -> Floats:
    maps, products = allocate(len(mixed) * _ROWS * cols * NATIVE), allocate(_RUN * _POINTS * NATIVE)
    bias, zero = load_native(biases, vector * NATIVE), splat_native(0)
    for strip in range(len(mixed)):
        for col in range(0, cols, _RUN):
            for point in range(_POINTS):
                _filter_run(mixed, strip, col, weights, vector, point, products)
            # Back to four rows, by the transpose of `_powers(_ROWS)`.
            for pixel in range(min(_RUN, cols - col)):
                at, to = pixel * _POINTS * NATIVE, (strip * _ROWS * cols + col + pixel) * NATIVE
                (a, b), (c, d), (e, f) = (
                    _opposites(products, at, 1),
                    _opposites(products, at, 3),
                    _opposites(products, at, 5),
                )
                a, b, first, last = (
                    a + bias,
                    b + bias,
                    load_native(products, at),
                    load_native(products, at + 7 * NATIVE),
                )
                values = first + a + c + e, b + d * 2 + f * 0.5, a + c * 4 + e * 0.25, b + d * 8 + f * 0.125 + last
                for row, value in enumerate(values):
                    store(maps, to + row * cols * NATIVE, maximum(value, zero))
    return maps
