"""Correlation-filter trackers for thermal infrared video."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vot_trackers.catalog import create as create
    from vot_trackers.catalog import names as names
    from vot_trackers.core.box import Box as Box
    from vot_trackers.core.tracker import Estimate as Estimate
    from vot_trackers.core.tracker import Tracker as Tracker
    from vot_trackers.errors import InputError as InputError
    from vot_trackers.footage.opening import open_frames as open_frames
    from vot_trackers.segmentation import select as select
    from vot_trackers.segmentation import silhouette as silhouette
    from vot_trackers.tracking.loop import track as track
    from vot_trackers.tracking.multi import MultiTracker as MultiTracker

__version__ = "0.3.0"

# Otherwise onnxruntime stores a device id and queues usage events for Microsoft. It reads this only as it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

# Each name is imported on first use, since NumPy, OpenCV and Numba take most of a second to load.
_EXPORTS = {
    "Box": "core.box",
    "Estimate": "core.tracker",
    "InputError": "errors",
    "MultiTracker": "tracking.multi",
    "Tracker": "core.tracker",
    "create": "catalog",
    "names": "catalog",
    "open_frames": "footage.opening",
    "select": "segmentation",
    "silhouette": "segmentation",
    "track": "tracking.loop",
}
__all__ = list(_EXPORTS)


def __dir__() -> list[str]:
    return sorted({*globals(), *_EXPORTS})


if not TYPE_CHECKING:  # A type checker would otherwise take any misspelt name.

    def __getattr__(name: str) -> Any:
        if name not in _EXPORTS:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f"{__name__}.{_EXPORTS[name]}"), name)
        return value
