"""The parts of a report, whatever its format. All their strings are plain text; each writer escapes them."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from vot_trackers import __version__
from vot_trackers.toolkit.report import scoreboard, sheets
from vot_trackers.toolkit.report.charts import Chart
from vot_trackers.toolkit.report.tables import Table

PLACES = "Red, blue and green mark the best, second and third value."


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Notice:
    text: str


@dataclass(frozen=True)
class Picture:
    jpeg: bytes
    caption: str


@dataclass(frozen=True)
class Gallery:
    name: str
    caption: str
    pictures: list[Picture]


Item = Heading | Notice | Table | Chart | Gallery | scoreboard.Board


@dataclass(frozen=True)
class Document:
    title: str
    sections: dict[str, list[Item]]  # by experiment
    annex: str | None  # the folder that holds the toolkit's rendering of other report elements
    toolkit: str | None = None  # its release, if it ran the experiments

    @property
    def about(self) -> str:
        versions = f"vot-trackers {__version__}" + f" with VOT toolkit {self.toolkit}" * bool(self.toolkit)
        return f"Made on {datetime.now():%Y-%m-%d %H:%M} by {versions}. {PLACES}"

    def write_data(self, folder: Path) -> None:
        """What a report of any format has: the tables' own files, and the scores for `vot-trackers table`."""
        items = [(experiment, item) for experiment, items in self.sections.items() for item in items]
        for experiment, item in items:
            if isinstance(item, Table):
                sheets.write(item, folder, experiment)
        boards = {experiment: item for experiment, item in items if isinstance(item, scoreboard.Board)}
        scoreboard.write(folder, scoreboard.titled(self.title, boards))
