"""Pictures of the frames on which trackers fail."""

from itertools import chain, islice, zip_longest
from typing import NamedTuple

import cv2
import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.errors import InputError
from vot_trackers.footage.files.images import read_image
from vot_trackers.toolkit.analyses import methods
from vot_trackers.toolkit.analyses.methods import Entry, Evaluation
from vot_trackers.toolkit.report.document import Gallery, Picture
from vot_trackers.tracking.drawing.annotate import Screen

LIMIT = 24  # pictures in a section
_SIZE = 280, 210
_TRUTH, _TRACKER = (60, 230, 80), (60, 60, 255)  # BGR


class Failure(NamedTuple):
    label: str
    sequence: int
    frame: int
    box: np.ndarray  # the tracker's on that frame, or else its last before


def gallery(evaluation: Evaluation) -> list[Gallery]:
    """The trackers take turns, and each one's first failure on every sequence goes before any second one."""
    if not evaluation.frame_file:
        return []
    found = [_failures(evaluation, entry) for entry in evaluation.entries]
    chosen = sorted(islice(filter(None, chain(*zip_longest(*found))), LIMIT), key=lambda each: each[1:3])
    pictures = [picture for failure in chosen if (picture := _picture(evaluation, failure))]
    total = sum(map(len, found))
    what = "failures" if evaluation.method.headline == "eao" else "frames on which the overlap falls to 0"
    box = "last box before" if isinstance(evaluation.method, methods.Supervised) else "box"
    share = f"{len(pictures)} of the {total}" if len(pictures) < total else "The"
    caption = f"{share} {what}, with the truth in green and the tracker's {box} in red."
    return [Gallery("failure", caption, pictures)] if pictures else []


def _failures(evaluation: Evaluation, entry: Entry) -> list[Failure]:
    by_sequence = []
    for index, (truth, runs) in enumerate(zip(evaluation.truths, entry.runs, strict=True)):
        own = []
        for run in runs if runs[0].frames is not None else runs[:1]:  # every anchor, or the first repetition
            for row in np.flatnonzero(evaluation.method.course(run, truth)[1]):
                box = run.boxes[row - np.isnan(run.boxes[row, 0])]
                own.append(Failure(entry.label, index, int(row if run.frames is None else run.frames[row]), box))
        by_sequence.append(own)
    return list(filter(None, chain(*zip_longest(*by_sequence))))


def _picture(evaluation: Evaluation, failure: Failure) -> Picture | None:
    """The part of the frame around both boxes. None if the frame is gone: results can be reported without it."""
    assert evaluation.frame_file
    truth = evaluation.truths[failure.sequence]
    try:
        frame = read_image(evaluation.frame_file(failure.sequence, failure.frame))
    except InputError:
        return None
    pairs = (failure.box, _TRACKER), (truth.boxes[failure.frame], _TRUTH)
    ends = {colour: np.array([box[:2], box[:2] + box[2:]]) for box, colour in pairs if np.isfinite(box).all()}
    size, whole = np.array(frame.shape[1::-1]), Box(0, 0, *frame.shape[1::-1])
    start, zoom = _view(np.concatenate([*ends.values()]).clip(0, size) if ends else np.outer([0, 1], size), size)
    shift = (0.5 - start) * zoom - 0.5  # OpenCV counts from pixel centres.
    picture = cv2.warpAffine(Screen(frame, whole).show(frame, whole), np.c_[np.eye(2) * zoom, shift], _SIZE)
    for colour, corners in ends.items():
        first, last = ((corners - start) * zoom).clip(-9999, 9999).round().astype(int).tolist()
        cv2.rectangle(picture, first, last, colour, 2)
    jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
    return Picture(jpeg, f"{failure.label} on {truth.name}, frame {failure.frame + 1}")


def _view(corners: np.ndarray, size: np.ndarray) -> tuple[np.ndarray, float]:
    """Where the picture starts in the frame, and its magnification. The corners span two fifths of it if they can."""
    picture = np.array(_SIZE)
    zoom = max(min(4, *(0.4 * picture / np.ptp(corners, axis=0).clip(1))), min(picture / size))
    centred, spare = (corners.min(axis=0) + corners.max(axis=0) - picture / zoom) / 2, size - picture / zoom
    return np.where(spare > 0, centred.clip(0, spare), spare / 2), zoom
