"""Imports point one way, as docs/architecture.md draws them."""

import ast
import graphlib
import re
from pathlib import Path

import pytest

import vot_trackers

PACKAGE = Path(vot_trackers.__file__).parent
BASE = {"errors", "resources", "atomic", "core", "numerics"}  # Any part may import these, and they only each other.
# What each part may import besides. A dotted name allows just that folder or file.
ALLOWED = {
    "cli": {"review", "tracking", "toolkit", "datasets", "footage", "training", "catalog"},
    "review": {"tracking", "segmentation", "datasets.labels", "footage", "catalog"},
    "toolkit": {"datasets", "footage", "entry", "catalog", "tracking.drawing", "tracking.outputs"},
    "training": {"segmentation", "datasets", "footage", "catalog", "trackers", "features"},
    "tracking": {"segmentation", "datasets.labels", "footage", "rehearsal", "catalog"},
    "entry": {"footage.files", "rehearsal", "catalog"},
    "datasets": {"footage"},
    "footage": set(),
    "segmentation": set(),
    "rehearsal": {"catalog"},
    "catalog": {"trackers", "features"},
    "trackers": {"features"},
    "features": set(),
}
# The only parts that may import each of these libraries.
LIBRARIES = {"vot": {"toolkit", "cli"}, "trax": {"toolkit", "entry"}, "torch": {"training"}, "starlette": {"review"}}


def imports(path):
    """Every dotted name that a file imports, wherever the statement stands."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.fixture(scope="module")
def edges():
    """The file, its part, and a name that it imports."""
    files = [path for path in PACKAGE.rglob("*.py") if path.parent != PACKAGE or not path.name.startswith("__")]
    places = {path: path.relative_to(PACKAGE).with_suffix("") for path in files}
    return [(str(place), place.parts[0], name) for path, place in places.items() for name in imports(path)]


def test_the_allowed_imports_hold_no_cycle():
    graphlib.TopologicalSorter(
        {part: {n.partition(".")[0] for n in names} for part, names in ALLOWED.items()}
    ).prepare()


def test_each_part_imports_only_what_lies_below_it(edges):
    assert {part for _, part, _ in edges} - BASE == set(ALLOWED)
    wrong = []
    for file, part, name in edges:
        allowed = (f"vot_trackers.{each}." for each in (part, "__version__", *BASE, *ALLOWED.get(part, ())))
        if name.startswith("vot_trackers.") and not f"{name}.".startswith(tuple(allowed)):
            wrong.append((file, name))
    assert not wrong


def test_the_heavy_libraries_stay_in_their_parts(edges):
    assert not [(file, name) for file, part, name in edges if part not in LIBRARIES.get(name.split(".")[0], {part})]


def test_the_map_names_files_that_exist_and_its_example_runs():
    text = (PACKAGE.parent / "docs/architecture.md").read_text("utf-8")
    paths = re.findall(r"`([\w/]+(?:/|\.py))`", text)
    assert paths and not [path for path in paths if not ((PACKAGE / path).exists() or (PACKAGE.parent / path).exists())]
    exec(re.findall(r"```python\n(.*?)```", text, re.DOTALL)[0], example := {})
    assert example["BENCHMARK"].name == "harbour"
