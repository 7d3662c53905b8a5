"""Frames and ground truth from folders, archives and videos, and the synthetic demo scenes."""
