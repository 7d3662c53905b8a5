"""The correlation filter's Fourier transforms, as products with matrices, which every runtime has."""

import numpy as np
import torch
from torch import Tensor, nn

from vot_trackers.trackers.tircf.geometry import FILTER_WIDTH, FINE_CELLS, HALF


class Fourier(nn.Module):
    """A spectrum has the first `HALF` rows of frequencies. Along a row, real and imaginary parts alternate."""

    down: Tensor
    across: Tensor
    back_across: Tensor
    back_down: Tensor

    def __init__(self) -> None:
        super().__init__()
        steps = np.arange(FINE_CELLS)
        waves = np.exp(-2j * np.pi * np.outer(steps, steps) / FINE_CELLS)  # (frequency, place)
        tapered = waves * np.sin(np.pi * (steps + 0.01) / FINE_CELLS) / FINE_CELLS
        across = np.vstack([tapered.T, 1j * tapered.T])
        # The two terms of a product's real part, or of its imaginary part, lie side by side and are added here.
        back = np.array([1, 1j])[:, None, None] * waves.conj().repeat(2, axis=0)
        folded = waves[:HALF].conj().T * np.r_[1, np.full(HALF - 2, 2), 1] / FINE_CELLS**2
        for name, matrix in {
            "down": np.stack([tapered[:HALF].real, tapered[:HALF].imag], 1).reshape(-1, FINE_CELLS),
            "across": np.stack([across.real, across.imag], 2).reshape(2 * FINE_CELLS, -1),
            "back_across": np.concatenate([back.real, back.imag], 2),
            "back_down": np.tile(np.stack([folded.real, -folded.imag], 2).reshape(FINE_CELLS, -1), 2),
        }.items():
            self.register_buffer(name, torch.tensor(matrix, dtype=torch.float32), persistent=False)

    def forward(self, maps: Tensor) -> Tensor:
        """The spectra of the tapered maps."""
        return (self.down @ maps).reshape(-1, FILTER_WIDTH, HALF, 2 * FINE_CELLS) @ self.across

    def respond(self, spectrum: Tensor, weights: Tensor) -> Tensor:
        """The filter's response. `weights` are as `geometry.solve_filter` gives them."""
        terms = (spectrum[:, None] * weights).sum(2)
        return self.back_down @ (terms @ self.back_across).reshape(-1, 1, 4 * HALF, FINE_CELLS)
