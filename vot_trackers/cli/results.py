"""`vot-trackers results`."""

import argparse
import shlex
from pathlib import Path

from vot_trackers.toolkit import releases


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, dest="action", metavar="import|export")
    for name, summary, path, force in (
        (
            "import",
            "bring published results into the workspace",
            "the folder that holds them",
            "set earlier ones aside",
        ),
        ("export", "write results in the benchmark's own form", "the folder to write into", "replace files there"),
    ):
        action = actions.add_parser(name, help=summary, description=summary)
        action.add_argument("folder", type=Path, metavar="DIR", help="the workspace")
        action.add_argument("tracker", metavar="ID", help="the tracker's id in the workspace")
        action.add_argument("path", type=Path, metavar="PATH", help=path)
        action.add_argument("--experiment", metavar="NAME", help="of the stack (default: its first)")
        action.add_argument("--force", action="store_true", help=force)
        if name == "import":
            action.add_argument("--thermal-only", action="store_true", help="mark the tracker so on an RGB-T set")
        else:
            action.add_argument("--challenge", action="store_true", help="write Anti-UAV's tab-separated rows")


def run(args: argparse.Namespace) -> int:
    releases.require()
    from vot_trackers.toolkit.exchange import transfer  # Here, so that --help need not load the toolkit.

    where = args.folder, args.tracker, args.path, args.experiment
    if args.action == "import":
        count = transfer.import_results(*where, thermal_only=args.thermal_only, force=args.force)
        print(f"Imported {args.tracker} on {count} sequence{'s' * (count != 1)}.")
        print(f"Next: vot-trackers run {shlex.quote(str(args.folder))} {args.tracker}")
    else:
        count = transfer.export_results(*where, force=args.force, challenge=args.challenge)
        print(f"Wrote {args.tracker} on {count} sequence{'s' * (count != 1)} to {args.path}.")
    return 0
