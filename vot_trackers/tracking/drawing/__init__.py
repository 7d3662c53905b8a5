"""Annotated video, the box picker and views of a tracker's channels."""
