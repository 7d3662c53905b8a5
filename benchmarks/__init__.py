"""Measurements of scores, speed and memory. Run each as `python -m benchmarks.FOLDER.NAME` from the checkout."""

import vot_trackers  # noqa: F401  It turns onnxruntime's telemetry off, before any benchmark loads that.
