"""The `trackers.ini` that ships. Writing it does not load the toolkit."""

from collections.abc import Collection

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
    return "".join([_HEADER, *ours, _PEERS_HEADER, *map(_peer, _PEERS)])


def lacking(present: Collection[str], named: Collection[str]) -> dict[str, str]:
    """The shipped sections to add to a file with the `present` ones, by id: those that are `named`.

    With none named, a file from before the peers shipped gets those. Other gaps are the user's choice.
    """
    shipped = {name: _section(name, command(name)) for name in catalog.names()} | {name: _peer(name) for name in _PEERS}
    if not named and shipped.keys() - {*present} == _PEERS.keys():
        named = _PEERS
    return {name: section for name, section in shipped.items() if name in named and name not in present}


def _peer(name: str) -> str:
    kind, needs = _PEERS[name]
    return _section(name, CUSTOM) + f"env_vot_trackers_class = {entry.__name__}.peers:{kind}\nmeta_needs = {needs}\n"


def _section(name: str, module: str) -> str:
    return f"\n[{name}]\nprotocol = traxpython\ncommand = {module}\ntimeout = 300\n"


def command(name: str) -> str:
    return f"{entry.__name__}.{name.lower()}"
