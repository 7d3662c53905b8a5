"""The correlation filter's Fourier transforms, as products with matrices, which every runtime has."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from vot_trackers.trackers.tircf.geometry import FILTER_WIDTH, FINE_CELLS, HALF

SUPPORT = 11  # cells along the side of the part of the filter that is kept: the box, and a little more


class Fourier(nn.Module):
    """A spectrum has the first `HALF` rows of frequencies. Along a row, real and imaginary parts alternate."""

    down: Tensor
    across: Tensor
    open_across: Tensor
    open_down: Tensor
    close_down: Tensor
    close_across: Tensor
    back_across: Tensor
    back_down: Tensor

    def __init__(self) -> None:
        super().__init__()
        steps, lags = np.arange(FINE_CELLS), np.arange(SUPPORT) - SUPPORT // 2
        waves = np.exp(-2j * np.pi * np.outer(steps, steps) / FINE_CELLS)  # (frequency, place)
        tapered = waves * np.sin(np.pi * (steps + 0.01) / FINE_CELLS) / FINE_CELLS
        near = waves[:, lags]
        # The two terms of a product's real part, or of its imaginary part, lie side by side and are added here.
        back = np.array([1, 1j])[:, None, None] * waves.conj().repeat(2, axis=0)
        opened = (near.conj()[:, None] * np.array([1, 1j])[:, None]).reshape(-1, SUPPORT)
        for name, matrix in {
            "down": _down(tapered),
            "across": _across(tapered),
            "open_across": np.hstack([opened.real, opened.imag]),
            "open_down": _up(near),
            "close_down": _down(near),
            # Multiplied as real numbers with a spectrum, the filter and i times it give those terms.
            "close_across": np.hstack([_across(near), _across(1j * near)]),
            "back_across": np.concatenate([back.real, back.imag], 2).reshape(4 * FINE_CELLS, -1),
            "back_down": _up(waves),
        }.items():
            self.register_buffer(name, torch.tensor(matrix, dtype=torch.float32), persistent=False)
        edge = torch.exp(-((torch.tensor(lags) / (0.48 * SUPPORT)) ** 4))
        self.window = nn.Parameter(1.3 * torch.outer(edge, edge).repeat(FILTER_WIDTH, 1, 1))

    def forward(self, maps: Tensor) -> Tensor:
        """The spectra of the tapered maps."""
        return (self.down @ maps).reshape(-1, FILTER_WIDTH, HALF, 2 * FINE_CELLS) @ self.across

    def respond(self, spectrum: Tensor, weights: Tensor) -> Tensor:
        """The response of the filter, once a window has taken the background out of it."""
        template = self.open_down @ (weights @ self.open_across).reshape(-1, FILTER_WIDTH, 2 * HALF, SUPPORT)
        rows = (self.close_down @ (template * self.window)).reshape(-1, FILTER_WIDTH, HALF, 2 * SUPPORT)
        terms = (torch.cat([spectrum, spectrum], 3) * (rows @ self.close_across)).sum(1)
        return self.back_down @ (terms @ self.back_across).reshape(-1, 1, 2 * HALF, FINE_CELLS)


def _down(waves: Any) -> Any:
    """From real columns to their first frequencies, each a row of real parts and one of imaginary parts."""
    return np.stack([waves[:HALF].real, waves[:HALF].imag], 1).reshape(2 * HALF, -1)


def _across(waves: Any) -> Any:
    """From a row of real parts followed by imaginary parts, to its frequencies."""
    both = np.vstack([waves.T, 1j * waves.T])
    return np.stack([both.real, both.imag], 2).reshape(len(both), -1)


def _up(waves: Any) -> Any:
    """The inverse of `_down`, which also undoes the gain of a transform along the rows."""
    return (_down(waves) * np.r_[1, np.full(HALF - 2, 2), 1].repeat(2)[:, None]).T / FINE_CELLS**2
