"""Finding a target's place, width and height by aligning its channels with a template (Gauss-Newton, one step)."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from vot_trackers.core.types import Floats
from vot_trackers.numerics.simd import LANES, inline, kernel, load, total

_DAMPING = 0.02  # Levenberg-Marquardt's, as a share of the curvature
_PRIOR = 1.0, 1.0, 50.0, 50.0  # further damping, for an axis along which the target shows no edges


def align(cells: Floats, template: Floats, weights: Floats, freedom: float) -> tuple[float, float, float, float]:
    """The shift (dx, dy) in cells and the logarithmic stretch (across, down) of the target in `cells`.

    Both arrays are (rows, cols, 16). A `freedom` of 1 leaves the two stretches independent, and 0 makes them equal.
    """
    assert cells.shape == template.shape == (*weights.shape, LANES)
    curvature, slope = _normal_equations(cells, template, weights)
    diagonal = curvature.diagonal().tolist()
    for n, prior in enumerate(_PRIOR):
        curvature[n, n] += _DAMPING * (diagonal[n] + prior * (diagonal[0] + diagonal[1])) + 1e-9
    dx, dy, across, down = cv2.solve(curvature, slope[:, None])[1].ravel().tolist()
    both = (diagonal[2] * across + diagonal[3] * down) / (diagonal[2] + diagonal[3] + 1e-9)
    return dx, dy, both + freedom * (across - both), both + freedom * (down - both)


@kernel
def _normal_equations(
    cells: Floats, template: Floats, weights: Floats
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Gradients are the mean of both images'. Cauchy weights keep limbs and occluders from pulling at the fit."""
    rows, cols, _ = cells.shape
    errors, pitch = np.empty((rows, cols), np.float32), cols * LANES
    typical = 1e-6
    for row in range(rows):
        for col in range(cols):
            error = load(template, row * pitch + col * LANES) - load(cells, row * pitch + col * LANES)
            errors[row, col] = total(error * error)
            typical += errors[row, col] / (rows * cols)
    curvature, slope = np.zeros((4, 4)), np.zeros(4)
    for row in range(1, rows - 1):
        for col in range(1, cols - 1):
            at = row * pitch + col * LANES
            gx, gy = _slope(cells, template, at, LANES), _slope(cells, template, at, pitch)
            error, weight = load(template, at) - load(cells, at), weights[row, col] / (1 + errors[row, col] / typical)
            products = total(gx * gx), total(gx * gy), total(gy * gy)
            pulls = total(gx * error), total(gy * error)
            levers = 1.0, 1.0, col - (cols - 1) / 2, row - (rows - 1) / 2
            for i in range(4):
                slope[i] += weight * levers[i] * pulls[i % 2]
                for j in range(4):
                    curvature[i, j] += weight * levers[i] * levers[j] * products[i % 2 + j % 2]
    return curvature, slope


@inline
def _slope(first: Floats, second: Floats, at: int, step: int) -> Any:
    return (load(first, at + step) - load(first, at - step) + load(second, at + step) - load(second, at - step)) * 0.25
