"""The random numbers and paths that scenes are made with."""

from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return low * (high / low) ** rng.random()


def polar(rng: Generator, length: float) -> complex:
    return complex(length * np.exp(2j * np.pi * rng.random()))


def scatter(rng: Generator, count: int = 1) -> Any:
    """Complex numbers with a deviation of 1 along each axis."""
    return rng.normal(0, 1, (count, 2)) @ [1, 1j]


def sway(rng: Generator, count: int, frames: float) -> Any:
    """The same, but changing smoothly over about so many frames."""
    return gaussian_filter1d(scatter(rng, count), frames, mode="wrap") * (3.5 * frames) ** 0.5


def velocity(rng: Generator) -> complex:
    """In sizes per frame. One object in five stands still, and most travel about level."""
    step = polar(rng, log_uniform(rng, 0.008, 0.2)) * (rng.random() < 0.8)
    return complex(step.real, step.imag * rng.choice([0.25, 1]))
