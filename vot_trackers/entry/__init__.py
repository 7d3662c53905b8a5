"""One TraX script per tracker id, named after it in lower case, one for any Python class, and their loop."""

# What a script reads from its environment. A section of trackers.ini can set these with `env_` keys.
CHANNEL_VARIABLE = "VOT_TRACKERS_CHANNEL"  # color, ir or both; a tracker declares them before TraX can carry an option
THERMAL_VARIABLE = "VOT_TRACKERS_THERMAL"  # the channel with the thermal frames; only our plugin sets it
CLASS_VARIABLE = "VOT_TRACKERS_CLASS"  # module:Class or file.py:Class
PYTHON_VARIABLE = "VOT_TRACKERS_PYTHON"  # the interpreter that the class needs, if it is another
LOCK_VARIABLE = "VOT_TRACKERS_LOCK"  # a file that lets one process compile while others wait for its kernels

COMPILE_PROPERTY = "compile_seconds"  # the part of a frame's time that went into compiling or loading kernels
NOTICE = "vot-trackers: "  # starts a line of output that is meant for the user, not only for the log
