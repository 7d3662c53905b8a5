"""Scoring result files against label files, with no frames and no workspace."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from vot_trackers.datasets.benchmark import Benchmark
from vot_trackers.datasets.benchmarks import BENCHMARKS
from vot_trackers.datasets.labels.results import find_results
from vot_trackers.datasets.targets import folder_name, selected
from vot_trackers.errors import InputError
from vot_trackers.toolkit import releases
from vot_trackers.toolkit.analyses import methods, official
from vot_trackers.toolkit.analyses.methods import Entry, Evaluation, Field, Method
from vot_trackers.toolkit.analyses.runs import TRACKED, Run, Truth
from vot_trackers.toolkit.exchange import times


def score_files(
    template: str,
    truth: Path,
    results: Sequence[str | Path],
    only: Sequence[str] = (),
    eao: tuple[int, int] | None = None,
) -> Evaluation:
    """Each of `results` is one tracker's folder, or `NAME=FOLDER`. `only` selects sequences."""
    if not truth.is_dir():
        raise InputError(f"{truth} is not a folder")
    trackers: dict[str, Path] = {}
    for name, folder in map(_named, results):
        if trackers.setdefault(name, folder) != folder:
            raise InputError(f"{trackers[name]} and {folder} would both be called {name}; write NAME=PATH for one")
    if template in BENCHMARKS:
        method: Method = methods.Official(BENCHMARKS[template]).with_eao(eao)
        truths, field = _of_benchmark(BENCHMARKS[template], truth, trackers, only)
    else:
        releases.require()
        from vot_trackers.toolkit.exchange import dataset_folders  # These need the toolkit, which is slow to import.

        method, truths, field = dataset_folders.of_template(template, truth, trackers, only, eao)
    scores = method.score(truths, field)
    entries = [Entry(name, name, runs, each) for name, runs, each in zip(trackers, field, scores, strict=True)]
    return Evaluation(method, truths, methods.ranked(method, entries), {})


def _named(given: str | Path) -> tuple[str, Path]:
    """A name or a folder may hold `=` itself, as in `TIRCF:search_reach=0=runs/reach=0`."""
    text = str(given)
    if isinstance(given, Path) or "=" not in text or os.path.isdir(text):
        return folder_name(Path(text)), Path(text)
    splits = [(text[:n].strip(), os.path.expanduser(text[n + 1 :])) for n, sign in enumerate(text) if sign == "="]
    for name, path in splits:
        if name and os.path.isdir(path):
            return name, Path(path)
    raise InputError(f"{text} is neither a folder nor NAME=PATH with the path of one")


def _of_benchmark(
    benchmark: Benchmark, truth: Path, trackers: dict[str, Path], only: Sequence[str]
) -> tuple[list[Truth], Field]:
    files = selected(benchmark.label_files(truth), only, truth)
    results = [find_results(folder, files, tracker) for tracker, folder in trackers.items()]
    labels = {name: benchmark.labels(name, path) for name, path in files.items()}
    truths = [Truth(name, each.boxes, {}, labels=each, origin=benchmark.origin) for name, each in labels.items()]
    field = [[[_as_run(r[t.name], benchmark, t)] for t in truths] for r in results]
    return truths, field


def _as_run(path: Path, benchmark: Benchmark, truth: Truth) -> Run:
    answers = times.timed(official.read_results(path, benchmark.rules, truth), path, truth.name)
    unknown = np.full(len(answers.boxes), np.nan)
    seconds = unknown if answers.seconds is None else np.r_[np.nan, answers.seconds[1:]]  # The start is no update.
    return Run(np.full(len(unknown), TRACKED), unknown, answers.boxes, seconds, unknown, published=answers)
