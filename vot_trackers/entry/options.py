"""A tracker's options, by whichever way they reach its process."""

import configparser
import os
import sys
from collections.abc import Mapping
from pathlib import Path

from vot_trackers.entry import THERMAL_VARIABLE
from vot_trackers.errors import InputError

_PREFIX = "VOT_TRACKERS_ARG_"


def options_in(environment: Mapping[str, str]) -> dict[str, str]:
    """Those of a section's `env_vot_trackers_arg_` lines, which every toolkit passes on."""
    return {key.removeprefix(_PREFIX).lower(): text for key, text in environment.items() if key.startswith(_PREFIX)}


def received(sent: dict[str, str]) -> dict[str, str]:
    """`sent` is what came over TraX."""
    if not sent and THERMAL_VARIABLE not in os.environ:
        _refuse_dropped_options()
    return options_in(os.environ) | sent


def _refuse_dropped_options() -> None:
    """Without our plugin a toolkit may drop `arg_` lines, and would store the defaults' results under their name."""
    import psutil

    toolkit, script = psutil.Process(os.getppid()), getattr(sys.modules["__main__"].__spec__, "name", "")
    words = {word.partition("@")[0] for word in toolkit.cmdline()}
    config = configparser.ConfigParser(interpolation=None)
    config.read(Path(folder, "trackers.ini") for folder in (toolkit.cwd(), os.environ.get("PYTHONPATH", "")))
    for name in words.intersection(config) if "test" not in words else ():
        if config[name].get("command") == script and any(key.startswith("arg_") for key in config[name]):
            raise InputError(
                f"[{name}] has `arg_` lines, and this toolkit sent none; install vot-trackers beside it, "
                f"or write them as env_{_PREFIX.lower()}NAME"
            )
