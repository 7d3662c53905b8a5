"""The shift, zoom and roll that most blocks of a thumbnail agree on, near a guess."""

from typing import NamedTuple

import numpy as np

from vot_trackers.core.camera.warp import Warp
from vot_trackers.core.types import Floats
from vot_trackers.numerics.simd import LANES, kernel, load, splat, total

_FLAT = 0.15  # squared grey levels per pixel; a block with weaker gradients says nothing
_MISFIT = 0.6  # a block's squared error over its squared gradients; pure noise gives 2
_AGREE = 0.35  # pixels between a block's shift and the camera's
_STEPS = 6


class Agreement(NamedTuple):
    warp: Warp
    blocks: int  # that agree with it
    textured: int  # that could have


def agree(before: Floats, after: Floats, guess: Warp) -> Agreement:
    factor, offset = complex(guess.factor), complex(guess.offset)
    matches, textured = _match_blocks(before, after, factor.real - 1, factor.imag, offset.real, offset.imag)
    zoom, roll, dx, dy, blocks = _consensus(matches)
    return Agreement(Warp(factor + complex(zoom, roll), offset + complex(dx, dy)), blocks, textured)


@kernel
def _match_blocks(before: Floats, after: Floats, zoom: float, roll: float, dx: float, dy: float) -> tuple[Floats, int]:
    """Lucas-Kanade on each 16x16 block, blind to gain and offset.

    A block that matches gives a row: its centre, its shift beyond the guess, and its structure tensor, of trace 1.
    """
    rows, cols = before.shape
    down, across, area = max(rows - 4, 0) // LANES, max(cols - 4, 0) // LANES, LANES * LANES
    matches, count, textured = np.empty((down * across, 7), np.float32), 0, 0
    for block in range(down * across):
        top, left = rows % LANES // 2 + block // across * LANES, cols % LANES // 2 + block % across * LANES
        top, left = top + (LANES // 2 if rows % LANES < 4 else 0), left + (LANES // 2 if cols % LANES < 4 else 0)
        start, x, y = top * cols + left, left + LANES / 2, top + LANES / 2
        level = before[top + LANES // 2, left + LANES // 2]
        t = tt = u = v = uu = uv = vv = tu = tv = splat(0)
        for at in range(start, start + LANES * cols, cols):
            grey = load(before, at) - level
            gx = (load(before, at + 1) - load(before, at - 1)) * 0.5
            gy = (load(before, at + cols) - load(before, at - cols)) * 0.5
            t, tt, u, v = t + grey, tt + grey * grey, u + gx, v + gy
            uu, uv, vv, tu, tv = uu + gx * gx, uv + gx * gy, vv + gy * gy, tu + grey * gx, tv + grey * gy
        mean, mean_x, mean_y = total(t) / area, total(u) / area, total(v) / area
        xx, yy = total(uu) - area * mean_x * mean_x, total(vv) - area * mean_y * mean_y
        xy, variance = total(uv) - area * mean_x * mean_y, total(tt) - area * mean * mean
        trace = xx + yy
        if not trace > _FLAT * area:
            continue
        own_x, own_y = total(tu) - area * mean * mean_x, total(tv) - area * mean * mean_y
        ex = ey = 0.0
        for step in range(_STEPS):
            to_x, to_y = left + zoom * x - roll * y + dx + ex, top + zoom * y + roll * x + dy + ey
            if not (0 <= to_x < cols - LANES and 0 <= to_y < rows - LANES):
                break
            textured += step == 0
            right, lower, offset = to_x - int(to_x), to_y - int(to_y), int(to_y) * cols + int(to_x) - start
            i = ii = it = iu = iv = splat(0)
            above = load(after, start + offset) * (1 - right) + load(after, start + offset + 1) * right
            for at in range(start, start + LANES * cols, cols):
                below = load(after, at + offset + cols) * (1 - right) + load(after, at + offset + cols + 1) * right
                grey, above = above + (below - above) * lower - level, below
                i, ii, it = i + grey, ii + grey * grey, it + grey * (load(before, at) - level)
                iu += grey * (load(before, at + 1) - load(before, at - 1))
                iv += grey * (load(before, at + cols) - load(before, at - cols))
            added = total(i)
            gain = np.sqrt(variance / (total(ii) - added * added / area + 1e-3))
            pull_x = gain * (total(iu) / 2 - added * mean_x) - own_x
            pull_y = gain * (total(iv) / 2 - added * mean_y) - own_y
            a, b = xx + 0.02 * trace, yy + 0.02 * trace
            step_x, step_y = (
                (xy * pull_y - b * pull_x) / (a * b - xy * xy),
                (xy * pull_x - a * pull_y) / (a * b - xy * xy),
            )
            ex, ey = ex + step_x, ey + step_y
            if step == _STEPS - 1 or step_x * step_x + step_y * step_y < 0.05**2:
                if 2 * (variance - gain * (total(it) - added * mean)) < _MISFIT * trace:
                    row = matches[count]
                    row[0], row[1], row[2], row[3] = x, y, ex, ey
                    row[4], row[5], row[6], count = xx / trace, xy / trace, yy / trace, count + 1
                break
    return matches[:count], textured


@kernel
def _consensus(matches: Floats) -> tuple[float, float, float, float, int]:
    """The zoom less 1, the roll, the shift, and the number of blocks that agree. An edge counts only across itself."""
    zoom = roll = dx = dy = best = 0.0
    for guess in range(0, len(matches), 2):
        votes = 0.0
        for n in range(len(matches)):
            rx, ry = matches[n, 2] - matches[guess, 2], matches[n, 3] - matches[guess, 3]
            votes += 1 / (_AGREE**2 + matches[n, 4] * rx * rx + 2 * matches[n, 5] * rx * ry + matches[n, 6] * ry * ry)
        if votes > best:
            best, dx, dy = votes, float(matches[guess, 2]), float(matches[guess, 3])
    agreeing, normal = 0, np.empty((4, 5))
    for scale in (4 * _AGREE, 2 * _AGREE, _AGREE, _AGREE / 2, _AGREE / 2):
        agreeing = 0
        for i in range(4):
            for j in range(5):
                normal[i, j] = (i == j) * (500.0 if i < 2 else 0.05)  # holds what no block can tell at the guess
        for n in range(len(matches)):
            x, y, ex, ey = float(matches[n, 0]), float(matches[n, 1]), float(matches[n, 2]), float(matches[n, 3])
            xx, xy, yy = matches[n, 4], matches[n, 5], matches[n, 6]
            rx, ry = ex - dx - zoom * x + roll * y, ey - dy - zoom * y - roll * x
            square = xx * rx * rx + 2 * xy * rx * ry + yy * ry * ry
            weight, agreeing = 1 / (1 + square / scale**2) ** 2, agreeing + (square < _AGREE**2)
            across, down = (x + 0.0, 0.0 - y, 1.0, 0.0, ex + 0.0), (y + 0.0, x + 0.0, 0.0, 1.0, ey + 0.0)
            for i in range(4):
                u, v = weight * (xx * across[i] + xy * down[i]), weight * (xy * across[i] + yy * down[i])
                for j in range(5):
                    normal[i, j] += u * across[j] + v * down[j]
        for pivot in range(4):
            for i in range(4):
                share = (i != pivot) * normal[i, pivot] / normal[pivot, pivot]
                for j in range(5):
                    normal[i, j] -= share * normal[pivot, j]
        zoom, roll = normal[0, 4] / normal[0, 0], normal[1, 4] / normal[1, 1]
        dx, dy = normal[2, 4] / normal[2, 2], normal[3, 4] / normal[3, 3]
    return zoom, roll, dx, dy, agreeing
