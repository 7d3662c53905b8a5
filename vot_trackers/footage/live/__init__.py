"""Frames from cameras, pipes and network streams."""
