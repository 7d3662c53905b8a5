"""GOT-10k's layout: the plain one with pixels from 1."""

from collections.abc import Iterator
from pathlib import Path

from vot_trackers.datasets.layouts import plain
from vot_trackers.datasets.targets import Target
from vot_trackers.footage.stream import Footage


def claims(folder: Path) -> bool:
    own_files = any((folder / name).is_file() for name in ("meta_info.ini", "cover.label", "cut_by_image.label"))
    return own_files and not (folder / "sequence").exists() and plain.claims(folder)


def read(folder: Path, footage: Footage | None) -> Iterator[Target]:
    # cover.label grades how much of the target shows, from 0 to 8.
    return plain.read(folder, footage, origin=1, not_tags=("cover.label",))
