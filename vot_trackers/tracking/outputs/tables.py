"""Writing each frame's estimates as rows of CSV or of MOTChallenge's format, as soon as they are known."""

import csv
from typing import TextIO

from vot_trackers.tracking.estimates import Estimates
from vot_trackers.tracking.outputs.columns import Columns
from vot_trackers.tracking.outputs.film import Film, Measured, confidence_text, decimals, rounded
from vot_trackers.tracking.prompts import as_cell


class CsvTable:
    """Frames and pixels count from 0. A lost target keeps its row, with a low confidence."""

    def __init__(self, file: TextIO, film: Film, columns: Columns) -> None:
        self._file, self._columns, self._writer = file, columns, csv.writer(file, lineterminator="\n")
        naming = 2 if any(film.classes.values()) else int(list(film.classes) != [0])
        self._names = {target: [as_cell(target), as_cell(kind)][:naming] for target, kind in film.classes.items()}
        self._writer.writerow(["frame", *"xywh", "confidence", *["target", "class"][:naming], *columns.header])

    def add(self, estimates: Estimates, measured: Measured) -> None:
        for target, (box, confidence) in estimates.items():
            added = self._columns.cells(estimates, target, measured.get(target))
            numbers = estimates.number, *decimals(*box), confidence_text(confidence)
            self._writer.writerow([*numbers, *self._names[target], *added])
        self._file.flush()

    def close(self) -> None:
        self._file.flush()


class MotTable:
    """Targets, classes and pixels count from 1. A lost target has no row, as MOT has none for one outside."""

    def __init__(self, file: TextIO, film: Film) -> None:
        from vot_trackers.datasets.labels.numbering import Numbering

        self._file, self._ids, self._numbering = file, film.ids, Numbering(film.footage)
        names = sorted(set(filter(None, film.classes.values())))
        self._classes = {target: names.index(kind) + 1 if kind else -1 for target, kind in film.classes.items()}

    def add(self, estimates: Estimates, measured: Measured) -> None:
        frame = self._numbering.mot(estimates.number)
        for target, (box, confidence) in estimates.found.items():
            numbers = ",".join(decimals(*rounded(box).moved(1, 1), confidence))
            self._file.write(f"{frame},{self._ids[target] + 1},{numbers},{self._classes[target]},-1,-1\n")
        self._file.flush()

    def close(self) -> None:
        self._file.flush()
