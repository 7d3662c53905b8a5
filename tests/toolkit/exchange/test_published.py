"""`vot-trackers score` on published results, against the values that the benchmarks' own toolkits gave."""

import json
from itertools import groupby

import pytest

from tests.support.benchmarks import unpacked
from vot_trackers.cli import main

# The template, the labels and the results of each benchmark and tracker.
PLACES = {
    "Anti-UAV300 SiamFusion_OCC_IR": ("anti-uav", "antiuav300/test-dev", "antiuav300/results/SiamFusion_OCC_IR"),
    "Anti-UAV300 synthetic": ("anti-uav", "antiuav300/test-dev", "antiuav300/results/synthetic"),
    "Anti-UAV410 Siam_val_ir": ("anti-uav", "antiuav410/annos/val", "antiuav410/results/Siam_val_ir"),
    "Anti-UAV410 synthetic": ("anti-uav", "antiuav410/rebuilt/test", "antiuav410/results/synthetic"),
    "GTOT ADRNet": ("gtot", "gtot/groundtruth", "gtot/results_raw/GTOT"),
    "GTOT DFAT": ("gtot", "gtot", "gtot/DFAT"),
    "LSOTB-TIR synthetic": ("lsotb-tir", "lsotb_tir/anno", "lsotb_tir/results/results_OPE_all"),
    "LasHeR APFNet": ("lasher", "lasher", "lasher/tracking_results/APFNet_tracking_result"),
    "PTB-TIR SiamMSS": ("ptb-tir", "ptb_tir/tiranno", "ptb_tir/results"),
    "RGBT234 ADRNet": ("rgbt234", "rgbt234", "rgbt234_adrnet/results_raw/RGBT234"),
    "RGBT234 DFAT": ("rgbt234", "rgbt234/rgbt234_gt", "rgbt234/DFAT-results_RGBT234"),
}


@pytest.fixture(scope="module")
def published(real_data, tmp_path_factory):
    folder = unpacked((real_data / "published").glob("*.tar.xz"), tmp_path_factory.mktemp("published"))
    rows = json.loads((real_data / "published/expected.json").read_text())
    return folder, {key: list(own) for key, own in groupby(rows, lambda row: f"{row['benchmark']} {row['tracker']}")}


def test_every_published_value_has_a_case(published):
    assert published[1].keys() == PLACES.keys() and sum(map(len, published[1].values())) == 98


@pytest.mark.parametrize("case", PLACES)
def test_official_values_are_reproduced(published, capsys, case):
    (folder, expected), (template, truth, results) = published, PLACES[case]
    words = ["score", template, str(folder / truth), str(folder / results), "--json"]
    if case.startswith("Anti-UAV300"):  # These trackers have results for some of the sequences.
        words += ["--sequences", ",".join(path.stem.removesuffix("_occ") for path in (folder / results).iterdir())]
    found = {}
    for scope in {row["scope"].partition(":")[0] for row in expected[case]}:
        assert main(words + ["--by", scope] * (scope != "all")) == 0
        values = json.loads(capsys.readouterr().out)[results.split("/")[-1]]
        found |= {"all": values} if scope == "all" else {f"{scope}:{name}": each for name, each in values.items()}
    ours = {(row["scope"], row["measure"]): found[row["scope"]][row["measure"]] for row in expected[case]}
    assert ours == pytest.approx({(row["scope"], row["measure"]): row["value"] for row in expected[case]}, abs=1e-6)
