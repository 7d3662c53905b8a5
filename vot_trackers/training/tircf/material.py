"""Everything that training examples are made from, in memory."""

import csv
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from vot_trackers.core.box import Box
from vot_trackers.core.camera import CameraMotion, Warp
from vot_trackers.core.frames import Frame
from vot_trackers.core.levels import Levels
from vot_trackers.core.types import Pixels
from vot_trackers.training.tircf.mining import mine_tracks
from vot_trackers.training.tircf.recordings import (
    SETS,
    Boxes,
    Recording,
    longest_stretch,
    read_frames,
    read_set,
    scene_of,
)

CLEAR = 0.6  # share of a box behind a nearer one, up to which it counts as in clear view
_FIXED = 0.6  # share of its frames in which a fixed camera is measured to stand still; crowds mislead in the others
_TILE = 72  # pixels along the side of an object's tile, once its sheet is halved


class Film(NamedTuple):
    scene: str
    frames: list[Frame]
    poses: list[Warp]  # from the first frame to each
    tracks: list[Boxes]
    covers: list[NDArray[np.float64]]  # for each track and frame, the share of its box that a nearer one covers
    ground: Frame | None = None  # the empty scene, if the camera stands still

    def mirrored(self) -> "Film":
        width, flip = self.frames[0].width, np.array([-1, 1, 1, 1])
        frames, ground = list(map(_mirrored, self.frames)), self.ground and _mirrored(self.ground)
        poses = [Warp(p.factor.conjugate(), width - p.point(width).conjugate()) for p in self.poses]
        tracks = [track * flip + np.outer(width - track[:, 2], flip < 0) for track in self.tracks]
        return self._replace(frames=frames, poses=poses, tracks=tracks, ground=ground)

    def transposed(self) -> "Film":
        frames = [Frame(frame.pixels.swapaxes(0, 1), frame.levels) for frame in self.frames]
        poses = [Warp(pose.factor.conjugate(), 1j * pose.offset.conjugate()) for pose in self.poses]
        return Film(self.scene, frames, poses, [track[:, [1, 0, 3, 2]] for track in self.tracks], self.covers)


class Actor(NamedTuple):
    """A body that travels alone before a fixed camera, and so can be cut out of its film."""

    film: Film
    track: Boxes
    numbers: NDArray[np.intp]  # of the frames in which it does


class Material(NamedTuple):
    films: dict[str, list[Film]]  # by set
    tiles: NDArray[np.uint8]  # photographs of one object each
    masks: NDArray[np.uint8]  # 255 on those objects
    collages: list[Frame]  # of those photographs
    stills: list[Frame]  # thermal
    boxed: list[tuple[Frame, list[Box]]]  # those stills that have boxes
    actors: list[Actor]  # thermal


def read_material(data: Path) -> Material:
    films = {name: [_film(recording) for recording in read_set(data / name, validation=False)] for name in SETS}
    for path in sorted((data / "unlabelled").glob("*.mp4")):
        frames = read_frames(path)
        if tracks := mine_tracks(frames):
            films["tight"].append(_film(Recording(path.stem, frames, tracks)))
    films = {name: [*own, *(film.mirrored() for film in own)] for name, own in films.items()}
    films["visible"] += [film.transposed() for film in films["visible"]]
    actors = [actor for name in ("crowds", "tight") for film in films[name] for actor in _actors(film)]
    sheets = sorted((data / "objects").glob("*.webp"))
    pictures = [_halved(_grey(sheet)) for sheet in sheets]
    outlines = [_halved((_grey(sheet.with_name(f"{sheet.stem}_masks.png")) == 1) * np.uint8(255)) for sheet in sheets]
    tiles, masks = _squares(pictures, _TILE), _squares(outlines, _TILE)
    collages = _frames(list(_squares(pictures, min(8 * _TILE, len(pictures[0])))))
    stills = {path.name: _frames([_grey(path)])[0] for path in sorted((data / "stills").glob("*.webp"))}
    boxes: dict[str, list[Box]] = {}
    with (data / "stills/boxes.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            boxes.setdefault(row["file"], []).append(Box(*(float(row[key]) for key in "xywh")))
    boxed = [(stills[name], own) for name, own in boxes.items()]
    return Material(films, tiles, masks, collages, list(stills.values()), boxed, actors)


def _film(recording: Recording) -> Film:
    camera, poses = CameraMotion(recording.frames[0]), [Warp()]
    for frame in recording.frames[1:]:
        poses.append(poses[-1].then(camera.update(frame)))
    tracks = np.array(recording.tracks)
    low, high = tracks[..., :2], tracks[..., :2] + tracks[..., 2:]
    low, high = low.clip(0), np.minimum(high, recording.frames[0].shape[::-1])
    tracks = np.concatenate([low, high - low], axis=2)
    tracks[(tracks[..., 2:] < 4).any(axis=2)] = np.nan
    usable, covers = [], []
    for track, top_left, bottom_right in zip(tracks, low, high, strict=True):
        shared = (np.minimum(high, bottom_right) - np.maximum(low, top_left)).clip(0).prod(axis=2)
        cover = np.where(high[..., 1] > bottom_right[:, 1], shared, 0).max(axis=0) / track[:, 2:].prod(axis=1)
        if (cover < CLEAR).sum() >= 20:
            usable.append(track)
            covers.append(np.nan_to_num(cover, nan=1.0))
    fixed = np.mean([before == after for before, after in pairwise(poses)]) > _FIXED
    ground = _frames([np.median(recording.frames[::6], axis=0).astype(np.uint8)])[0] if fixed else None
    return Film(scene_of(recording.name), _frames(recording.frames), poses, usable, covers, ground)


def _actors(film: Film) -> Iterator[Actor]:
    for track, cover in zip(film.tracks, film.covers, strict=True) if film.ground else ():
        size = film.frames[0].width, film.frames[0].height
        inside = (track[:, :2] > 1).all(1) & (track[:, :2] + track[:, 2:] < np.subtract(size, 1)).all(1)
        numbers = longest_stretch(np.flatnonzero(inside & (cover < 0.05) & (track[:, 2:].min(1) >= 8)))
        if len(numbers) >= 20 and np.ptp(track[numbers, :2], axis=0).max() > 0.7 * track[numbers, 2].mean():
            yield Actor(film, track, numbers)


def _mirrored(frame: Frame) -> Frame:
    return Frame(frame.pixels[:, ::-1], frame.levels)


def _frames(pictures: list[Pixels]) -> list[Frame]:
    levels = Levels(pictures[0], Box(0, 0, *pictures[0].shape[::-1]))
    return [Frame(picture[:, :, None], levels) for picture in pictures]


def _grey(path: Path) -> Pixels:
    return np.asarray(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE))


def _halved(sheet: Pixels) -> Pixels:
    return cv2.resize(sheet, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def _squares(sheets: list[Pixels], side: int) -> Pixels:
    rows = np.concatenate(sheets)
    return rows.reshape(-1, side, rows.shape[1] // side, side).swapaxes(1, 2).reshape(-1, side, side)
