import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from vot_trackers.numerics.linear import product


@given(st.integers(1, 11), st.integers(1, 20), st.integers(1, 50), st.integers(0, 999))
def test_the_product_is_numpys(rows, inner, cols, seed):
    random = np.random.default_rng(seed)
    left, right = random.standard_normal((rows, inner), np.float32), random.standard_normal((inner, cols), np.float32)
    np.testing.assert_allclose(product(left, right), left.astype(float) @ right, atol=1e-5)
