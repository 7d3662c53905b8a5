"""Labels with their images: data sets for a detector in YOLO's or COCO's form, and sequences for a workspace."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from vot_trackers.atomic import write_whole
from vot_trackers.core.box import Box
from vot_trackers.footage.files.images import write_image
from vot_trackers.tracking.drawing.annotate import Display
from vot_trackers.tracking.estimates import Estimates
from vot_trackers.tracking.outputs.cvat import CvatTable
from vot_trackers.tracking.outputs.film import Film, Measured, rounded
from vot_trackers.tracking.outputs.guard import MARK
from vot_trackers.tracking.prompts import Target

_ORIGIN = f"{MARK}. A tracker filled in the boxes between the prompts."


class Folder(ABC):
    """An output of many files. It takes one film after another, and is whole after `finish`."""

    def __init__(self, index: Path, *folders: Path) -> None:
        self.index, self.folders = index, folders
        self.written = [index]

    def occupants(self) -> Iterator[Path]:
        """The files that lie where this output goes."""
        yield self.index
        for folder in filter(Path.is_dir, self.folders):
            yield from (path for path in folder.iterdir() if path.name[0] != ".")

    def open(self, film: Film) -> None:
        self._film = film
        for folder in self.folders:
            folder.mkdir(parents=True, exist_ok=True)

    @abstractmethod
    def add(self, estimates: Estimates, measured: Measured) -> None: ...

    def close(self) -> None:  # noqa: B027
        """The film has ended."""

    def finish(self) -> None:  # noqa: B027
        """All films have ended."""

    def _new(self, path: Path) -> Path:
        path.unlink(missing_ok=True)  # Writing through a link would change another file.
        self.written.append(path)
        return path


class Detections(Folder):
    """Each frame that has a box becomes an 8-bit image. Boxes are cut off at its edges."""

    def __init__(self, index: Path, *folders: Path) -> None:
        super().__init__(index, *folders)
        self._classes: dict[str, int] = {}

    def open(self, film: Film) -> None:
        super().open(film)
        self._display, self._whole = Display(*film.sample()), Box(0, 0, *film.first.frame.shape[1::-1])
        for label in sorted(film.labels.values()):
            self._classes.setdefault(label, len(self._classes))

    def add(self, estimates: Estimates, measured: Measured) -> None:
        boxes = {target: rounded(box.within(self._whole)) for target, (box, _) in estimates.found.items()}
        if boxes := {target: box for target, box in boxes.items() if box.w and box.h}:
            name = f"{self._film.name}_{estimates.number:06d}"
            write_image(self._new(self.folders[0] / f"{name}.png"), self._display.show(estimates))
            self._label(name, estimates, boxes)

    @abstractmethod
    def _label(self, name: str, estimates: Estimates, boxes: dict[Target, Box]) -> None: ...


class Yolo(Detections):
    def __init__(self, path: Path) -> None:
        super().__init__(path / "data.yaml", path / "images", path / "labels")

    def _label(self, name: str, estimates: Estimates, boxes: dict[Target, Box]) -> None:
        lines = []
        for target, box in boxes.items():
            shares = np.divide((*box.centre, *box.size), self._whole.size * 2)
            lines.append(f"{self._classes[self._film.labels[target]]} {' '.join(f'{s:.6f}' for s in shares)}\n")
        self._new(self.folders[1] / f"{name}.txt").write_text("".join(lines), newline="\n")

    def finish(self) -> None:
        names = json.dumps(list(self._classes), ensure_ascii=False)  # JSON is also YAML.
        text = f"# {_ORIGIN}\ntrain: images\nval: images\nnc: {len(self._classes)}\nnames: {names}\n"
        write_whole(self.index, text.encode())


class Coco(Detections):
    """In a folder, or as one JSON file with its images in a folder beside it."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() == ".json":
            super().__init__(path, path.with_name(f"{path.stem}_images"))
        else:
            super().__init__(path / "annotations.json", path / "images")
        self._images: list[dict[str, Any]] = []
        self._annotations: list[str] = []  # as JSON, which takes a fifth of the memory

    def _label(self, name: str, estimates: Estimates, boxes: dict[Target, Box]) -> None:
        image, (width, height) = len(self._images) + 1, self._whole.size
        self._images.append(
            {"id": image, "file_name": f"{name}.png", "width": width, "height": height, "frame": estimates.number}
        )
        for target, box in boxes.items():
            attributes = {
                "track_id": self._film.ids[target],
                "source": "prompt" if target in estimates.prompted else "tracker",
                "occluded": target in estimates.occluded,
                "doubtful": target in estimates.doubtful,
            }
            category = self._classes[self._film.labels[target]] + 1
            ids = {"id": len(self._annotations) + 1, "image_id": image, "category_id": category}
            shape = {"bbox": box, "area": round(box.w * box.h, 3), "segmentation": [], "iscrowd": 0}
            self._annotations.append(json.dumps(ids | shape | {"attributes": attributes}))

    def finish(self) -> None:
        classes = [{"id": index + 1, "name": name, "supercategory": ""} for name, index in self._classes.items()]
        head = json.dumps(
            {"info": {"description": _ORIGIN}, "licenses": [], "categories": classes, "images": self._images}
        )
        annotations = ",\n".join(self._annotations)
        write_whole(self.index, f'{head[:-1]}, "annotations": [\n{annotations}\n]}}\n'.encode())


class Sequence(Folder):
    """Every frame with all its bits, and CVAT's XML: a folder that `workspace --data` takes."""

    def __init__(self, path: Path) -> None:
        super().__init__(path / "annotations.xml", path)

    def open(self, film: Film) -> None:
        super().open(film)
        self._file = self.index.open("w", encoding="utf-8", newline="")
        self._labels = CvatTable(self._file, film, None)

    def add(self, estimates: Estimates, measured: Measured) -> None:
        name = self.folders[0] / f"frame_{estimates.number:06d}"
        if estimates.frame.dtype in (np.uint8, np.uint16):
            write_image(self._new(name.with_suffix(".png")), estimates.frame)
        else:
            import tifffile

            tifffile.imwrite(self._new(name.with_suffix(".tif")), estimates.frame)
        self._labels.add(estimates, measured)

    def close(self) -> None:
        with self._file:
            self._labels.close()


FOLDERS: dict[str, type[Yolo | Coco | Sequence]] = {"coco": Coco, "yolo": Yolo, "sequence": Sequence}
