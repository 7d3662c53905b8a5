"""The `vot-trackers` command. Each subcommand is a module with `configure(parser)` and `run(args)`."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from vot_trackers import __version__
from vot_trackers.errors import InputError
from vot_trackers.footage.live.addresses import redacted

COMMANDS = {
    "list": "show the tracker ids, or one tracker's options",
    "workspace": "make a ready VOT workspace",
    "run": "evaluate, analyse and report in a workspace",
    "score": "score result files against a benchmark's labels",
    "results": "import or export results in a benchmark's own form",
    "table": "make one table from several workspaces or scored benchmarks",
    "show": "make a video or stills of trackers against the truth",
    "track": "track targets in your own footage",
    "review": "watch footage in the browser; click, correct and export its tracks",
    "train": "train the deep-IRS network and export its first layer",
}
# What a plain install leaves out on a platform for which TraX has no wheel.
_TOOLKIT_PACKAGES = {"vot", "trax", "attributee", "pylatex"}
_NO_TOOLKIT = (
    "this command needs the VOT toolkit, and its package {} is not installed. A plain install brings the toolkit on "
    "x86-64 Linux and Windows. Elsewhere, install this project with its extra [toolkit], which needs a C++ compiler"
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(redacted(message))  # It may quote a URL with a password.


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:  # The process is ours.
        _tune(sys.argv[1:])
    try:
        args = _parse(sys.argv[1:] if argv is None else [*argv])
        return int(args.run(args))
    except ModuleNotFoundError as error:
        if (package := str(error.name).partition(".")[0]) not in _TOOLKIT_PACKAGES:
            raise
        print(f"vot-trackers: error: {_NO_TOOLKIT.format(package)}", file=sys.stderr)
        return 1
    except (InputError, OSError) as error:
        print(f"vot-trackers: error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("vot-trackers: interrupted", file=sys.stderr)
        return 130


def _tune(words: list[str]) -> None:
    """Searching the imported libraries for garbage, also at exit, and idle BLAS threads cost tenths of a second."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if words[:1] in (["track"], ["review"], ["run"]):
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _parse(words: list[str]) -> argparse.Namespace:
    parser = _Parser(prog="vot-trackers", description="Correlation-filter trackers for thermal video.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        # Only the chosen command is imported: the toolkit and torch take seconds to load.
        if words[:1] == [name]:
            module = import_module(f"{__name__}.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    return parser.parse_args(words)
