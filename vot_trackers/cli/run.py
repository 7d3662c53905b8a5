"""`vot-trackers run`."""

import argparse
import sys
import time
from datetime import datetime
from pathlib import Path

from vot_trackers.errors import InputError
from vot_trackers.toolkit import runs, workers
from vot_trackers.toolkit.loading import load_workspace, resolve_trackers
from vot_trackers.toolkit.report.summary import summary_table


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="the workspace")
    parser.add_argument("trackers", nargs="*", metavar="ID", help="sections of its trackers.ini (default: all)")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--workers", type=int, default=1, metavar="N", help="trackers to run at once (default: 1)")
    where.add_argument("--scheduler", metavar="ADDR", help="run on this Dask cluster, whose workers see DIR too")
    parser.add_argument("--force", action="store_true", help="set finished results aside and make them again")


def run(args: argparse.Namespace) -> int:
    if args.workers < 1:
        raise InputError(f"--workers must be at least 1, not {args.workers}")
    workspace = load_workspace(args.folder)
    trackers = resolve_trackers(workspace, args.trackers)
    with workers.cluster(args.scheduler) if args.scheduler else workers.local(args.workers) as executor:
        start = time.perf_counter()
        failures = runs.evaluate(workspace, trackers, executor, args.force)
        print(f"Evaluated in {time.perf_counter() - start:.1f} s", file=sys.stderr)
        if done := [tracker for tracker in trackers if tracker.reference not in failures]:
            task = workspace.directory, [tracker.reference for tracker in done], f"{datetime.now():%Y-%m-%dT%H-%M-%S}"
            report, analysis = executor.submit(runs.report, *task), executor.submit(runs.analyse, *task)
            print(summary_table(workspace, done), flush=True)
            print(f"\nAnalysis: {analysis.result()}\nReport: {report.result()}", flush=True)
    for reference, (first, *others) in failures.items():
        more = f"; and on {len(others)} more" if others else ""
        print(f"vot-trackers: error: {reference} failed: {first}{more}", file=sys.stderr)
    return 1 if failures else 0
