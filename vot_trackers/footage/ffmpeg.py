"""PyAV, loaded after OpenCV. Import it from here.

Each bundles parts of libxcb. If PyAV's come first, `cv2.imshow` hangs, in the user's own program too.
"""

import cv2  # noqa: F401

# isort: split
import av

__all__ = ["av"]
