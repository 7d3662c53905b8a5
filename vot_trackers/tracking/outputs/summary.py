"""A table with one row for each target: when it was there, how far and fast it went, and how warm it was."""

import csv
import io
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

from vot_trackers.tracking.estimates import Estimates
from vot_trackers.tracking.measurements import Measurements, Meter
from vot_trackers.tracking.outputs.film import Film, Measured
from vot_trackers.tracking.prompts import Target, as_cell

MEASURED = ("speed", "body", "max")
Row = dict[str, object]
_LEADING = "file", "target", "class", "first_frame", "last_frame", "frames", "start_time", "end_time"


@dataclass
class _Figure:
    """The mean and the highest of some values."""

    total: float = 0.0
    count: int = 0
    highest: float | None = None

    def add(self, value: float | None) -> None:
        if value is not None:
            self.total, self.count = self.total + value, self.count + 1
            self.highest = value if self.highest is None else max(self.highest, value)

    @property
    def mean(self) -> float | None:
        return self.total / self.count if self.count else None


@dataclass
class _Tally:
    """Of the frames on which a target was found. Each end is a frame's number and its moment."""

    first: tuple[int, float]
    last: tuple[int, float]
    frames: int = 0
    travelling: float = 0.0  # the time over which the distance was covered
    distance: float = 0.0
    speed: _Figure = field(default_factory=_Figure)
    body: _Figure = field(default_factory=_Figure)
    hottest: _Figure = field(default_factory=_Figure)

    def add(self, number: int, moment: float, own: Measurements) -> None:
        if own.speed is not None:
            self.travelling += moment - self.last[1]
        self.last, self.frames, self.distance = (number, moment), self.frames + 1, own.distance or 0.0
        self.speed.add(own.speed if own.settled else None)
        self.body.add(own.body)
        self.hottest.add(own.max)


class Summary:
    """Takes one film after another, and is written by `finish`. Films of other units get columns of their own."""

    def __init__(self, path: Path) -> None:
        self.path, self._rows = path, list[Row]()

    def open(self, film: Film, meter: Meter) -> None:
        self._film, self._meter, self._tallies = film, meter, dict[Target, _Tally]()
        self._began = film.footage.began
        if film.footage.live and not self._began:
            self._began = datetime.now(UTC) - timedelta(seconds=meter.seconds(film.first.exposure) or 0)

    def add(self, estimates: Estimates, measured: Measured) -> None:
        now = estimates.number, self._meter.moment(estimates.exposure)
        for target, own in measured.items():
            if target not in self._tallies:
                self._tallies[target] = _Tally(now, now)
            self._tallies[target].add(*now, own)

    def close(self) -> None:
        self._rows.extend(self._row(target, tally) for target, tally in self._tallies.items())

    def finish(self) -> None:
        text = io.StringIO()
        names = dict.fromkeys([*_LEADING, *(name for row in self._rows for name in row)])
        writer = csv.DictWriter(text, names, lineterminator="\n")
        writer.writeheader()
        writer.writerows(self._rows)
        self.path.write_bytes(text.getvalue().encode(errors="backslashreplace"))

    def _row(self, target: Target, tally: _Tally) -> Row:
        film, units, timed = self._film, self._meter.units, self._meter.timed
        (first, start), (last, end) = tally.first, tally.last
        names = map(as_cell, (str(film.footage.path), target, film.classes[target]))
        mean_speed = tally.distance / tally.travelling if tally.travelling else None
        figures = {
            "start_s": start if timed else None,
            "end_s": end if timed else None,
            "duration_s": end - start if timed else None,
            f"distance_{units.length}": tally.distance,
            f"mean_speed_{units.speed}": mean_speed,
            f"max_speed_{units.speed}": mean_speed and max(mean_speed, tally.speed.highest or 0.0),
            f"mean_body_{units.temperature}": tally.body.mean,
            f"max_body_{units.temperature}": tally.body.highest,
            f"max_{units.temperature}": tally.hottest.highest,
        }
        leading = *names, first, last, tally.frames, self._clock(start), self._clock(end)
        cells = {name: "" if value is None else f"{value:.7g}" for name, value in figures.items()}
        return {**dict(zip(_LEADING, leading, strict=True)), **cells}

    def _clock(self, seconds: float) -> str:
        if not (self._began and self._meter.timed):
            return ""
        return (self._began + timedelta(seconds=seconds)).isoformat(timespec="milliseconds")
