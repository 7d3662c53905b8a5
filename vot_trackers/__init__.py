"""Correlation-filter trackers for thermal infrared video."""

from vot_trackers.catalog import create, names
from vot_trackers.core.box import Box
from vot_trackers.core.tracker import Estimate, Tracker
from vot_trackers.errors import InputError

__version__ = "0.1.0"
__all__ = ["Box", "Estimate", "InputError", "Tracker", "create", "names"]
