"""Saving a figure as an output."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from vot_trackers.tracking.outputs.guard import MARK, remember


def save_figure(figure: Figure, path: Path, dpi: int) -> None:
    jpeg = path.suffix.lower() in (".jpg", ".jpeg")
    marked: dict[str, Any] = {"pil_kwargs": {"comment": MARK}} if jpeg else {"metadata": {"Creator": MARK}}
    figure.savefig(path, dpi=dpi, **marked)
    remember(path)
