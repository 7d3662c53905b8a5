"""The trackers, one algorithm to a module."""
