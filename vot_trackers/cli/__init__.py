"""The `vot-trackers` command. Each subcommand is a module with `configure(parser)` and `run(args)`."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from vot_trackers import __version__
from vot_trackers.errors import InputError

COMMANDS = {
    "list": "show the tracker ids, or one tracker's options",
    "workspace": "make a ready VOT workspace",
    "run": "evaluate, analyse and report in a workspace",
    "track": "track targets in your own footage",
    "train": "train the deep-IRS network and export its first layer",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else [*argv]
    parser = argparse.ArgumentParser(prog="vot-trackers", description="Correlation-filter trackers for thermal video.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        # Only the chosen command is imported: the toolkit and torch take seconds to load.
        if words[:1] == [name]:
            module = import_module(f"{__name__}.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    args = parser.parse_args(words)
    try:
        return int(args.run(args))
    except (InputError, OSError) as error:
        print(f"vot-trackers: error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("vot-trackers: interrupted", file=sys.stderr)
        return 130
