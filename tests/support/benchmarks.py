"""Tiny data sets in each benchmark's layout, as they unpack."""

import json
import tarfile

import numpy as np
import scipy.io

from tests.support.footage import box, film, write_folder, write_video
from vot_trackers.datasets.benchmarks import BENCHMARKS

COUNT = 21
BOXES = np.array([box(index) for index in range(COUNT)])
NAMES = "car", "blue_car"
GONE = slice(8, 12)  # where Anti-UAV's target is absent


def unpacked(archives, folder):
    for archive in archives:
        with tarfile.open(archive) as packed:
            packed.extractall(folder, **({"filter": "data"} if hasattr(tarfile, "data_filter") else {}))
    return folder


def write_rows(path, rows, separator=","):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(separator.join(map(str, row)) + "\r\n" for row in np.asarray(rows).tolist()))


def write_set(top, template):
    """The thermal channel follows `BOXES`. `car` has the first attribute, and `blue_car` the second."""
    frames, count = film(COUNT), len(BENCHMARKS[template].attributes.names) if template in BENCHMARKS else 0
    visible, from_one = BOXES + np.array([3, 0, 0, 0]), BOXES + np.array([1, 1, 0, 0])
    for index, name in enumerate(NAMES):
        folder, flags = top / "data" / name, [np.arange(count) == index] * np.ones(1, int)
        if template in ("ptb-tir", "lsotb-tir"):
            lists = top / {"ptb-tir": "tiranno", "lsotb-tir": "anno"}[template]
            write_folder(folder / "img", frames, "{:04d}.jpg")
            write_rows(lists / f"{name}.txt", from_one)
            write_rows(lists / "att" / f"{name}.txt", flags)
        elif template == "otb":
            write_folder(folder / "img", frames, "{:04d}.jpg")
            write_rows(folder / "groundtruth_rect.txt", from_one, "\t")
        elif template in ("rgbt234", "lasher"):
            _both(folder, frames, "infrared", "visible")
            for file, rows in (("infrared", BOXES), ("visible", visible), ("init", visible)):
                write_rows(folder / f"{file}.txt", rows)
            write_rows(top / "AttriSeqsTxt" / f"{name}.txt", flags)
        elif template == "gtot":
            _both(folder, frames, "i", "v")
            for file, rows in (("i", BOXES), ("v", visible)):
                write_rows(folder / f"groundTruth_{file}.txt", np.c_[rows[:, :2], rows[:, :2] + rows[:, 2:]], " ")
        elif template == "vtuav":
            _both(folder, frames, "ir", "rgb")
            write_rows(folder / "ir.txt", BOXES[::10], " ")
            write_rows(folder / "rgb.txt", visible[::10], " ")
        elif template == "anti-uav":
            _anti_uav(folder, frames.copy(), as_video=index == 1)
            write_rows(top / "annos" / "test" / "att" / f"{name}.txt", flags)
        else:
            _both(folder, frames, "ir", "color")
            x, y, w, h = BOXES.T
            write_rows(folder / "groundtruth.txt", np.c_[x, y, x + w, y, x + w, y + h, x, y + h])
            (folder / "sequence").write_text("channels.color=color/%05d.png\nchannels.ir=ir/%05d.png\nfps=1\n")
    _tables(top, template)
    return top


def _both(folder, frames, thermal, visible):
    write_folder(folder / thermal, frames, "{:05d}.png")
    write_folder(folder / visible, 255 - frames, "{:05d}.png")


def _anti_uav(folder, frames, as_video):
    exist, rows = np.ones(COUNT, int), BOXES.tolist()
    exist[GONE], rows[GONE], frames[GONE] = 0, [[], [0, 0, 0, 0], [], rows[11]], frames[GONE] // 64 + 48
    folder.mkdir(parents=True)
    (folder / "IR_label.json").write_text(json.dumps({"exist": exist.tolist(), "gt_rect": rows}))
    if as_video:
        write_video(folder / "IR.avi", frames)
        write_video(folder / "RGB.avi", 255 - frames)
    else:
        write_folder(folder, frames, "{:06d}.png")


def _tables(top, template):
    if template in ("rgbt234", "gtot", "vtuav"):
        names = BENCHMARKS[template].attributes.names
        flags = {name: (np.arange(2) == index).astype(int) for index, name in enumerate(names)}
        sequences = np.array(NAMES, object)
        if template == "rgbt234":
            for name, rows in (flags | {"SequencesName": sequences}).items():
                write_rows(top / "attr_txt" / f"{name}.txt", rows[:, None])
        elif template == "gtot":
            scipy.io.savemat(top / "AttrMat.mat", {"seqName": sequences, **flags})
        else:
            scipy.io.savemat(top / "AttrMat_ST.mat", {"attrs": {"SequencesName": sequences, **flags}})
