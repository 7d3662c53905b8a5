"""Workspaces that each release made, with `make.py`, open with the scores that it gave them."""

import json
from pathlib import Path

import pytest
from vot.utilities.cli import do_analysis

from tests.support.benchmarks import unpacked
from tests.support.results import command

MADE = [("0.1.0", "custom"), ("0.1.0", "otb"), ("0.2.0", "custom"), ("0.2.0", "otb"), ("0.2.0", "rgbt234")]


def scores(value, place=()):
    """Each number of a record, under the keys that lead to it."""
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {key: number for name, item in items for key, number in scores(item, (*place, name)).items()}
    return {place: value} if isinstance(value, int | float) and place != ("format",) else {}


def records(folder, name):
    (rows,) = json.loads((folder / "analysis" / f"{name}.json").read_text())["results"]["baseline"]["results"]
    return [row[-1] for row in rows]


@pytest.mark.parametrize(("release", "template"), MADE)
def test_a_released_workspace_gives_the_same_scores(tmp_path, release, template):
    folder = unpacked([Path(__file__).with_name(f"{release}.tar.xz")], tmp_path) / template
    before = records(folder, "then")
    do_analysis(command(folder, format="json", trackers=[record["tracker"] for record in before]))
    for then, now in zip(before, records(folder, "out"), strict=True):
        assert "left_out" not in now
        then, now = scores(then), scores(now)
        assert len(then) > 30 and {place: now.get(place) for place in then} == pytest.approx(then, rel=1e-9)
