"""Anti-UAV410 (Huang and others) and Anti-UAV300 (Jiang and others), as HwangBo94/Anti-UAV410 and ZhaoJ9014/Anti-UAV
score them. Their labels have one form, so both get the measures of both."""

import math
from pathlib import Path

import numpy as np

from vot_trackers.datasets.attributes import Attributes
from vot_trackers.datasets.benchmark import Benchmark, read_boxes
from vot_trackers.datasets.labels.boxfiles import json_rows, read_json, upright
from vot_trackers.datasets.labels.published import Labels
from vot_trackers.datasets.rules import Rules
from vot_trackers.errors import InputError

# Some label files flag frames. A sequence has the attribute if any frame does, unless a file in att/ says otherwise.
_PER_FRAME = {
    **dict.fromkeys(("TC", "IC"), "Thermal Crossover"),
    **dict.fromkeys(("OV", "VE"), "Out-of-View"),
    **{"SV": "Scale Variation", "FM": "Fast Motion", "OC": "Occlusion", "DBC": "Dynamic Background Clutter"},
}


def read_labels(path: Path, origin: int) -> Labels:
    """JSON says where the target exists. In the text files, an absent one is a row of zeros."""
    if path.suffix == ".txt":
        boxes = read_boxes(path, origin).boxes
        return Labels(boxes, np.abs(boxes).sum(axis=1) > 0)
    found = read_json(path)
    if not isinstance(found, dict) or not isinstance(exist := found.get("exist"), list) or "gt_rect" not in found:
        raise InputError(f"{path} must hold the lists exist and gt_rect, with an entry for every frame")
    boxes = upright(json_rows(path, found["gt_rect"]))[0]
    if len(boxes) != len(exist) or not all(flag in (0, 1) for flag in exist):
        raise InputError(f"{path} has {len(boxes)} boxes, and needs as many times 0 or 1 in exist")
    flagged = {name for key, name in _PER_FRAME.items() if isinstance(found.get(key), list) and any(found[key])}
    return Labels(boxes, np.array(exist, bool), attributes=tuple(sorted(flagged)))


BENCHMARK = Benchmark(
    "anti-uav",
    "Anti-UAV",
    truth=("IR_label.json", "infrared.json", "annos/*/{}.txt"),
    result_file="{sequence}.txt",
    rules=Rules(
        ("state_accuracy", "penalised_accuracy", "success", "precision"),
        overlaps=tuple(k * 0.05 for k in range(21)),
        from_otb=True,
        inclusive_ends=False,
        missing_rows=math.inf,
    ),
    attributes=Attributes(
        (
            *("Thermal Crossover", "Out-of-View", "Scale Variation", "Fast Motion", "Occlusion"),
            *("Dynamic Background Clutter", "Tiny Size", "Small Size", "Medium Size", "Normal Size"),
        ),
        ("att/{}.txt", "annos/*/att/{}.txt"),
    ),
    paired_result_file="{sequence}_IR.txt",
    read_labels=read_labels,
)
