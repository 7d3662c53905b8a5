"""Running an ONNX network on one thread."""

from pathlib import Path
from typing import Any


def open_network(model: str | Path) -> Any:
    import onnxruntime  # Slow to load, and most trackers do without it.

    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = settings.inter_op_num_threads = 1
    settings.log_severity_level = 4
    return onnxruntime.InferenceSession(str(model), settings, providers=["CPUExecutionProvider"])
