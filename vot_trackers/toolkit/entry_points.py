"""The classes that setup.cfg registers with the toolkit.

The toolkit loads every registered class with any workspace, so an import error here would break all its commands.
Under a release that we do not support, each name is a stand-in that fails only when a workspace asks for it.
"""

from importlib import import_module
from typing import Any

from vot_trackers.toolkit import releases

_MODULES = {
    **dict.fromkeys(("TimedSupervised", "TimedMultiStart", "TimedUnsupervised"), "running.experiments"),
    **dict.fromkeys(
        ("VotMeasures", "OtbMeasures", "BenchmarkMeasures", "MultiStartMeasures", "LongTermMeasures"), "plugins"
    ),
    "BenchmarkReport": "report.plugin",
}


class _Unsupported:
    def __init__(self, *_: Any, **__: Any) -> None:
        releases.require()


def __getattr__(name: str) -> type:
    if name not in _MODULES:
        raise AttributeError(name)
    if releases.installed() not in releases.SUPPORTED:
        return _Unsupported
    found: type = getattr(import_module(f"{__package__}.{_MODULES[name]}"), name)
    return found
