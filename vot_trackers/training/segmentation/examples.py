"""Training examples: a crop, a prompt, and the object that the prompt means.

Most are objects cut out of photographs, made warm and pasted on thermal stills. Some are the photographs as they
are, and some are real thermal objects, which have a box but no mask.
"""

import csv
import math
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.types import Floats, Pixels
from vot_trackers.errors import InputError
from vot_trackers.segmentation.inputs import CONTEXT, SIDE, image_plane, prompt_planes

_TILE = 144  # pixels along the side of one object's tile in a sheet
_OBJECT, _OUTSIDE = 1, 3  # values in a sheet's masks
_BOXED_SHARE, _PHOTO_SHARE = 0.14, 0.10
_UPRIGHT_SHARE = 0.45  # of pasted objects; most upright ones are people
_CLICK_SHARE = 0.55
_LOOSELY_BOXED = {"dontcare", "bicycle"}
_CROP = Box(0, 0, SIDE, SIDE)


class Example(NamedTuple):
    image: Floats
    prompt: Floats
    mask: Floats  # the object's share of each pixel; the whole box, if it is not `outlined`
    box: Floats  # left, top, right and bottom in pixels of the crop, which it may overhang
    outlined: np.float32  # 1 or 0


class _Cutout(NamedTuple):
    grey: Pixels
    mask: Pixels  # 0 or 255


class _View(NamedTuple):
    """Where the object lies in the crop, and how it is asked for."""

    box: Box
    click: tuple[float, float] | None
    boxed: bool


class Examples:
    def __init__(self, data: Path) -> None:
        sheets, stills = sorted(data.glob("objects/*.webp")), sorted(data.glob("stills/*.webp"))
        if not sheets or not stills:
            raise InputError(f"{data} must hold the folders objects and stills, with pictures that end in .webp")
        self._tiles = np.concatenate([_tiles(sheet) for sheet in sheets])
        self._labels = np.concatenate([_tiles(sheet.with_name(f"{sheet.stem}_masks.png")) for sheet in sheets])
        self._boxes = np.array([cv2.boundingRect((labels == _OBJECT).view(np.uint8)) for labels in self._labels])
        self._usable = np.flatnonzero(self._boxes[:, 2:].min(axis=1) >= 8)
        self._upright = self._usable[self._boxes[self._usable, 3] > 1.9 * self._boxes[self._usable, 2]]
        named = {path.name: _read(path) for path in stills}
        self._stills = list(named.values())
        with (data / "stills" / "boxes.csv").open(newline="", encoding="utf-8") as file:
            rows = [row for row in csv.DictReader(file) if row["class"] not in _LOOSELY_BOXED]
        self._boxed = [(named[row["file"]], Box(*(float(row[key]) for key in "xywh"))) for row in rows]

    def draw(self, rng: np.random.Generator) -> Example:
        kind = rng.random()
        make = self._real if kind < _BOXED_SHARE else self._photo if kind > 1 - _PHOTO_SHARE else self._pasted
        crop, mask, view = make(rng)
        if rng.random() < 0.12:
            crop = -crop  # black is hot
        x, y, w, h = view.box
        corners = np.array([x, y, x + w, y + h], np.float32)
        outlined = np.float32(kind >= _BOXED_SHARE)
        return Example(image_plane(crop), prompt_planes(view.click, view.boxed), mask, corners, outlined)

    def _real(self, rng: np.random.Generator) -> tuple[Floats, Pixels, _View]:
        still, box = self._boxed[rng.integers(len(self._boxed))]
        if rng.random() < 0.5:
            still, box = still[:, ::-1], box._replace(x=still.shape[1] - box.x - box.w)
        view = _view(rng, box.w / box.h, None, max(box.size))
        whole = np.full((2, 2), 255, np.uint8)
        return _place(still, _frame_in_crop(still, box, view.box), repeat=True), _place(whole, view.box) / 255, view

    def _photo(self, rng: np.random.Generator) -> tuple[Floats, Pixels, _View]:
        index = rng.choice(self._usable)
        x, y, w, h = cv2.boundingRect((self._labels[index] != _OUTSIDE).view(np.uint8))
        photo, box = self._tiles[index, y : y + h, x : x + w], Box(*self._boxes[index]).moved(-x, -y)
        mask = self._cutout(index).mask
        view = _view(rng, box.w / box.h, mask, max(box.size))
        return _place(photo, _frame_in_crop(photo, box, view.box), repeat=True), _place(mask, view.box) / 255, view

    def _pasted(self, rng: np.random.Generator) -> tuple[Floats, Pixels, _View]:
        upright = rng.random() < _UPRIGHT_SHARE
        cutout = self._any_cutout(rng, upright)
        aspect = cutout.mask.shape[1] / cutout.mask.shape[0] * _between(rng, 0.75, 1.33)
        length = _between(rng, 2, 16) if rng.random() < (0.05 if upright else 0.3) else _between(rng, 14, 220)
        view = _view(rng, aspect, cutout.mask, length)
        box = view.box
        # The crop's size in the camera's own pixels.
        across, down = SIDE * length * min(aspect, 1) / box.w, SIDE * length / max(aspect, 1) / box.h
        crop = self._background(rng, across, down)
        behind = crop[box.slices()]
        level, clutter = float(behind.mean()), float(behind.std() + crop.std()) / 2 + 2
        contrast = clutter * _between(rng, 1.6, 14) * (-1 if rng.random() < 0.08 else 1)

        if upright and box.y + box.h < SIDE and rng.random() < 0.2:  # a reflection in the ground
            crop += _place(cutout.mask[::-1], box.moved(0, box.h)) * (contrast * rng.uniform(0.05, 0.3) / 255)
        for _ in range(rng.choice(4, p=[0.55, 0.27, 0.11, 0.07])):
            angle, distance = rng.uniform(0, 2 * math.pi), _between(rng, 0.85, 3)
            scale, rise = _between(rng, 0.6, 1.4), 0.25 if upright else 1.0
            sideways = math.copysign(1, math.cos(angle)) if upright else math.cos(angle)
            other = box.scaled(scale, scale).moved(
                distance * box.w * sideways, distance * box.h * math.sin(angle) * rise
            )
            if other.overlap(_CROP):
                _paste(rng, crop, self._any_cutout(rng, upright), other, level, contrast * _between(rng, 0.5, 1.4))
        mask = _paste(rng, crop, cutout, box, level, contrast, dressed=upright)
        if rng.random() < 0.2:
            np.clip(crop, level - 0.9 * abs(contrast), level + rng.uniform(0.6, 1.3) * abs(contrast), out=crop)
        crop = _through_camera(rng, crop, across, down, abs(contrast) * _between(rng, 0.004, 0.09))
        if rng.random() < 0.15:
            _end_frame(rng, crop, box)
        return crop, mask, view

    def _cutout(self, index: int) -> _Cutout:
        rows, cols = Box(*self._boxes[index]).slices()
        return _Cutout(self._tiles[index, rows, cols], (self._labels[index, rows, cols] == _OBJECT) * np.uint8(255))

    def _any_cutout(self, rng: np.random.Generator, upright: bool) -> _Cutout:
        pool = self._upright if upright and len(self._upright) else self._usable
        grey, mask = self._cutout(pool[rng.integers(len(pool))])
        if not upright and rng.random() < 0.3:
            grey, mask = grey.T, mask.T
        return _Cutout(grey[:, ::-1], mask[:, ::-1]) if rng.random() < 0.5 else _Cutout(grey, mask)

    def _background(self, rng: np.random.Generator, across: float, down: float) -> Floats:
        still = self._stills[rng.integers(len(self._stills))]
        rows, cols = still.shape
        zoom = min(_between(rng, 0.7, 1.5), cols / across, rows / down)
        w, h = max(int(across * zoom), 2), max(int(down * zoom), 2)
        x, y = rng.integers(cols - w + 1), rng.integers(rows - h + 1)
        return _place(still[y : y + h, x : x + w], _CROP)


def _read(path: Path) -> Pixels:
    if (picture := cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)) is None:
        raise InputError(f"{path} is not a readable picture")
    return picture


def _tiles(path: Path) -> Pixels:
    sheet = _read(path)
    return sheet.reshape(len(sheet) // _TILE, _TILE, -1, _TILE).swapaxes(1, 2).reshape(-1, _TILE, _TILE)


def _between(rng: np.random.Generator, low: float, high: float) -> float:
    """Uniform in its logarithm."""
    return float(low * (high / low) ** rng.random())


def _view(rng: np.random.Generator, aspect: float, mask: Pixels | None, length: float) -> _View:
    """A crop round a click, at a scale that may be far too small or too large, or a crop round a rough box."""
    u, v = rng.normal(0.5, 0.06, 2).clip(0.3, 0.7)
    if mask is not None and rng.random() < 0.5:
        inside = np.flatnonzero(mask)
        row, col = divmod(inside[rng.integers(len(inside))], mask.shape[1])
        u, v = (col + 0.5) / mask.shape[1], (row + 0.5) / mask.shape[0]
    if rng.random() < _CLICK_SHARE:
        share = _between(rng, 0.2, 0.9) if rng.random() < 0.6 else _between(rng, 0.06, 4)
        longest = SIDE * min(share, length / 10)  # No crop is smaller than 10 of the camera's pixels.
        w, h = max(longest * min(aspect, 1), 1.5), max(longest / max(aspect, 1), 1.5)
        return _View(Box(SIDE / 2 - u * w, SIDE / 2 - v * h, w, h), (SIDE / 2, SIDE / 2), boxed=False)
    loose = _between(rng, 0.9, 1.9)
    w, h = SIDE / CONTEXT / loose / np.exp(rng.normal(0, 0.13, 2))
    x, y = SIDE / 2 + rng.normal(0, 0.07 * loose, 2) * (w, h)
    box = Box.around(x, y, w, h)
    return _View(box, (box.x + u * w, box.y + v * h) if rng.random() < 0.5 else None, boxed=True)


def _frame_in_crop(frame: Pixels, box: Box, seen: Box) -> Box:
    """Where a whole frame lies in the crop, if its `box` lies at `seen`."""
    across, down = seen.w / box.w, seen.h / box.h
    return Box(seen.x - box.x * across, seen.y - box.y * down, frame.shape[1] * across, frame.shape[0] * down)


def _place(picture: Pixels, box: Box, repeat: bool = False) -> Floats:
    """A crop in which the picture fills the box. Around it is its repeated border, or zero."""
    rows, cols = picture.shape
    across, down = box.w / cols, box.h / rows
    seen = Box((-1 - box.x) / across - 1, (-1 - box.y) / down - 1, (SIDE + 2) / across + 2, (SIDE + 2) / down + 2)
    tall, wide = seen.slices()
    part = np.ascontiguousarray(picture[tall, wide])
    if across < 0.7 or down < 0.7:
        part = cv2.blur(part, (int(0.5 / across) * 2 + 1, int(0.5 / down) * 2 + 1))
    left, top = box.x + (wide.start + 0.5) * across - 0.5, box.y + (tall.start + 0.5) * down - 0.5
    matrix = np.array([[across, 0, left], [0, down, top]])
    crop = cv2.warpAffine(part.astype(np.float32), matrix, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE)
    if not repeat:
        edges = np.arange(SIDE + 1, dtype=np.float32)
        crop *= np.outer(np.diff(edges.clip(box.y, box.y + box.h)), np.diff(edges.clip(box.x, box.x + box.w)))
    return np.asarray(crop, np.float32)


def _paste(
    rng: np.random.Generator,
    crop: Floats,
    cutout: _Cutout,
    box: Box,
    level: float,
    contrast: float,
    dressed: bool = False,
) -> Floats:
    """Draw the object warm on the crop, and return its mask. The photograph's shading stands in for uneven heat."""
    mean, spread = (float(value[0, 0]) for value in cv2.meanStdDev(cutout.grey, mask=cutout.mask))
    heat = 1 + (_place(cutout.grey, box, repeat=True) - mean) * (rng.uniform(-0.42, 0.42) / (spread + 8))
    patches = rng.normal(1, rng.uniform(0, 0.3), (rng.integers(2, 9), rng.integers(1, 5)))
    if dressed and rng.random() < 0.6:  # a bare head, and a coat that keeps the heat in
        patches = patches[rng.integers(len(patches), size=14)]
        patches[:2] *= rng.uniform(1, 1.8)
        patches[rng.integers(2, 4) : rng.integers(6, 11)] *= rng.uniform(0.15, 0.9)
    heat *= _place(cv2.resize(patches, (16, 32), interpolation=cv2.INTER_CUBIC), box, repeat=True)
    mask: Pixels = _place(cutout.mask, box) / 255
    crop += mask * (level + contrast * heat - crop)
    return mask


def _through_camera(rng: np.random.Generator, crop: Floats, across: float, down: float, noise: float) -> Floats:
    """The crop as a camera with so many pixels across and down would show it."""
    cols, rows = int(np.clip(across, 4, SIDE)), int(np.clip(down, 4, SIDE))
    blur = _between(rng, 0.3, 1.2) * SIDE
    seen = cv2.GaussianBlur(crop, (0, 0), max(blur / max(across, 4), 0.1), sigmaY=max(blur / max(down, 4), 0.1))
    seen = cv2.resize(seen, (cols, rows), interpolation=cv2.INTER_AREA)
    if rng.random() < 0.3:  # Many cameras sharpen, which leaves a dark halo round anything hot.
        seen = seen + rng.uniform(0.2, 1) * (seen - cv2.GaussianBlur(seen, (0, 0), rng.uniform(1, 3)))
    seen = seen + noise * rng.standard_normal((rows, cols), np.float32)
    return np.asarray(cv2.resize(seen, (SIDE, SIDE)), np.float32)


def _end_frame(rng: np.random.Generator, crop: Floats, box: Box) -> None:
    """Let the frame end somewhere beside the object: beyond that, a crop repeats the frame's border."""
    gaps = (box.y, SIDE - box.x - box.w, SIDE - box.y - box.h, box.x)
    side = int(rng.integers(4))
    if gaps[side] >= 2:
        turned, edge = np.rot90(crop, side), rng.integers(1, int(min(gaps[side], SIDE)))
        turned[:edge] = turned[edge]
