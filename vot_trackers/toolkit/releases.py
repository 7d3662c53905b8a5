"""Which releases of the VOT toolkit this package works with."""

from vot_trackers.errors import InputError

SUPPORTED = "0.7.4", "0.9.0"  # The first is the one that setup.cfg installs.


def installed() -> str:
    import vot

    return str(vot.toolkit_version())


def require() -> None:
    """Call this before importing anything that uses the toolkit: another release may lack any of its names."""
    if installed() not in SUPPORTED:
        raise InputError(
            f"vot-trackers works with the VOT toolkit {' or '.join(SUPPORTED)}, but {installed()} is installed; "
            f"run `pip install vot-toolkit=={SUPPORTED[0]}`"
        )
