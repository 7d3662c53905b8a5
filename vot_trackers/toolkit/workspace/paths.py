"""Paths in a workspace, and plain aliases for those that the toolkit or TraX would misread.

TraX ends a session at a non-ASCII byte. The toolkit takes a sequence's whole path as a `%` format, and as a glob
pattern that silently finds no tag files if it holds brackets.
"""

import atexit
import os
import re
import shutil
import tempfile
from functools import cache

from vot_trackers.errors import InputError

ORIGIN = "origin.json"  # a workspace's record of where its sequences came from
SUPERSEDED = "superseded"  # the folder of a workspace for all that is set aside
_AWKWARD = re.compile(r"[^ -~]|[%\[*?]")


@cache
def plain_path(path: str) -> str:
    """The path itself if it is safe, or else a link to it that lasts as long as this process."""
    if not _AWKWARD.search(path):
        return path
    try:
        if _AWKWARD.search(tempfile.gettempdir()):
            raise OSError(f"the temporary folder {tempfile.gettempdir()} has them too; set TMPDIR")
        folder = tempfile.mkdtemp(prefix="vot-trackers-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        link = os.path.join(folder, "link")
        os.symlink(os.path.abspath(path), link)
    except OSError as error:
        raise InputError(
            f"the toolkit cannot take the non-ASCII letters or signs (%, [, *, ?) in {path}, "
            f"and no link with a plain name can stand in for it: {error}"
        ) from None
    return link
