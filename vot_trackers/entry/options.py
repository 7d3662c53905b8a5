"""A tracker's options, by whichever way they reach its process."""

import configparser
import os
import re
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
    if THERMAL_VARIABLE not in os.environ:
        _refuse_lost_options(sent)
    return options_in(os.environ) | sent


def _refuse_lost_options(sent: dict[str, str]) -> None:
    """A toolkit without our plugin knows no variants and may drop `arg_` lines. It would run the defaults."""
    import psutil

    toolkit, script = psutil.Process(os.getppid()), getattr(sys.modules["__main__"].__spec__, "name", "")
    config, words = configparser.ConfigParser(interpolation=None), toolkit.cmdline()
    config.read(Path(folder, "trackers.ini") for folder in (toolkit.cwd(), os.environ.get("PYTHONPATH", "")))
    for word in words if "test" not in words else ():
        name, _, version = word.partition("@")
        if config.get(name, "command", fallback=None) == script:
            dropped = not sent and any(key.startswith("arg_") for key in config[name])
            if dropped or re.match("[a-z_]+-[0-9]", version):
                raise InputError(
                    f"this toolkit does not send the options of {word}; install vot-trackers beside it, "
                    f"or give them a section with lines env_{_PREFIX.lower()}NAME"
                )
