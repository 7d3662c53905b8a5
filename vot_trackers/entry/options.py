"""A tracker's options, by whichever way they reach its process."""

import configparser
import os
import sys
from collections.abc import Mapping
from pathlib import Path

from vot_trackers.entry import FITTED_VARIABLE
from vot_trackers.errors import InputError

_PREFIX = "VOT_TRACKERS_ARG_"


def options_in(environment: Mapping[str, str]) -> dict[str, str]:
    """Those of a section's `env_vot_trackers_arg_` lines, which every toolkit passes on."""
    return {key.removeprefix(_PREFIX).lower(): text for key, text in environment.items() if key.startswith(_PREFIX)}


def received(sent: dict[str, str]) -> dict[str, str]:
    """`sent` is what came over TraX."""
    return options_in(os.environ) | (sent if sent or FITTED_VARIABLE in os.environ else _dropped())


def _dropped() -> dict[str, str]:
    """Toolkit 0.9 sends no `arg_` lines. They are read from the section that its command line names."""
    import psutil

    toolkit, script = psutil.Process(os.getppid()), getattr(sys.modules["__main__"].__spec__, "name", "")
    named = {word.partition("@")[0] for word in toolkit.cmdline()}
    # Unless a section has `paths`, the toolkit puts the folder of its file on the module search path.
    folders = [toolkit.cwd(), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    config = configparser.ConfigParser()
    config.read([Path(folder, "trackers.ini") for folder in folders], "utf-8")
    found = {
        name: {key.removeprefix("arg_"): section[key] for key in section if key.startswith("arg_")}
        for name, section in config.items()
        if section.get("command") == script and named & _references(section) and _has_our_environment(section)
    }
    first, *others = found.values() or [{}]
    if any(other != first for other in others):
        raise InputError(
            f"this toolkit may drop `arg_` lines, and does not say which of {', '.join(found)} it runs; "
            f"evaluate one at a time, or write them as env_{_PREFIX.lower()}NAME"
        )
    return first


def _references(section: configparser.SectionProxy) -> set[str]:
    return {section.name, *(f"#{tag.strip()}" for tag in section.get("tags", "").split(",") if tag.strip())}


def _has_our_environment(section: configparser.SectionProxy) -> bool:
    keys = (key for key in section if key.startswith("env_vot_trackers_"))
    return all(os.environ.get(key.removeprefix("env_").upper()) == os.path.expandvars(section[key]) for key in keys)
