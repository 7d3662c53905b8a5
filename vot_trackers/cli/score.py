"""`vot-trackers score`."""

import argparse
import json
import re
from pathlib import Path

from vot_trackers.cli import figures
from vot_trackers.errors import InputError
from vot_trackers.resources import templates
from vot_trackers.toolkit.report.settings import Settings


def configure(parser: argparse.ArgumentParser) -> None:
    names = templates()
    parser.add_argument("benchmark", choices=names, metavar="BENCHMARK", help=f"a template: {', '.join(names)}")
    parser.add_argument("truth", type=Path, metavar="TRUTH", help="the folder with its label files")
    parser.add_argument("results", nargs="+", metavar="[NAME=]RESULTS", help="a folder for each tracker, and its name")
    parser.add_argument("--eao", type=_interval, metavar="LOW-HIGH", help="EAO's interval, in frames")
    parser.add_argument("--json", action="store_true", help="print {tracker: {measure: value}}")
    parser.add_argument("--by", choices=("attribute", "sequence"), help="give the measures for each of these")
    parser.add_argument("--sequences", metavar="A,B,...", help="score only these (default: all that TRUTH holds)")
    parser.add_argument("--report", type=Path, metavar="DIR", help="write the curves, the tables and a page there")
    figures.add_arguments(parser)


def _interval(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*([0-9]+)\s*[-\u2013]\s*([0-9]+)\s*", text)):
        raise argparse.ArgumentTypeError(f"write two whole numbers of frames, as in 115-755, not {text!r}")
    return int(found[1]), int(found[2])


def run(args: argparse.Namespace) -> int:
    # Here, so that --help need not load NumPy.
    from vot_trackers.toolkit.exchange.scoring import score_files
    from vot_trackers.toolkit.report import terminal

    if (settings := figures.settings(args)) != Settings() and not args.report:
        raise InputError("--top, --highlight and --colour shape the figures, so they need --report DIR")
    only = [name.strip() for name in (args.sequences or "").split(",") if name.strip()]
    evaluation = score_files(args.benchmark, args.truth, args.results, only, args.eao)
    if args.json:
        print(json.dumps(terminal.as_values(evaluation, args.by), indent=1))
    else:
        print(terminal.as_text(evaluation, args.by))
    if args.report:
        from vot_trackers.toolkit.report.standalone import write_report

        write_report(evaluation, args.benchmark, args.report, settings)
    return 0
