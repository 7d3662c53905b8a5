"""Correlation-filter trackers for thermal infrared video."""

__version__ = "0.1.0"
