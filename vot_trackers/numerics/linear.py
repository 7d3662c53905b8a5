"""The product of two small matrices, for kernels and for the steps between them.

At the trackers' sizes it is up to 1.3 times as fast as NumPy's on one thread (`python -m benchmarks.speed.numerics`).
NumPy's would also wake BLAS's other threads, which can be prevented only for the whole of the user's process.
"""

import numpy as np

from vot_trackers.core.types import Floats
from vot_trackers.numerics.simd import LANES, item, kernel, load, splat, store, uncounted


@kernel
def product(left: Floats, right: Floats) -> Floats:
    """left @ right. Both must be C-contiguous."""
    assert left.shape[1] == len(right)
    result = np.empty((len(left), right.shape[1]), np.float32)
    product_into(left, right, result)
    return result


@uncounted
def product_into(left: Floats, right: Floats, result: Floats) -> None:
    (rows, inner), cols = left.shape, right.shape[1]
    if cols < LANES:
        for row in range(rows):
            for col in range(cols):
                added = np.float32(0)
                for n in range(inner):
                    added += left[row, n] * right[n, col]
                result[row, col] = added
        return
    # Blocks of four rows and one vector; the last ones overlap those before them.
    for start in range(0, cols, LANES):
        col = min(start, cols - LANES)
        for row in range(0, rows, 4):
            second, third, fourth = min(row + 1, rows - 1), min(row + 2, rows - 1), min(row + 3, rows - 1)
            a = b = c = d = splat(0)
            for n in range(inner):
                values = load(right, n * cols + col)
                a, b = a + values * item(left, row * inner + n), b + values * item(left, second * inner + n)
                c, d = c + values * item(left, third * inner + n), d + values * item(left, fourth * inner + n)
            store(result, row * cols + col, a)
            store(result, second * cols + col, b)
            store(result, third * cols + col, c)
            store(result, fourth * cols + col, d)
