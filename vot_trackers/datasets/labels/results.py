"""A tracker's result files as they are published: finding, reading and writing them."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from vot_trackers.datasets.labels.boxfiles import moved, of_size, upright
from vot_trackers.datasets.labels.published import Answers
from vot_trackers.datasets.labels.reader import read_listing
from vot_trackers.errors import InputError

_ENDINGS = {".txt", ".csv", ".tsv", ".json", ".mat", ".xml"}
_NOT_BOXES = r"[-_. ](times?|fps|speed|conf(idence)?|scores?|all_boxes|all_scores|object_presence_scores)$"
_FIRST_OF_SEVERAL = ("", "_ir"), ("", "_001")  # the thermal channel, and the first repetition
_Affixes = tuple[str, str]


def files_under(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    walked = ((root, name) for root, _, names in os.walk(folder, followlinks=True) for name in names)
    return sorted(Path(root, name) for root, name in walked if name[0] != "." and "__MACOSX" not in root)


def find_results(folder: Path, names: Iterable[str], tracker: str) -> dict[str, Path]:
    """Each sequence's file in or under a folder. All have the same text before and after the sequence's name."""
    wanted = {name.casefold(): name for name in names}
    files = [file for file in files_under(folder) if file.suffix.lower() in _ENDINGS]
    files = [
        file
        for file in files
        if file.stem.casefold() in wanted or not (re.search(_NOT_BOXES, file.stem) or file.parent.name == "times")
    ]
    series: dict[_Affixes, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for file in files:
        stem = file.stem.casefold()
        cuts = [match.start() for match in re.finditer(r"[-_. ]", stem)]
        for start in (0, *(cut + 1 for cut in cuts)):
            for stop in (*cuts, len(stem)):
                if name := wanted.get(stem[start:stop]):
                    series[stem[:start], stem[stop:]][name].append(file)
    found = series[_choose(folder, series, [file.stem.casefold() for file in files], tracker.casefold())]
    if missing := [name for name in wanted.values() if name not in found]:
        more = f" and {len(missing) - 10} more" * (len(missing) > 10)
        raise InputError(f"{folder} has no results for {', '.join(missing[:10])}{more}")
    for name, paths in found.items():
        if len(paths) > 1:
            raise InputError(f"{name} has results in both {paths[0]} and {paths[1]}; give one tracker's folder")
    return {name: found[name][0] for name in wanted.values()}


def read_answers(
    path: Path,
    first: np.ndarray,
    rounds_corners: bool = False,
    *,
    origin: int = 0,
    claims_absence: bool = False,
    frames: int | None = None,
) -> Answers:
    """A result in the data set's terms: `first` is its first true box, `origin` its number for the first pixel.

    `frames` is the number of rows that a whole result has. A lost target keeps its box, unless the benchmark rewards
    a claim of absence.
    """
    listing = read_listing(path, frames)
    rows, (boxes, sizes) = listing.rows, listing.boxes(origin)
    if rounds_corners and not listing.named:
        corners = of_size(rows, 8)
        exact = np.hstack([corners[:, :2], corners[:, [2, 5]] - corners[:, :2]])
        boxes[sizes == 8] = moved(np.copysign(np.floor(np.abs(exact) + 0.5), exact), listing.shift(origin))
    if listing.origin is not None and not listing.stated and origin_of(upright(rows[:1])[0][0], first, -1) == 0:
        # Another program's file has our columns, and its first row shows that it counts as the data set does.
        boxes = upright(rows)[0]
    if list(rows[0]) == [1]:  # the VOT toolkit's code for the start
        boxes[0], sizes[0] = first, 4
    elif not listing.named and sizes[0] == 4 and _are_corners(np.array(rows[0]), first):
        # The second corner is the box's last pixel, unless the first row shows that it lies just outside.
        boxes = upright(rows)[0]
        last = not np.array_equal(boxes[0, 2:] - boxes[0, :2], first[2:])
        filled = (sizes == 4) & boxes.any(axis=1)
        boxes[filled, 2:] += last - boxes[filled, :2]
        boxes = moved(boxes, listing.shift(origin))
    claims = sizes < 4
    if claims_absence and listing.lost is not None:
        claims |= listing.lost
        boxes[claims] = 0
    return Answers(boxes, claims, listing.confidence, listing.seconds)


def write_answers(path: Path, answers: Answers, claims_absence: bool, fps: float | None = None) -> None:
    """As MATLAB's cell if the path says so, as JSON where absence can be claimed, and otherwise as text."""
    rows = answers.boxes.tolist()
    if path.suffix == ".mat":
        import scipy.io  # slow to import, and few benchmarks need it

        one_pass = {"res": answers.boxes, "type": "rect", "len": float(len(rows)), "startFrame": 1.0, "annoBegin": 1.0}
        one_pass |= {"fps": fps} if fps else {}
        scipy.io.savemat(path, {"results": np.array([[one_pass]], object)}, do_compression=True)
    elif claims_absence:
        path.write_text(
            json.dumps({"res": [[0] if claim else r for r, claim in zip(rows, answers.claims, strict=True)]})
        )
    else:
        path.write_text("".join(",".join(repr(value).removesuffix(".0") for value in row) + "\n" for row in rows))


def origin_of(first: np.ndarray, truth: np.ndarray, default: int) -> int:
    """A result file's number for the first pixel. Its first row shows that if it repeats the true box, given from 0."""
    return next((n for n in (0, 1) if np.allclose(first - [n, n, 0, 0], truth, rtol=0, atol=0.01)), default)


def _are_corners(row: np.ndarray, truth: np.ndarray) -> bool:
    return not _near(row[2:], truth[2:]) and _near(row[2:] - row[:2], truth[2:])


def _near(sizes: np.ndarray, true_sizes: np.ndarray) -> bool:
    return bool((np.abs(sizes - true_sizes) <= 1).all())


def _choose(folder: Path, series: dict[_Affixes, dict[str, list[Path]]], stems: list[str], tracker: str) -> _Affixes:
    """The prefix and suffix of the tracker's files. A lone `ab_bike` is another sequence, not a result of `bike`."""
    shared = {(a, b): sum(stem.startswith(a) and stem.endswith(b) for stem in stems) for a, b in series}
    likely = (
        [affixes for affixes in series if "".join(affixes).strip("-_. ") == tracker]
        or [affixes for affixes in series if affixes in _FIRST_OF_SEVERAL]
        or [affixes for affixes in series if 2 * shared[affixes] >= len(stems) or len(series[affixes]) > 1]
    )
    best, *others = sorted(likely, key=lambda each: (len(series[each]), shared[each]), reverse=True) or [("", "")]
    if rivals := [affixes for affixes in others if 2 * shared[affixes] > shared[best]]:
        first, second = (next(iter(series[affixes].values()))[0].name for affixes in (best, rivals[0]))
        raise InputError(
            f"{folder} holds more than one tracker's results, such as {first} and {second}; give each a folder"
        )
    return best
