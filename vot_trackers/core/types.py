"""The names of the arrays that pass between the parts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[Any]  # a frame in the camera's own units: (rows, cols), or with 1, 3 or 4 channels last
Floats = NDArray[np.float32]
Complexes = NDArray[np.complex64]
Shape = tuple[int, int]  # rows, cols
