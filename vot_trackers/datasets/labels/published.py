"""A benchmark's labels and a tracker's answers exactly as published: never shifted, clipped or repaired."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vot_trackers.errors import InputError

FORMAT = 1  # of both files


@dataclass(frozen=True)
class Labels:
    boxes: np.ndarray  # x, y, w, h for each scored frame
    present: np.ndarray  # whether the target is there, on each of them
    visible: np.ndarray | None = None  # the other channel's boxes, where either may count
    attributes: tuple[str, ...] = ()
    step: int = 1  # frames from one row to the next

    FILE = "labels.json"

    def save(self, folder: Path) -> None:
        _save(folder / self.FILE, vars(self))

    @classmethod
    def load(cls, folder: Path) -> "Labels | None":
        if (found := _load(folder / cls.FILE, "boxes", "present", "visible", "attributes", "step")) is None:
            return None
        boxes, present, visible, attributes, step = found
        return cls(np.array(boxes), np.array(present), visible and np.array(visible), tuple(attributes), step)


@dataclass(frozen=True)
class Answers:
    boxes: np.ndarray  # x, y, w, h for each frame; zeros where a row has no box
    claims: np.ndarray  # whether the row has no box, which claims that the target is absent
    confidence: np.ndarray | None = None  # This and `seconds` are for the toolkit's own files, and are not saved here.
    seconds: np.ndarray | None = None

    FILE = "published.json"

    def save(self, folder: Path) -> None:
        _save(folder / self.FILE, {"boxes": self.boxes, "claims": self.claims})

    @classmethod
    def load(cls, folder: Path) -> "Answers | None":
        found = _load(folder / cls.FILE, "boxes", "claims")
        return None if found is None else cls(np.array(found[0]), np.array(found[1]))


def _save(path: Path, values: dict) -> None:
    path.write_text(json.dumps({"format": FORMAT, **values}, default=np.ndarray.tolist, separators=(",", ":")))


def _load(path: Path, *keys: str) -> list | None:
    try:
        record = json.loads(path.read_bytes())
        if record["format"] <= FORMAT:
            return [record[key] for key in keys]
    except FileNotFoundError:
        return None
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{path} is damaged") from None
    raise InputError(f"{path} was written by a newer release of vot-trackers")
