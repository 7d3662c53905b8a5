"""One TraX script per tracker id, named after it in lower case, one for any Python class, and their loop."""

from collections.abc import Mapping

# What a script reads from its environment, which a section of trackers.ini sets with `env_` keys.
CHANNEL_VARIABLE = "VOT_TRACKERS_CHANNEL"  # color or ir; a tracker declares it before TraX can carry an option
OPTION_PREFIX = "VOT_TRACKERS_ARG_"  # options, for the toolkit releases that do not send them
CLASS_VARIABLE = "VOT_TRACKERS_CLASS"  # module:Class or file.py:Class
PYTHON_VARIABLE = "VOT_TRACKERS_PYTHON"  # the interpreter that the class needs, if it is another
LOCK_VARIABLE = "VOT_TRACKERS_LOCK"  # a file that lets one process compile while others wait for its kernels

COMPILE_PROPERTY = "compile_seconds"  # the part of a frame's time that went into compiling or loading kernels
NOTICE = "vot-trackers: "  # starts a line of output that is meant for the user, not only for the log


def options_in(environment: Mapping[str, str]) -> dict[str, str]:
    marked = (key for key in environment if key.startswith(OPTION_PREFIX))
    return {key.removeprefix(OPTION_PREFIX).lower(): environment[key] for key in marked}
