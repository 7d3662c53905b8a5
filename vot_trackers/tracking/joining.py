"""Making one track of a run forwards from a prompt and a run backwards from the next.

A run is an array with a row of x, y, w, h and confidence for each frame. Between two prompts:

1. A run that arrives at the other prompt shows how far it has drifted, and that error is taken out evenly on the way.
2. Where the runs agree they are averaged, with more weight for the surer and the straighter. Where they part, one of
   them is followed.
3. Departures from a straight line that are as small as a tracker's own noise are shrunk.
4. Where the target was not seen, its box moves evenly from one sighting to the next.

`python -m benchmarks.quality.both_ways` measures the result.
"""

import numpy as np

from vot_trackers.tracking.estimates import SURE
from vot_trackers.tracking.tracks import FOUND, ROW, Flags, Rows, Values, stretches

Size = tuple[int, int]  # the frame's width and height
_SAME = 0.35  # overlap from which two boxes are on one object
_CLOSE = 0.5  # overlap of the two runs under which a frame is doubtful
_NOISE = np.array([0.015, 0.015, 0.04, 0.04])  # of a tracker's centre and sides, as shares of the target's size
_STRAYING = 0.2  # target sizes from the straight line at which a run's weight is halved
_JITTER = 3.0  # frames; changes that are quicker than this are weighed apart from the slower ones
_LEAP = 100.0  # the price, in summed confidence, of moving one target size in one frame unseen
_CHOICES = 256  # frames at most that are tried as the place to leave one run, and to take up the other
_HEADING = 10  # frames over which a target's velocity is taken before it vanishes


def joined(forwards: Values, backwards: Values, size: Size) -> Rows:
    """The track from the first row of `forwards` to the last of `backwards`. Both are in the order of the frames."""
    line = _states(np.linspace(forwards[0, :4], backwards[-1, :4], len(forwards)))
    along = np.linspace(0, 1, len(line))[:, None]
    runs, confidence = _states(np.stack([forwards, backwards])), np.stack([forwards[:, 4], backwards[:, 4]])
    agree = overlaps(forwards, backwards) >= _SAME
    side = float(np.exp(line[:, 2:].mean()))
    followed = _followed((runs - line)[..., :2] / side, confidence, agree)
    if agree[-1]:
        runs[0] += along * (line[-1] - runs[0, -1])
    if agree[0]:
        runs[1] += (1 - along) * (line[0] - runs[1, 0])
    straying = np.square((runs - line) / (side, side, 1, 1)).sum(2).mean(1, keepdims=True)
    weights = (followed * (confidence + 0.01) / (straying + _STRAYING**2))[:, :, None]
    departure = (weights * (runs - line)).sum(0) / weights.sum(0).clip(1e-9)
    departure[[0, -1]] = 0
    rows = np.zeros(len(line), ROW)
    rows["confidence"] = (followed * confidence).max(0)
    known = agree | (rows["confidence"] >= FOUND)  # Two runs that agree are right, however unsure each is.
    rows["box"] = _boxes(line + _denoised(_filled(departure, known), side))
    rows["box"][[0, -1]] = forwards[0, :4], backwards[-1, :4]
    rows["doubtful"] = (overlaps(*_boxes(runs)) < _CLOSE) | (rows["confidence"] < SURE)
    rows["doubtful"][[0, -1]] = False
    return _with_occlusions(rows, size)


def alone(run: Values, size: Size) -> Rows:
    """The track that one run gives, where there is no second prompt to come back from."""
    rows = np.zeros(len(run), ROW)
    rows["box"], rows["confidence"], rows["doubtful"] = run[:, :4], run[:, 4], run[:, 4] < SURE
    rows = _with_occlusions(rows, size)
    if (hidden := rows["occluded"]).any():
        rows["box"][hidden] = _filled(run[:, :4], ~hidden)[hidden]
    return rows


def overlaps(boxes: Values, others: Values) -> Values:
    """Intersection over union, row by row."""
    sides = np.minimum(boxes[:, :2] + boxes[:, 2:4], others[:, :2] + others[:, 2:4])
    shared = (sides - np.maximum(boxes[:, :2], others[:, :2])).clip(0).prod(1)
    return np.asarray(shared / (boxes[:, 2:4].prod(1) + others[:, 2:4].prod(1) - shared))


def _followed(offsets: Values, confidence: Values, agree: Flags) -> Flags:
    """For each run, the frames on which it is believed. The track must be unbroken from one prompt to the other."""
    followed = np.stack([agree, agree])
    if not agree.any():
        last, first = _handover(offsets, confidence)
        followed[0, : last + 1] = followed[1, first:] = True
        return followed
    for start, stop in stretches(~agree):
        surer = int(confidence[:, start:stop].sum(1).argmax())
        followed[0 if start == 0 else 1 if stop == len(agree) else surer, start:stop] = True
    return followed


def _handover(offsets: Values, confidence: Values) -> tuple[int, int]:
    """Where to leave the forward run and to take up the backward one, which never meet.

    The choice keeps as many confident frames as it can, while it leaves the target time to get from one to the other.
    `offsets` are the runs' centres from the straight line, in target sizes.
    """
    places = np.linspace(0, offsets.shape[1] - 1, min(offsets.shape[1], _CHOICES)).round().astype(int)
    before, after = np.cumsum(confidence[0] - FOUND)[places], np.cumsum(confidence[1, ::-1] - FOUND)[::-1][places]
    leaps = np.square(offsets[0][places, None] - offsets[1][None, places]).sum(2)
    gaps = places[None] - places[:, None]
    scores = np.where(gaps > 0, before[:, None] + after[None] - _LEAP * leaps / gaps.clip(1), -np.inf)
    last, first = np.unravel_index(scores.argmax(), scores.shape)
    return int(places[last]), int(places[first])


def _denoised(departure: Values, side: float) -> Values:
    """A Wiener filter in two bands: a swerve or a shaking camera is kept whole, and a tracker's jitter is not."""
    slow = _smoothed(departure)
    slow += _smoothed(departure - slow)  # Smoothing once would cut the corners of a curve.
    bands = np.stack([slow, departure - slow])
    power = np.square(bands).mean(1, keepdims=True)
    return np.asarray((bands * power / (power + np.square(_NOISE * (side, side, 1, 1)))).sum(0))


def _smoothed(values: Values) -> Values:
    margin = round(3 * _JITTER)
    padded = np.pad(values, ((margin, margin), (0, 0)), "reflect", reflect_type="odd")  # so that the ends stay
    bell = np.exp(-0.5 * np.square(np.arange(-margin, margin + 1) / _JITTER))
    return np.stack([np.convolve(column, bell / bell.sum(), "valid") for column in padded.T], 1)


def _with_occlusions(rows: Rows, size: Size) -> Rows:
    """Between two sightings a target counts as hidden, unless it went out of the picture and came back."""
    unseen = rows["confidence"] < FOUND
    for start, stop in stretches(unseen):
        if start == 0 or stop == len(rows):
            continue
        sightings = rows["box"][start - 1 :: -1], rows["box"][stop:]
        if not all(_leaves(boxes[:_HEADING], (stop - start) / 2, size) for boxes in sightings):
            rows["occluded"][start:stop], rows["confidence"][start:stop] = True, FOUND
    return rows


def _leaves(boxes: Values, frames: float, size: Size) -> bool:
    """Whether a target that was last seen at `boxes[0]`, and before that at the others, is outside in `frames` more."""
    centres, sides = boxes[:, :2] + boxes[:, 2:] / 2, boxes[0, 2:]
    velocity = (centres[0] - centres[-1]) / max(len(boxes) - 1, 1)
    onward = centres[0] + (velocity * frames).clip(-2 * sides, 2 * sides)
    return bool(((onward < 0) | (onward > size)).any())


def _filled(values: Values, known: Flags) -> Values:
    places = np.arange(len(values))
    return np.stack([np.interp(places, places[known], column[known]) for column in values.T], 1)


def _states(boxes: Values) -> Values:
    """Centres and the logarithms of sides, in which errors add up and no side can fall below 0."""
    return np.concatenate([boxes[..., :2] + boxes[..., 2:4] / 2, np.log(boxes[..., 2:4])], -1)


def _boxes(states: Values) -> Values:
    sides = np.exp(states[..., 2:])
    return np.concatenate([states[..., :2] - sides / 2, sides], -1)
