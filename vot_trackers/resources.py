"""Where the files that ship with the package are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent


def _shipped(name: str) -> Path:
    """A wheel holds the folder inside the package; a checkout holds it beside the package."""
    return _PACKAGE / name if (_PACKAGE / name).is_dir() else _PACKAGE.parent / name


MODELS = _shipped("models")
TEMPLATES = _shipped("workspace_templates")


def templates() -> list[str]:
    return sorted(config.parent.name for config in TEMPLATES.glob("*/config.yaml"))
