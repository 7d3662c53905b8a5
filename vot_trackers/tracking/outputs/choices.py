"""Which outputs are wanted and where, with the checks that need no frame."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from vot_trackers.errors import InputError
from vot_trackers.footage.opening import IMAGES, RECORDINGS
from vot_trackers.footage.stream import Footage
from vot_trackers.tracking.outputs.guard import spare_inputs

TABLES = {"csv": ".csv", "mot": ".txt", "cvat": ".xml"}
FORMATS = (*TABLES, "coco", "yolo", "sequence")  # The last three are folders, with images.
NAME = "{name}"  # in a path, stands for the recording's name
_PICTURES = (".png", ".jpg", ".jpeg", ".pdf", ".svg")
_NOT_CSV = {
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers", ".docx", ".doc", ".odt", ".html", ".htm", ".tsv"),
    *(".json", ".jsonl", ".geojson", ".yaml", ".yml", ".parquet", ".feather", ".npz", ".mat", ".h5", ".hdf5", ".pkl"),
    *(".rds", ".rdata", ".sqlite", ".db", ".shp", ".kml", ".gpx", ".zip", ".gz", ".xz", ".bz2", ".tar", ".7z"),
}


def format_of(out: Path | None) -> str:
    return {".xml": "cvat", ".json": "coco"}.get(out.suffix.lower() if out else "", "csv")


@dataclass(frozen=True)
class Outputs:
    """Named after the options of `vot-trackers track`. Without `out`, the boxes go to standard output."""

    format: str | None = "csv"  # None for no boxes at all
    out: Path | None = None
    columns: Sequence[str] = ()
    all_keyframes: bool = False
    video: Path | None = None
    summary: Path | None = None
    paths: Path | None = None
    view: Path | None = None
    fps: float | None = None
    scale: float | None = None  # metres per pixel
    force: bool = False

    def __post_init__(self) -> None:
        if self.fps is not None and not 0.1 <= self.fps <= 1000:
            raise InputError(f"--fps must be from 0.1 to 1000, not {self.fps:g}")
        if self.scale is not None and not 0 < self.scale < math.inf:
            raise InputError(f"--scale must be the metres that one pixel covers, above 0, not {self.scale:g}")
        if self.columns and self.format != "csv":
            raise InputError(f"--columns adds to the CSV, and the format {self.format} has no place for them")
        if self.all_keyframes and self.format != "cvat":
            raise InputError("--all-keyframes is for --format cvat")
        if self.is_folder and not self.out:
            raise InputError(f"the format {self.format} comes with images, so give --out FOLDER")

    @property
    def is_folder(self) -> bool:
        return self.format is not None and self.format not in TABLES

    @property
    def files(self) -> dict[str, Path]:
        """The outputs that are single files, by their options."""
        named = {name: getattr(self, name) for name in ("out", "video", "summary", "paths", "view")}
        return {f"--{name}": path for name, path in named.items() if path and not (name == "out" and self.is_folder)}

    def of(self, name: str, several: bool) -> "Outputs":
        """The outputs of one recording. A summary, and a data set for a detector, are shared by all."""
        endings = {"video": ".mp4", "paths": ".png", "view": ".png"}
        if not self.is_folder:
            endings["out"] = TABLES.get(self.format or "", "")
        paths = {
            option: own_path(f"--{option}", getattr(self, option), name, ending, several)
            for option, ending in endings.items()
        }
        return replace(self, **paths)  # type: ignore[arg-type]

    def check(self, footage: Footage, inputs: Sequence[Path]) -> None:
        """Refuse names that belie their content, and outputs that would replace an input or each other."""
        source, taken = Path(footage.path), dict[Path, str]()
        for option, path in self.files.items():
            suffix = path.suffix.lower()
            if suffix in IMAGES and footage.files and path.resolve().parent == source.resolve():
                raise InputError(f"{option} {path} would lie among the frames; choose another folder")
            if option in ("--out", "--summary"):
                _check_text(option, path, "csv" if option == "--summary" else self.format)
            elif suffix not in (endings := _endings(option)):
                raise InputError(f"{option} {path} must end in one of {' '.join(endings)}")
            spare_inputs(option, path, [source, *footage.files, *inputs])
            if taken.setdefault(path.resolve(), option) != option and not path.is_char_device():
                raise InputError(f"{taken[path.resolve()]} and {option} both name {path}")
        folder = self.out if self.is_folder and format_of(self.out) != self.format else None  # COCO may name its JSON.
        if folder and (folder.is_file() or folder.suffix.lower() in {*_NOT_CSV, *TABLES.values()}):
            raise InputError(f"the format {self.format} is a folder with images, so {folder} is the wrong name")


def own_path(option: str, path: Path | None, name: str, ending: str, several: bool) -> Path | None:
    """A path for the recording `name`. With several recordings it must be a folder, or hold the placeholder."""
    if path is None or NAME in str(path):
        return path and Path(str(path).replace(NAME, name))
    if not several:
        return path
    if path.suffix and not path.is_dir():
        example = path.with_name(NAME + path.suffix)
        raise InputError(f"each recording needs a file of its own: give {option} a folder, or a name such as {example}")
    return path / f"{name}{ending}"


def _check_text(option: str, path: Path, form: str | None) -> None:
    if (suffix := path.suffix.lower()) in {*IMAGES, *RECORDINGS, *_PICTURES}:
        raise InputError(
            f"{option} writes text, so {path} is the wrong name; for pictures there are --video and --paths"
        )
    if suffix in _NOT_CSV:
        name = path.with_suffix(TABLES[form or "csv"])
        raise InputError(f"{option} writes {str(form).upper()} text, not a {suffix} file; name it {name}")


def _endings(option: str) -> Sequence[str]:
    if option != "--video":
        return _PICTURES
    from vot_trackers.tracking.drawing.recorder import CODECS

    return list(CODECS)
