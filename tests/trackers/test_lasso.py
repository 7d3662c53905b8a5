"""TBOOST's sparse codes."""

import numpy as np
import scipy.optimize
from hypothesis import given
from hypothesis import strategies as st

from vot_trackers.trackers.tboost import nonnegative_lasso


def unit(rows):
    return (rows / np.linalg.norm(rows, axis=-1, keepdims=True)).astype(np.float32)


@given(st.integers(1, 12), st.floats(0, 0.3), st.floats(0, 3), st.integers(0, 999))
def test_the_lasso_agrees_with_an_active_set_solver(count, penalty, likeness, seed):
    random = np.random.default_rng(seed)
    atoms = unit(random.normal(size=(count, 100)) + likeness * random.normal(size=100))
    signal = unit(random.normal(0.3, 1, count) @ atoms + random.normal(0, 0.05, 100))
    # With codes >= 0 the penalty is linear, and so the same as a shift of the signal.
    dense = atoms.astype(float)
    expected, _ = scipy.optimize.nnls(dense.T, signal - penalty * np.linalg.pinv(dense).sum(axis=1))
    np.testing.assert_allclose(nonnegative_lasso(atoms, signal, penalty), expected, atol=1e-3)


def test_the_lasso_shrinks_drops_and_bears_empty_or_repeated_atoms():
    atoms = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0], [1, 0, 0]], np.float32)
    codes = nonnegative_lasso(atoms, np.array([0.8, 0.05, -0.6], np.float32), 0.1)
    np.testing.assert_allclose([codes[0] + codes[4], *codes[1:4]], [0.7, 0, 0, 0], atol=1e-6)
