"""Labelled patches: reading them from an `.npz` or a folder per class, and splitting them by group."""

import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from vot_trackers.core.box import Box
from vot_trackers.core.frames import checked_pixels
from vot_trackers.core.grey import to_grey
from vot_trackers.core.levels import Levels
from vot_trackers.errors import InputError
from vot_trackers.footage.files.images import read_image
from vot_trackers.footage.opening import IMAGES, entries, files_in

SIDE = 64
MOST_PATCHES = 1_000_000
_MOST_BYTES = MOST_PATCHES * SIDE * SIDE
_ARRAYS = "images", "labels", "classes", "groups"


@dataclass(frozen=True)
class Patches:
    images: NDArray[np.uint8]  # (n, SIDE, SIDE)
    labels: NDArray[np.intp]  # indices into `classes`
    classes: tuple[str, ...]
    groups: NDArray[np.intp]  # Patches of one group are too alike to be split between training and validation.

    def subset(self, chosen: NDArray[np.bool_]) -> "Patches":
        return Patches(self.images[chosen], self.labels[chosen], self.classes, self.groups[chosen])

    def counts(self) -> NDArray[np.intp]:
        """Patches in each class."""
        return np.bincount(self.labels, minlength=len(self.classes))


def read_patches(source: Path) -> Patches:
    if not source.exists():
        raise InputError(f"{source} does not exist")
    patches = _read_folder(source) if source.is_dir() else _read_npz(source)
    if len(patches.classes) < 2:
        raise InputError(f"training needs at least two classes, but {source} holds only {patches.classes[0]!r}")
    return patches


def split(patches: Patches, share: float, seed: int) -> tuple[Patches, Patches]:
    """Training and validation patches. Whole groups are held out, as near to `share` of each class as they allow."""
    sizes = np.zeros((patches.groups.max() + 1, len(patches.classes)), np.intp)
    np.add.at(sizes, (patches.groups, patches.labels), 1)
    totals, held = patches.counts(), np.zeros(len(patches.classes), np.intp)
    chosen = np.zeros(len(sizes), bool)
    for group in np.random.default_rng(seed).permutation(len(sizes)):
        more = held + sizes[group]
        nearer = np.abs(more / totals - share).sum() < np.abs(held / totals - share).sum()
        if (nearer or (more[held == 0] > 0).any()) and (more < totals).all():
            chosen[group], held = True, more
    if not held.all():
        raise InputError(
            f"class {patches.classes[held.argmin()]!r} cannot be split between training and validation: "
            "each class needs patches from at least two groups, one of which no class depends on for training"
        )
    return patches.subset(~chosen[patches.groups]), patches.subset(chosen[patches.groups])


def _read_npz(path: Path) -> Patches:
    arrays = _load_arrays(path)
    images, labels = arrays["images"], arrays["labels"]
    if images.ndim == 4 and images.shape[1] == 1:
        images = images[:, 0]
    if images.ndim not in (3, 4) or not 0 < len(images) <= MOST_PATCHES:
        raise InputError(
            f"{path}: 'images' must be 1 to {MOST_PATCHES:,} patches of rows x columns, but its shape is {images.shape}"
        )
    groups = arrays.get("groups", np.arange(len(images)))
    for name, values in ("labels", labels), ("groups", groups):
        if values.shape not in ((len(images),), (len(images), 1)):
            raise InputError(f"{path} holds {len(images)} images, but the shape of {name!r} is {values.shape}")
        if values.dtype.kind == "f" and (values != np.round(values)).any():
            raise InputError(f"{path}: {name!r} must hold whole numbers or names")
    found, indices = np.unique(labels.ravel(), return_inverse=True)
    if "classes" in arrays and found.dtype.kind in "uif":
        names = arrays["classes"].ravel()
        if found[0] < 0 or found[-1] >= len(names):
            raise InputError(
                f"{path}: 'classes' names the labels 0 to {len(names) - 1}, "
                f"but 'labels' runs from {found[0]} to {found[-1]}"
            )
        found = names[found.astype(np.intp)]
    grey = np.stack([_grey_patch(image, f"{path}, image {index}") for index, image in enumerate(images)])
    return Patches(grey, indices, tuple(found.astype(str).tolist()), np.unique(groups.ravel(), return_inverse=True)[1])


def _load_arrays(path: Path) -> dict[str, NDArray[Any]]:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            if any(entry.file_size > _MOST_BYTES + 4096 for entry in archive.zip.infolist()):  # type: ignore[union-attr]
                raise ValueError(f"an array unpacks to more than the limit of {_MOST_BYTES / 1e9:.1f} GB")
            arrays, present = {name: np.asarray(archive[name]) for name in _ARRAYS if name in archive}, archive.files
    except (ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path} cannot be read as an .npz of numbers and strings: {error}") from None
    for name in _ARRAYS[:2]:
        if name not in arrays:
            raise InputError(f"{path} has no array {name!r}; it holds {', '.join(present) or 'nothing'}")
    return arrays


def _read_folder(root: Path) -> Patches:
    files = {folder.name: _image_files(folder) for folder in entries(root) if folder.is_dir()}
    if not files:
        raise InputError(f"{root} holds no folders; it needs one folder of images for each class")
    for name, paths in files.items():
        if not paths:
            raise InputError(f"the class folder {root / name} holds no images")
    rows = [(label, path) for label, paths in enumerate(files.values()) for path in paths]
    if len(rows) > MOST_PATCHES:
        raise InputError(f"{root} holds {len(rows):,} images, and the limit is {MOST_PATCHES:,}")
    # A subfolder's name is a group in every class that has it; a loose image is a group of its own.
    places = [path.relative_to(root).parts for _, path in rows]
    groups = [parts[1] if len(parts) > 2 else "/".join(parts) for parts in places]
    images = np.stack([_grey_patch(read_image(path), str(path)) for _, path in rows])
    labels = np.array([label for label, _ in rows], np.intp)
    return Patches(images, labels, tuple(files), np.unique(groups, return_inverse=True)[1])


def _image_files(folder: Path) -> list[Path]:
    return files_in(folder, IMAGES) + [path for sub in entries(folder) if sub.is_dir() for path in _image_files(sub)]


def _grey_patch(image: NDArray[Any], name: str) -> NDArray[np.uint8]:
    """Whole numbers within 0..255 are grey levels already; anything else is mapped as a tracker maps a first frame."""
    try:
        pixels = checked_pixels(image)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    if not np.isfinite(pixels).all():
        raise InputError(f"{name} holds NaN or infinite values")
    rows, cols = pixels.shape[:2]
    grey = np.ascontiguousarray(pixels.clip(0, 255), np.uint8)
    if not np.array_equal(grey, pixels):
        grey = Levels(pixels, Box(0, 0, cols, rows)).show(pixels)
    method = cv2.INTER_AREA if min(rows, cols) >= SIDE else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(to_grey(grey), (SIDE, SIDE), interpolation=method))
