"""Frames from folders of images, videos, stacks and cameras' own files."""
