"""Frames from folders, videos, stacks, camera files and live streams."""
