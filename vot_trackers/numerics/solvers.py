"""Small dense solvers."""

import numpy as np

from vot_trackers.core.types import Floats
from vot_trackers.numerics.simd import kernel


@kernel
def nonnegative_lasso(atoms: Floats, signal: Floats, penalty: float) -> Floats:
    """Minimise |signal - codes @ atoms|^2 / 2 + penalty * sum(codes) over codes >= 0, by coordinate descent."""
    count, size = atoms.shape
    gram, slope, codes = np.empty((count, count)), np.empty(count), np.zeros(count, np.float32)
    for i in range(count):
        for j in range(i + 2):
            other, product = atoms[j] if j <= i else signal, np.float32(0)
            for at in range(size):
                product += atoms[i, at] * other[at]
            if j <= i:
                gram[i, j] = gram[j, i] = product
            else:
                slope[i] = product - penalty
    for _ in range(1000):
        largest = 0.0
        for i in range(count):
            change = max(slope[i] / gram[i, i], -codes[i]) if gram[i, i] > 0 else 0.0
            codes[i] += change
            for j in range(count):
                slope[j] -= gram[i, j] * change
            largest = max(largest, abs(change))
        if largest < 1e-5:
            break
    return codes


@kernel
def cholesky_solve(matrix: Floats, right: Floats, ridge: float) -> Floats:
    """Solve (matrix + ridge I) x = right from the lower triangle. Unlike LAPACK's, it never starts threads."""
    size = len(right)
    lower, solution = np.empty((size, size)), np.empty(size)
    for i in range(size):
        for j in range(i + 1):
            rest = np.float64(matrix[i, j])
            for k in range(j):
                rest -= lower[i, k] * lower[j, k]
            lower[i, j] = rest / lower[j, j] if j < i else np.sqrt(max(rest, 0.0) + ridge)
        rest = np.float64(right[i])
        for k in range(i):
            rest -= lower[i, k] * solution[k]
        solution[i] = rest / lower[i, i]
    for i in range(size - 1, -1, -1):
        solution[i] /= lower[i, i]
        for k in range(i):
            solution[k] -= lower[i, k] * solution[i]
    return solution.astype(np.float32)
