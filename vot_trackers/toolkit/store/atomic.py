"""Writing a file so that it is whole or not there."""

import os
from pathlib import Path


def write_whole(path: Path, data: bytes) -> None:
    """A full disk or a kill leaves the earlier file or none, and never a part of this one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
