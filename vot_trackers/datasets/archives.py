"""Unpacking a zip so that it can neither write outside its folder nor fill the disk."""

import shutil
import stat
import zipfile
import zlib
from pathlib import Path, PureWindowsPath

from vot_trackers.errors import InputError

MAX_BYTES = 100 * 10**9
MAX_FILES = 2_000_000
MAX_RATIO = 200  # unpacked to packed size; frames hardly compress, and padding made to fill a disk does
ANY_RATIO_BYTES = 10**9


def unpack(archive: Path, folder: Path) -> None:
    """Unpack a zip into `folder`. Paths and sizes are checked before anything is written."""
    try:
        with zipfile.ZipFile(archive) as packed:
            members = packed.infolist()
            folder.mkdir(parents=True, exist_ok=True)
            _check_size(archive, members, shutil.disk_usage(folder).free)
            paths = [folder.joinpath(*_parts(archive, member)) for member in members]
            for member, path in zip(members, paths, strict=True):
                if member.filename.endswith(("/", "\\")):
                    continue
                path.parent.mkdir(parents=True, exist_ok=True)
                # zipfile stops at the size that was checked, whatever the stream holds.
                with packed.open(member) as source, path.open("xb") as target:
                    shutil.copyfileobj(source, target)
    except (FileExistsError, NotADirectoryError) as error:
        raise InputError(f"{archive} would write {Path(error.filename).relative_to(folder)} twice") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, UnicodeError, NotImplementedError) as error:
        raise InputError(f"cannot unpack {archive}: it is damaged, cut short or not a plain zip ({error})") from None


def _check_size(archive: Path, members: list[zipfile.ZipInfo], free: int) -> None:
    if len(members) > MAX_FILES:
        raise InputError(f"{archive} holds {len(members):,} files, and the limit is {MAX_FILES:,}")
    size = sum(member.file_size for member in members)
    limits = {
        "the limit is": MAX_BYTES,
        "the limit for a zip of its size is": max(MAX_RATIO * archive.stat().st_size, ANY_RATIO_BYTES),
        "the disk has room for": free,
    }
    for words, limit in limits.items():
        if size > limit:
            raise InputError(f"{archive} unpacks to {size / 1e9:,.1f} GB, and {words} {limit / 1e9:,.1f} GB")


def _parts(archive: Path, member: zipfile.ZipInfo) -> tuple[str, ...]:
    path = PureWindowsPath(member.filename)  # splits at either slash, and knows drives
    if path.anchor or ".." in path.parts:
        raise InputError(f"{archive} holds {member.filename!r}, which points outside its folder")
    if stat.S_ISLNK(member.external_attr >> 16):
        raise InputError(f"{archive} holds the link {member.filename!r}; pack the file itself")
    # zipfile bounds the memory that it unpacks into for deflate alone.
    if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(f"{archive} has a password or a method other than deflate; unpack it, and give the folder")
    return path.parts
