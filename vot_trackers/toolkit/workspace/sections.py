"""The `trackers.ini` that ships. Writing it does not load the toolkit."""

from vot_trackers import catalog, entry

CUSTOM = f"{entry.__name__}.custom"  # the command for any Python class
_HEADER = """\
# The trackers that the VOT toolkit can run. Sections for other trackers may be added.
# Set an option with a line such as `arg_learning_rate = 0.02`; `vot-trackers list ID` shows them all.
# Write a percent sign twice: %%.
"""
_PEERS_HEADER = """
# A Python class with `init` and `update` takes a section like these. If it lives in another venv, add a line such as
# `python = /path/to/venv/bin/python`. `vot-trackers run DIR` leaves out a section whose `meta_needs` is not installed.
"""
_PEERS = {
    "OPENCV_CSRT": ("Csrt", "cv2:TrackerCSRT"),
    "OPENCV_KCF": ("Kcf", "cv2:TrackerKCF"),
    "DLIB": ("Dlib", "dlib"),
}


def text() -> str:
    """The `trackers.ini` of a new workspace."""
    ours = [_section(name, command(name)) for name in catalog.names()]
    peers = [
        _section(name, CUSTOM) + f"env_vot_trackers_class = {entry.__name__}.peers:{kind}\nmeta_needs = {needs}\n"
        for name, (kind, needs) in _PEERS.items()
    ]
    return "".join([_HEADER, *ours, _PEERS_HEADER, *peers])


def _section(name: str, module: str) -> str:
    return f"\n[{name}]\nprotocol = traxpython\ncommand = {module}\ntimeout = 300\n"


def command(name: str) -> str:
    return f"{entry.__name__}.{name.lower()}"
