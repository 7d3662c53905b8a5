"""Workspaces whose result files are written by hand, for the tests of the measures and the report."""

import argparse
import shutil

import cv2
import numpy as np
from vot.region import Rectangle, Special
from vot.tracker import Results, Trajectory
from vot.workspace import LocalStorage

from vot_trackers.resources import TEMPLATES
from vot_trackers.toolkit.running.efo import REFERENCE_PROPERTY

BOX = (10, 10, 100, 10)  # the truth on every frame; an answer w pixels wide overlaps it by w / 100
CODES = {"S": Trajectory.INITIALIZATION, "F": Trajectory.FAILURE, ".": Trajectory.UNKNOWN}


def make_workspace(folder, lengths, labels, template="custom", tags=None):
    """`lengths` maps sequences to frames, `labels` tracker ids to labels, `tags` sequences to {tag: flags}."""
    shutil.copytree(TEMPLATES / template, folder)
    png = cv2.imencode(".png", np.zeros((40, 130), np.uint8))[1].tobytes()
    for name, length in lengths.items():
        sequence = folder / "sequences" / name
        sequence.mkdir(parents=True)
        for frame in range(length):
            (sequence / f"{frame + 1:08d}.png").write_bytes(png)
        (sequence / "sequence").write_text("channels.color=%08d.png\nformat=default\nfps=30\n")
        (sequence / "groundtruth.txt").write_text((",".join(map(str, BOX)) + "\n") * length)
        for tag, flags in (tags or {}).get(name, {}).items():
            (sequence / f"{tag}.tag").write_text("".join(f"{int(flag)}\n" for flag in flags))
    (folder / "sequences/list.txt").write_text("".join(f"{name}\n" for name in lengths))
    sections = (f"[{key}]\nlabel = {label.replace('%', '%%')}\ncommand = none\n" for key, label in labels.items())
    (folder / "trackers.ini").write_text("\n".join(sections))
    return folder


def store(folder, reference, sequence, frames, repetition=1, seconds=0.01, filter_seconds=0.2):
    """Writes one run. A frame is an overlap, or one of `CODES`."""
    trajectory = Trajectory(len(frames))
    for index, frame in enumerate(frames):
        region = Special(CODES[frame]) if frame in CODES else Rectangle(*BOX[:2], round(100 * frame), BOX[3])
        properties = {} if frame == "." else {"time": seconds}
        if filter_seconds and frame not in ("S", "."):
            properties[REFERENCE_PROPERTY] = filter_seconds
        trajectory.set(index, region, properties)
    storage = LocalStorage(str(folder / "results" / reference / "baseline" / sequence))
    trajectory.write(Results(storage), f"{sequence}_{repetition:03d}")


def wander(rng, length, mean, risk):
    """The frames of a supervised run whose overlap drifts around `mean`, and which fails with `risk` per frame."""
    frames = []
    while len(frames) < length:
        frames.append("S")
        overlap = 0.9
        while len(frames) < length and rng.random() >= risk:
            overlap = float(np.clip(overlap + 0.05 * (mean - overlap) + rng.normal(0, 0.03), 0.02, 1))
            frames.append(round(overlap, 2))
        frames += "F...."
    return frames[:length]


def command(folder, **options):
    """The arguments of `vot analysis` and `vot report`, for the functions behind them: they ask no server."""
    defaults = {"trackers": [], "name": "out", "sequences": None, "experiments": None, "debug": False}
    return argparse.Namespace(workspace=str(folder), **{**defaults, **options})
