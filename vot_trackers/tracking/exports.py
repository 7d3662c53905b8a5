"""Writing one export from finished tracks, as the review page offers them."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from vot_trackers.errors import InputError
from vot_trackers.tracking.both_ways import BothWays
from vot_trackers.tracking.outputs.choices import FORMATS, TABLES, Outputs
from vot_trackers.tracking.outputs.columns import parse_columns
from vot_trackers.tracking.outputs.writer import Writer
from vot_trackers.tracking.prompts import checked_prompts
from vot_trackers.tracking.sources import names_of

EXPORTS = {**dict.fromkeys(FORMATS, ""), **TABLES, "summary": ".csv", "paths": ".png", "video": ".mp4"}
"""Each kind of export, with the ending of its file. One without an ending is a folder."""


def export(
    engine: BothWays,
    prompts: Iterable[tuple[Any, ...]],
    kind: str,
    path: Path,
    columns: Sequence[str] = (),
    scale: float | None = None,
    force: bool = False,
) -> None:
    """Write what `vot-trackers track --both-ways` would, once the engine has computed these prompts."""
    if kind not in EXPORTS:
        raise InputError(f"there is no export {kind!r}; the choices are {', '.join(EXPORTS)}")
    rows, footage = checked_prompts(prompts), engine.footage
    if not any(prompt.box for prompt in rows):
        raise InputError("there is nothing to export before a target has a box")
    chosen: dict[str, Any] = {"format": kind, "out": path} if kind in FORMATS else {"format": None, kind: path}
    outputs = Outputs(**chosen, columns=parse_columns(columns) if kind == "csv" else (), scale=scale, force=force)
    with Writer(outputs) as writer, closing(engine.replay(rows, writer.needs_frames)) as steps:
        writer.spare_inputs(outputs, footage, [])
        writer.write(outputs, names_of([str(footage.path)])[0], footage, rows, steps, joined=True)
