"""Our numerics against the libraries', and the page faults of the papers' trackers, which show needless allocation.

Set OPENBLAS_NUM_THREADS=1 to compare on one thread. Linux and macOS only.
"""

import resource
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle

import numpy as np
import scipy.fft
import scipy.ndimage

from vot_trackers import catalog
from vot_trackers.numerics import fft
from vot_trackers.numerics.linear import product

# (rows, inner, cols) in peak refinement, the scale filter, Gist's prefilter, DSST's band and OT-CS
_PRODUCTS = (6, 50, 52), (34, 33, 1000), (16, 216, 216), (216, 34, 216), (80, 44, 80), (65, 169, 64)


def cost(call: Callable[[], object], repeats: int) -> str:
    call(), call()
    faults, start = resource.getrusage(resource.RUSAGE_SELF).ru_minflt, time.process_time()
    for _ in range(repeats):
        call()
    seconds, faults = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_minflt - faults
    return f"{seconds / repeats * 1e6:9.1f} us {faults / repeats:5.0f} faults"


def updates(name: str, scene: np.ndarray, side: int) -> str:
    tracker, frames = catalog.create(name), cycle([np.roll(scene, shift, 1) for shift in (1, 2, 3, 2)])
    tracker.init(scene, (200, 200, side, side))
    return cost(lambda: tracker.update(next(frames)), 12)


def main() -> None:
    random = np.random.default_rng(0)
    maps, window = random.random((128, 128, 32), np.float32), np.ones((128, 128), np.float32)
    print("CPU time and page faults per call: ours, then the library's")
    ours = cost(partial(fft.forward, maps, window), 50)
    print(f"{'FFT 128x128x32':20}", ours, cost(partial(scipy.fft.rfft2, maps, axes=(0, 1)), 10))
    for rows, inner, cols in _PRODUCTS:
        pair = random.random((rows, inner), np.float32), random.random((inner, cols), np.float32)
        print(f"{f'product {rows}x{inner}x{cols}':20}", *(cost(partial(f, *pair), 500) for f in (product, np.matmul)))
    print("\nAn update, on targets of 32, 64 and 128 pixels")
    scene = scipy.ndimage.gaussian_filter(random.integers(0, 255, (512, 640), np.uint8), 2)
    for name in catalog.names():
        if name != catalog.DEFAULT:
            print(f"{name:20}", *(updates(name, scene, side) for side in (32, 64, 128)))


if __name__ == "__main__":
    main()
