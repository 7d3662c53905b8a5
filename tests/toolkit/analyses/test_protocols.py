"""Multi-start and long-term measures, against the toolkit's own analyses of the same files."""

import json

import numpy as np
import pytest
import yaml
from vot.region import Rectangle, Special
from vot.tracker import Results, Trajectory
from vot.utilities.cli import do_analysis, do_report
from vot.workspace import LocalStorage, Workspace

from tests.support.results import BOX, command, make_workspace
from vot_trackers.toolkit.analyses.multistart import score_multistart
from vot_trackers.toolkit.analyses.runs import START, TRACKED, Run, Truth
from vot_trackers.toolkit.report.summary import summary_table

LENGTHS = {"a": 90, "b": 150}


def write(folder, sequence, ending, overlaps, confidence=None):
    trajectory = Trajectory(len(overlaps))
    for row, overlap in enumerate(overlaps):
        properties = {} if confidence is None or not row else {"confidence": confidence[row]}
        trajectory.set(row, Rectangle(*BOX[:2], 100 * overlap, BOX[3]) if row else Special(START), properties)
    trajectory.write(Results(LocalStorage(str(folder / "results/X/baseline" / sequence))), f"{sequence}_{ending}")


def restack(folder, kind, analyses):
    stack = {"title": "Stock", "experiments": {"baseline": {"type": kind, "analyses": analyses}}}
    (folder / "stack.yaml").write_text(yaml.dump(stack))


def analyse(folder):
    do_analysis(command(folder, format="json"))
    return [
        rows[0] for rows in json.loads((folder / "analysis/out.json").read_text())["results"]["baseline"]["results"]
    ]


def printed(folder):
    workspace = Workspace.load(str(folder))
    do_report(command(folder, format="html"))
    return " ".join(summary_table(workspace, [workspace.registry["X"]]).split())


@pytest.mark.parametrize("high", [120, 200])
def test_multistart_measures_are_the_toolkits(tmp_path, high):
    folder, rng = make_workspace(tmp_path / "w", LENGTHS, {"X": "X"}), np.random.default_rng(0)
    for name, length in LENGTHS.items():
        anchors = {0: 1, 40: 1, 70: -1, length - 1: -1}
        (folder / "sequences" / name / "anchor.value").write_text(
            "".join(f"{anchors.get(n, 0)}\n" for n in range(length))
        )
        for (start, way), (lost, misses) in zip(anchors.items(), ((30, 9), (20, 10), (1, 9), (75, 40)), strict=True):
            overlaps = rng.uniform(0.3, 1, length - start if way > 0 else start + 1)
            overlaps[lost : lost + misses] = 0.05
            write(folder, name, f"{start:08d}", overlaps)
    bounds = {"low": 15, "high": high}
    stock = [{"type": "multistart_average_ar"}, {"type": "multistart_eao_score", **bounds}]
    restack(folder, "multistart", [{"type": "multistart_measures", **bounds}, *stock])
    ours, (accuracy, robustness, *_), (eao,) = analyse(folder)
    assert ours[:3] == pytest.approx([accuracy, robustness, eao], abs=1e-9) and 0.2 < robustness < 0.8
    if high == 120:
        restack(folder, "multistart", stock)
        assert f"Accuracy Robustness EAO EFO fps X {accuracy:.3f} {robustness:.3f} {eao:.3f}" in printed(folder)


def test_an_absent_target_is_no_miss_in_a_run_from_an_anchor():
    overlaps = np.r_[np.nan, [0.8] * 9, [np.nan] * 20, [0.8] * 10]
    boxes = np.where(np.isnan(np.r_[0, overlaps[1:]])[:, None], np.nan, BOX)
    run = Run(np.r_[START, [TRACKED] * 39], overlaps, boxes, overlaps, overlaps, frames=np.arange(40))
    values = score_multistart([Truth("a", boxes, {})], [[run]], (5, 40), 0.1, 10).values
    assert (values["accuracy"], values["robustness"], values["eao"]) == pytest.approx((0.8 * 19 / 20, 1, 0.8))


def test_long_term_measures_are_the_toolkits_and_go_by_their_own_names(tmp_path):
    folder, rng = make_workspace(tmp_path / "w", LENGTHS, {"X": "X"}), np.random.default_rng(0)
    for name, length in LENGTHS.items():
        gone = (np.arange(length) > 30) & (np.arange(length) < 60)
        rows = ("nan,nan,nan,nan" if absent else ",".join(map(str, BOX)) for absent in gone)
        (folder / "sequences" / name / "groundtruth.txt").write_text("\n".join(rows))
        write(folder, name, "001", rng.uniform(0.3, 1, length), (rng.uniform(0.3, 1, length) - 0.3 * gone).round(3))
    restack(folder, "unsupervised", [{"type": "longterm_measures"}, {"type": "average_tpr"}])
    ours, (precision, recall, f_score) = analyse(folder)
    assert ours[:3] == pytest.approx([f_score, precision, recall], abs=1e-9) and precision != recall
    restack(folder, "unsupervised", [{"type": "average_tpr"}])
    assert f"F-score Precision Recall EFO fps X {f_score:.3f} {precision:.3f} {recall:.3f}" in printed(folder)
