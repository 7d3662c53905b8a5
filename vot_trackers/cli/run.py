"""`vot-trackers run`."""

import argparse
import sys
import time
from contextlib import nullcontext
from pathlib import Path

from vot_trackers.cli import figures
from vot_trackers.errors import InputError
from vot_trackers.toolkit import releases


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="the workspace")
    parser.add_argument(
        "trackers",
        nargs="*",
        metavar="ID",
        help="sections of its trackers.ini, with any options as in TIRCF:search_reach=0 (default: all)",
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--workers", type=int, metavar="N", help="trackers to run at once (default: the idle cores)")
    where.add_argument("--scheduler", metavar="ADDR", help="run on this Dask cluster, whose workers see DIR too")
    parser.add_argument("--force", action="store_true", help="throw out finished results and make them again")
    figures.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    releases.require()
    # Here, so that --help need not load the toolkit.
    from vot_trackers.toolkit.plugins import labels, shared_evaluations
    from vot_trackers.toolkit.report.summary import summary_table
    from vot_trackers.toolkit.running import evaluation, outputs, workers
    from vot_trackers.toolkit.workspace.loading import load_workspace, resolve_trackers, with_shipped_sections

    if args.workers is not None and args.workers < 1:
        raise InputError(f"--workers must be at least 1, not {args.workers}")
    workspace = with_shipped_sections(load_workspace(args.folder), args.trackers)
    trackers = resolve_trackers(workspace, args.trackers)
    settings = figures.settings(args)
    settings.check(labels(trackers))
    start = time.perf_counter()
    with workers.cluster(args.scheduler) if args.scheduler else nullcontext() as cluster:
        failures = evaluation.evaluate(workspace, trackers, args.force, args.workers, cluster)
    print(f"Evaluated in {time.perf_counter() - start:.1f} s", file=sys.stderr)
    if done := [tracker for tracker in trackers if tracker.reference not in failures]:
        name = outputs.new_name()
        with shared_evaluations():
            print(summary_table(workspace, done), flush=True)
            print(f"\nAnalysis: {outputs.write_analysis(workspace, done, name)}", flush=True)
            print(f"Report: {outputs.write_report(workspace, done, name, settings)}", flush=True)
    for tracker in (tracker for tracker in trackers if tracker.reference in failures):
        first, *others = failures[tracker.reference]
        more = f"; and on {len(others)} more" if others else ""
        print(f"vot-trackers: error: {tracker} failed: {first}{more}", file=sys.stderr)
    return 1 if failures else 0
