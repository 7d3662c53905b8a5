"""A bank of small filters and a ReLU, by Winograd's minimal filtering down the columns.

Four rows of results under five rows of a filter take 8 products of rows instead of 20: rows of the image and of the
filter are mixed, as in evaluating polynomials at 8 points, and the products are mixed back. A filter of another size is
padded, and cut into tiles of 5x5.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from vot_trackers.core.types import Floats, Shape
from vot_trackers.numerics.linear import product_into
from vot_trackers.numerics.simd import (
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

_ROWS, _TILE, _POINTS = 4, 5, 8
_RUN = 8  # pixels of a row that are filtered together
_SLAB = 100_000  # floats of maps that stay in the CPU's cache; to cut them finer only costs more calls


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
        self._tiles = tuple(range(tiles))  # The length of a tuple is compiled in, so the loops over it unroll.
        self._biases[:channels] = biases

    def rectified(self, image: Floats, gain: float, offset: float) -> Iterator[Floats]:
        """max(0, filters + biases) at each pixel of `image * gain + offset`, whose border repeats.

        The maps come a few vectors of channels at a time.
        """
        mixed = _mixed(image, gain, offset, len(self._tiles), self._margin)
        step = max(1, _SLAB // (image.size * NATIVE))
        for first in range(0, len(self._weights), step):
            weights, biases = self._weights[first : first + step], self._biases[first * NATIVE :]
            yield _rectified(mixed, image.shape, self._tiles, weights, biases)


@kernel
def _mixed(image: Floats, gain: float, offset: float, tiles: int, margin: int) -> Floats:
    """The mixed rows for each strip of results and row of tiles. They reach further right, for the last run."""
    (rows, cols), times, plus = image.shape, np.float32(gain), np.float32(offset)
    strips, width = (rows + _ROWS - 1) // _ROWS, (cols + _RUN - 1) // _RUN * _RUN + tiles * _TILE - 1
    bordered = np.empty((strips * _ROWS + tiles * _TILE, width), np.float32)
    for row in range(len(bordered)):
        start = min(max(row - margin, 0), rows - 1) * cols
        for col in range(cols):
            bordered[row, np.uintp(margin + col)] = item(image, start + col) * times + plus
        first, last = item(bordered, row * width + margin), item(bordered, row * width + margin + cols - 1)
        for col in range(margin):
            bordered[row, col] = first
        for col in range(margin + cols, width):
            bordered[row, np.uintp(col)] = last
    mixed = np.empty((strips, tiles, _POINTS, width), np.float32)
    for strip in range(strips):
        for tier in range(tiles):
            top = strip * _ROWS + tier * _TILE
            product_into(_IMAGE_MIX, bordered[top : top + _POINTS], mixed[strip, tier])
    return mixed


@inline
def _filter_run(
    mixed: Floats, strip: int, col: int, tiles: int, weights: Floats, vector: int, point: int, products: Floats
) -> None:
    """One mixed row under the filters' mixed row, for a run of pixels."""
    width = mixed.shape[3]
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


@inline
def _unmixed(products: Floats, pixel: int, bias: Any) -> tuple[Any, ...]:
    """A pixel's four rows of results, by the transpose of `_powers(_ROWS)`."""
    at = pixel * _POINTS * NATIVE
    (a, b), (c, d), (e, f) = _opposites(products, at, 1), _opposites(products, at, 3), _opposites(products, at, 5)
    a, b, first, last = a + bias, b + bias, load_native(products, at), load_native(products, at + 7 * NATIVE)
    return first + a + c + e, b + d * 2 + f * 0.5, a + c * 4 + e * 0.25, b + d * 8 + f * 0.125 + last


@kernel
def _rectified(mixed: Floats, shape: Shape, tiles: tuple[int, ...], weights: Floats, biases: Floats) -> Floats:
    (rows, cols), lanes, zero = shape, len(weights) * NATIVE, splat_native(0)
    maps, products = allocate(len(mixed) * _ROWS * cols * lanes), allocate(_RUN * _POINTS * NATIVE)
    for strip in range(len(mixed)):
        for vector in range(len(weights)):
            bias = load_native(biases, vector * NATIVE)
            for col in range(0, cols, _RUN):
                for point in range(_POINTS):
                    _filter_run(mixed, strip, col, len(tiles), weights, vector, point, products)
                for pixel in range(min(_RUN, cols - col)):
                    to = (strip * _ROWS * cols + col + pixel) * lanes + vector * NATIVE
                    for row, value in enumerate(_unmixed(products, pixel, bias)):
                        store(maps, to + row * cols * lanes, maximum(value, zero))
    return maps[: rows * cols * lanes].reshape(rows, cols, lanes)
