"""The correlation filter: what the target looks like, and where in a window something looks like it."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.types import Floats
from vot_trackers.features.thermal import ThermalCues
from vot_trackers.numerics import fft
from vot_trackers.numerics.response import gaussian_spectrum
from vot_trackers.numerics.ridge import correlate
from vot_trackers.numerics.simd import LANES, kernel
from vot_trackers.trackers.shared.window import Window
from vot_trackers.trackers.tircf.parameters import FilterParameters, TircfOptions
from vot_trackers.trackers.tircf.pictures import Picture, Sight
from vot_trackers.trackers.tircf.regularised import RegularisedFilter
from vot_trackers.trackers.tircf.salience import salience
from vot_trackers.trackers.tircf.summit import summit

_CELLS, _CELL = 32, 3  # cells along the window's side, and pixels along a cell's
_LONG_SIDE = 1.6  # The window is at least this many times the box's longer side.
_MOST_PENALTY = 100.0
_FIRST_STEPS = 20  # of conjugate gradients
_YOUNG = 8  # Each of the first so many frames is learned, and the filter solved.
_TONE_RATE = 0.05  # per frame
_LEAST_CONTRAST = 2.0  # grey levels
_PEAKS = 4

# Flat in the middle half, so that a target off centre keeps its weight.
_EDGE = np.sin(np.pi / 2 * np.minimum(4 * np.arange(1, _CELLS // 2 + 1) / (_CELLS + 1), 1)) ** 2
_TAPER = np.outer(*2 * [np.r_[_EDGE, _EDGE[::-1]]]).astype(np.float32)

# The inverse transform as two products of matrices, which at this size takes a quarter of an FFT call's time.
_DOWN = np.fft.ifft(np.eye(_CELLS)).astype(np.complex64)
_ACROSS = np.fft.irfft(np.eye(_CELLS + 2).view(complex)).astype(np.float32)


class Reading(NamedTuple):
    height: float  # of the filter's response
    recall: float  # of the lasting filter's
    moving: float  # share of the edges that move, in a box at that place
    salience: float  # share of the window's detail in that box


class Response(NamedTuple):
    box: Box  # that the window was laid around
    place: complex  # its centre
    cell: tuple[float, float]  # a cell's width and height, in pixels
    cells: Floats
    shares: Floats  # of each cell's edges that move
    sample: Floats  # the cells' spectrum
    maps: Floats  # the filter's response and the lasting filter's
    moving: Floats  # `shares`, averaged over boxes
    salience: Floats

    def peaks(self, least: float) -> list[tuple[complex, Reading]]:
        """The highest first. All but that one are at least this high."""
        found = _peaks(self.maps[0]).tolist()
        places = (
            (self.place + complex(dx * self.cell[0], dy * self.cell[1]), height)
            for n, (dx, dy, height) in enumerate(found)
            if height >= least or not n
        )
        return [(place, Reading(height, *self.at(place)[1:])) for place, height in places]

    def at(self, place: complex) -> Reading:
        """The reading at the nearest cell."""
        dx, dy = self.offset(place)
        col, row, half = round(dx), round(dy), _CELLS // 2
        if not (-half <= col < half and -half <= row < half):
            return Reading(0.0, 0.0, 0.0, 0.0)
        maps, at = self.maps, (row + half, col + half)
        return Reading(maps.item(0, row, col), maps.item(1, row, col), self.moving.item(at), self.salience.item(at))

    def offset(self, place: complex) -> tuple[float, float]:
        """From the window's middle, in cells."""
        return (place.real - self.place.real) / self.cell[0], (place.imag - self.place.imag) / self.cell[1]


class Memory:
    """All samples weigh alike until there are 1 / rate of them; then the older ones fade."""

    def __init__(self, sight: Sight, box: Box, options: TircfOptions, parameters: FilterParameters) -> None:
        self._rate, self._parameters = options.learning_rate, parameters
        self._cues, self._gating = ThermalCues(options.motion_weight, options.tone_weight), options.motion_weight > 0
        step = max(options.window * box.side, _LONG_SIDE * max(box.size)) / _CELLS
        self._window = window = Window((_CELLS, _CELLS), _CELL, (max(box.w / step, 1.5), max(box.h / step, 1.5)))
        self.tone = _tone(sight.now, box)  # the target's grey level, and its contrast
        self._mass, self._frames, self._samples = 1.0, 0, 0

        # `outside` is 0 in the target's middle and 1 at its edge.
        places = 2 * np.arange(_CELLS) - (_CELLS - 1)
        outside = (places[:, None] / window.target[1]) ** 4 + (places / window.target[0]) ** 4
        self._inside = np.exp(-outside).astype(np.float32)
        cells = self._cues(*self._patches(sight, box), _CELL, *self.tone)
        shares = self._cues.moving_shares(cells)
        self.moving = float((shares * self._inside).sum() / self._inside.sum())
        self.gate = min(self.moving / parameters.gate_start, 1.0) ** 2
        taper = self._taper(shares, self.gate)
        self._cues.assume_moving(cells, np.maximum(shares, parameters.assumed * self._inside))
        self._filter = RegularisedFilter(
            gaussian_spectrum(window.shape, parameters.label * window.target_side),
            np.minimum(parameters.centre_penalty + parameters.edge_penalty * outside, _MOST_PENALTY),
            LANES,
            fft.forward(cells, taper),
        )
        self._filter.solve(_FIRST_STEPS)
        self._lasting = self._filter.spectrum.copy()
        self._sides = round(window.target[0]), round(window.target[1])

    def respond(self, sight: Sight, box: Box) -> Response:
        patch, earlier = self._patches(sight, box)
        cells = self._cues(patch, earlier, _CELL, *self.tone)
        shares = self._cues.moving_shares(cells)
        sample = fft.forward(cells, self._taper(shares, self.gate))
        place, cell = complex(*box.centre), self._window.shift(box, 1, 1)
        boxed = np.asarray(cv2.blur(shares, self._sides), np.float32), salience(patch, _CELL, self._sides)
        return Response(box, place, cell, cells, shares, sample, self._maps(sample), *boxed)

    def as_if_moving(self, response: Response) -> Response:
        """A target that stops loses its moving edges. This is the response with them put back."""
        cells = response.cells.copy()
        self._cues.assume_moving(cells, self._inside * min(self.moving * 1.3, 1.0))
        sample = fft.forward(cells, self._taper(np.maximum(response.shares, self._inside), self.gate))
        return response._replace(maps=self._maps(sample))

    def learn(
        self, sight: Sight, response: Response, box: Box, trust: float, clear: float, speed: float, frames: int
    ) -> None:
        """The sample that was searched is learned, shifted onto the box, which saves computing another."""
        parameters = self._parameters
        rate = min(parameters.gate_rate * frames, 1.0)
        self.gate += rate * trust * (min(speed / parameters.gate_speed, 1.0) ** 2 - self.gate)
        period = self._frames = self._frames + frames
        if not self._rate or (self._samples >= _YOUNG and period < parameters.period):
            return
        self._frames = 0
        share = _TONE_RATE * period * trust
        self.tone = tuple(old + share * (new - old) for old, new in zip(self.tone, _tone(sight.now, box), strict=True))
        sample = fft.centred_on(response.sample, *response.offset(complex(*box.centre)))
        weight = period * trust
        self._filter.learn(sample, min(max(weight * self._rate, weight / (self._mass + period)), 1.0))
        self.moving += share * (float(np.vdot(response.shares, self._inside) / self._inside.sum()) - self.moving)
        self._mass, self._samples = self._mass + weight, self._samples + 1
        if self._samples <= _YOUNG or self._samples % parameters.solve == 0:
            self._filter.solve(parameters.steps)
            self._lasting += (
                clear * max(parameters.lasting, 1 / (self._samples + 1)) * (self._filter.spectrum - self._lasting)
            )

    def _taper(self, shares: Floats, gate: float) -> Floats:
        """While the target travels, what stands still is not part of it, and counts for less."""
        gate *= self._parameters.gate * self._gating
        if gate < 0.02:
            return _TAPER
        kept = np.minimum(cv2.blur(shares, (3, 3)) * (gate / self._parameters.gate_share), gate)
        return _TAPER * (kept + (1 - gate))

    def _patches(self, sight: Sight, box: Box) -> tuple[Floats, Floats]:
        return sight.patches(self._window.region(box), self._window.pixels)

    def _maps(self, sample: Floats) -> Floats:
        spectra = np.array([self._filter.respond(sample), correlate(self._lasting, sample)])
        return (_DOWN @ spectra).view(np.float32) @ _ACROSS


def _tone(picture: Picture, box: Box) -> tuple[float, ...]:
    """The mean of the box's middle, and the deviation from it within twice the box."""
    patch = picture.patch(box.scaled(2, 2), (16, 16))
    level = cv2.mean(patch[5:11, 5:11])[0]
    mean, deviation = (value.item() for value in cv2.meanStdDev(patch))
    return level, math.hypot(deviation, mean - level) + _LEAST_CONTRAST


@kernel
def _peaks(response: Floats) -> Floats:
    """Rows (dx, dy, height) of the highest local maxima, in falling order. Rows for which there is none are 0."""
    rows, cols = response.shape
    peaks = np.zeros((_PEAKS, 3), np.float32)
    for row in range(rows):
        for col in range(cols):
            height = response[row, col]
            if not height > peaks[_PEAKS - 1, 2]:
                continue
            highest = True
            for down in range(row - 1, row + 2):
                for across in range(col - 1, col + 2):
                    highest &= response[down if down < rows else 0, across if across < cols else 0] <= height
            if highest:
                at = _PEAKS - 1
                while at and peaks[at - 1, 2] < height:
                    peaks[at, 0], peaks[at, 1], peaks[at, 2] = peaks[at - 1, 0], peaks[at - 1, 1], peaks[at - 1, 2]
                    at -= 1
                dx, wider = summit(response[row, col - 1], height, response[row, (col + 1) % cols])
                dy, taller = summit(response[row - 1, col], height, response[(row + 1) % rows, col])
                peaks[at, 0], peaks[at, 1] = dx + col - cols * (2 * col >= cols), dy + row - rows * (2 * row >= rows)
                peaks[at, 2] = height + wider + taller
    return peaks
