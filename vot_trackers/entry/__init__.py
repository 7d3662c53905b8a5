"""One TraX script per tracker id, named after it in lower case, and the loop that they share."""

CHANNEL_VARIABLE = "VOT_TRACKERS_CHANNEL"  # color or ir; a tracker declares it before TraX can carry an option
COMPILE_PROPERTY = "compile_seconds"  # the part of a frame's time that went into compiling or loading kernels
