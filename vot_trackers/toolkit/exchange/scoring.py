"""Scoring result files against label files, with no frames and no workspace."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from vot_trackers.datasets.benchmark import Benchmark
from vot_trackers.datasets.benchmarks import BENCHMARKS
from vot_trackers.datasets.labels.published import Answers
from vot_trackers.datasets.labels.results import find_results
from vot_trackers.datasets.targets import folder_name, selected
from vot_trackers.errors import InputError
from vot_trackers.toolkit.analyses import methods, official
from vot_trackers.toolkit.analyses.methods import Entry, Evaluation, Field, Method
from vot_trackers.toolkit.analyses.runs import TRACKED, Run, Truth


def score_files(template: str, truth: Path, folders: Sequence[Path], only: Sequence[str] = ()) -> Evaluation:
    """Each folder holds one tracker's results, and gives it its name. `only` selects sequences."""
    if not truth.is_dir():
        raise InputError(f"{truth} is not a folder")
    trackers: dict[str, Path] = {}
    for folder in folders:
        if trackers.setdefault(name := folder_name(folder), folder) != folder:
            raise InputError(f"{trackers[name]} and {folder} would both be called {name}; rename one")
    if template in BENCHMARKS:
        method, truths, field = _of_benchmark(BENCHMARKS[template], truth, trackers, only)
    else:
        from vot_trackers.toolkit.exchange.dataset_folders import (
            of_template,  # These need the toolkit, which is slow to import.
        )

        method, truths, field = of_template(template, truth, trackers, only)
    scores = method.score(truths, field)
    entries = [Entry(name, name, runs, each) for name, runs, each in zip(trackers, field, scores, strict=True)]
    return Evaluation(method, truths, methods.ranked(method, entries), {})


def _of_benchmark(
    benchmark: Benchmark, truth: Path, trackers: dict[str, Path], only: Sequence[str]
) -> tuple[Method, list[Truth], Field]:
    files = selected(benchmark.label_files(truth), only, truth)
    results = [find_results(folder, files, tracker) for tracker, folder in trackers.items()]
    labels = {name: benchmark.labels(name, path) for name, path in files.items()}
    truths = [Truth(name, each.boxes, {}, labels=each) for name, each in labels.items()]
    field = [[[_as_run(official.read_results(r[t.name], benchmark.rules, t))] for t in truths] for r in results]
    return methods.Official(benchmark), truths, field


def _as_run(answers: Answers) -> Run:
    unknown = np.full(len(answers.boxes), np.nan)
    return Run(np.full(len(unknown), TRACKED), unknown, answers.boxes, unknown, unknown, published=answers)
