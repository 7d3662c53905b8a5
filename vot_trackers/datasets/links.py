"""Giving a workspace its frames so that editing them leaves the user's own files alone, and mending earlier links."""

import filecmp
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from vot_trackers.errors import InputError

LARGE = 10**9  # bytes of frames above which a benchmark, which can be fetched again, is not copied
_FICLONE = 0x40049409  # Linux's request for a copy that shares the original's blocks until one of them changes
_FRAMES = ".png", ".jpg"


class Copier:
    """Clones a file where the file system can. Otherwise it copies it or, if `may_link`, makes a symbolic link."""

    def __init__(self, may_link: bool) -> None:
        self._may_link, self._clones = may_link, True

    def __call__(self, source: Path | str, target: str) -> None:
        """The copy keeps the original's time, but not its permissions."""
        self._clones = self._clones and _cloned(source, target)
        if not self._clones:
            if self._may_link:
                with suppress(OSError):  # a file system without links, or Windows without the right to make them
                    return os.symlink(os.path.abspath(source), target)
            shutil.copyfile(source, target)
        stat = os.stat(source)
        os.utime(target, ns=(stat.st_atime_ns, stat.st_mtime_ns))


def share(stored: str, target: str) -> None:
    """Give a second sequence of the workspace a frame that it holds already."""
    try:
        os.link(stored, target, follow_symlinks=False)
    except (NotImplementedError, OSError):
        shutil.copy2(stored, target, follow_symlinks=False)


def exceeds(files: Iterable[Path | str], limit: float) -> bool:
    """Whether the files hold more than `limit` bytes in all."""
    total = 0
    return any((total := total + os.path.getsize(file)) > limit for file in files)


def repair_frames(sequences: Path, data: Path | None, is_benchmark: bool = False) -> None:
    """Point symbolic links at `data`, where the frames lie now, and replace hard links to the user's files by copies.

    Every frame keeps its content and its time, so results stay valid.
    """
    links, shared = [], dict[tuple[int, int], list[str]]()
    for path in _frames(sequences):
        if os.path.islink(path):
            links.append(path)
        elif (stat := os.stat(path)).st_nlink > 1:
            shared.setdefault((stat.st_dev, stat.st_ino), []).append(path)
    if data and data.is_dir():
        _repoint(links, os.path.abspath(data))
    outside = [paths for paths in shared.values() if os.stat(paths[0]).st_nlink > len(paths)]
    if not (is_benchmark and exceeds((paths[0] for paths in outside), LARGE)):
        copy = Copier(may_link=False)
        for first, *others in outside:
            copy(first, spare := _spare(first))
            os.replace(spare, first)
            for path in others:
                share(first, spare := _spare(path))
                os.replace(spare, path)


def _cloned(source: Path | str, target: str) -> bool:
    if sys.platform != "linux":
        return False
    import fcntl

    with open(source, "rb") as original, open(target, "xb") as clone, suppress(OSError):
        fcntl.ioctl(clone, _FICLONE, original.fileno())
        return True
    os.unlink(target)
    return False


def _frames(sequences: Path) -> Iterator[str]:
    for root, _, names in os.walk(sequences):
        yield from (os.path.join(root, name) for name in names if name.endswith(_FRAMES) and name[0] != ".")


def _repoint(links: list[str], data: str) -> None:
    """The data keeps its inner paths, so the longest end of the old path that it holds is the frame."""
    for link in links:
        old = os.readlink(link)
        if old.startswith(os.path.join(data, "")) and os.path.exists(old):
            continue
        parts = Path(old).parts
        places = (os.path.join(data, *parts[start:]) for start in range(1, len(parts)))
        new = next(filter(os.path.isfile, places), None)
        if new and (not os.path.exists(old) or filecmp.cmp(old, new)):
            os.symlink(new, spare := _spare(link))
            os.replace(spare, link)
        elif not os.path.exists(old):
            raise InputError(f"{link} points to {old}, which is gone and not in {data}; delete `sequences` and repeat")


def _spare(path: str) -> str:
    """A free name beside a file, from which a replacement takes its place in one step."""
    spare = os.path.join(os.path.dirname(path), ".replacement")
    with suppress(FileNotFoundError):
        os.unlink(spare)
    return spare
