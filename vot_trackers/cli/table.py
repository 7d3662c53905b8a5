"""`vot-trackers table`."""

import argparse
from pathlib import Path

from vot_trackers.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        nargs="+",
        metavar="[NAME=]SOURCE",
        help="a workspace, a folder from `score --report`, or the saved output of `score --json`; and its heading",
    )
    parser.add_argument("--trackers", nargs="+", default=[], metavar="NAME", help="the rows, in order (default: all)")
    parser.add_argument("--measures", default="", metavar="A,B,...", help="such as precision,success,fps")
    parser.add_argument(
        "--out", type=Path, action="append", default=[], metavar="FILE", help=".tex or .csv; repeatable"
    )
    parser.add_argument("--force", action="store_true", help="replace a file that vot-trackers did not write")


def run(args: argparse.Namespace) -> int:
    # Here, so that --help need not load NumPy.
    from vot_trackers.atomic import write_whole
    from vot_trackers.toolkit.report import scoreboard, sheets, sources, terminal
    from vot_trackers.tracking.outputs.guard import remember, spare_foreign, spare_inputs

    writers = {".tex": sheets.as_tabular, ".csv": sheets.as_csv}
    for path in args.out:
        if path.suffix.lower() not in writers:
            raise InputError("--out must end in .tex or .csv")
        spare_inputs("--out", path, ())
        if not args.force:
            spare_foreign("--out", path)
    measures = args.measures.lower().replace(",", " ").split()
    table = scoreboard.across(sources.collect(args.sources), args.trackers, measures)
    for path in args.out:
        write_whole(path, writers[path.suffix.lower()](table).encode())
        remember(path)
    print("\n".join(terminal.table_lines(table)))
    return 0
