"""`vot-trackers list`."""

import argparse

from vot_trackers import catalog


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tracker", nargs="?", metavar="ID", help="show this tracker's options and their defaults")


def run(args: argparse.Namespace) -> int:
    if args.tracker is None:
        for name in catalog.names():
            print(f"{name:11} {catalog.describe(name)}{' (default)' if name == catalog.DEFAULT else ''}")
        return 0
    print(f"{args.tracker}: {catalog.describe(args.tracker)}")
    meanings = catalog.meanings(args.tracker)
    for key, value in catalog.defaults(args.tracker).items():
        print(f"  {f'{key}={value}':26} {meanings[key]}")
    return 0
