"""The one table from a tracker's id to its algorithm, feature and options.

Each id has a recipe that imports what it needs itself. So listing the ids loads no tracker, and the record of a result
can follow a recipe's imports to the code behind it.
"""

import difflib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vot_trackers.core.options import Options, option
from vot_trackers.errors import InputError
from vot_trackers.resources import MODELS

if TYPE_CHECKING:
    from vot_trackers.core.tracker import Tracker

# A function that builds the tracker, and the class of each of its arguments.
Recipe = tuple[Callable[..., "Tracker"], *tuple[type[Options], ...]]
DEFAULT = "TIRCF"


@dataclass(frozen=True, kw_only=True)
class _Network(Options):
    model: str | Path = field(
        default=str(MODELS / "deep_irs.onnx"), metadata={"meaning": "ONNX file, as `vot-trackers train` writes it"}
    )


@dataclass(frozen=True, kw_only=True)
class _Channels(Options):
    intensity: int = option(1, 0, 1, "1 keeps DSST's intensity channel beside the Gist channels, 0 drops it (ours)")


def _dsst_raw() -> Recipe:
    from vot_trackers.features.intensity import Intensity
    from vot_trackers.trackers.dsst import Dsst, DsstOptions

    return lambda options: Dsst(options, Intensity()), DsstOptions


def _dsst_hog() -> Recipe:
    from vot_trackers.features.hog import PixelHog
    from vot_trackers.trackers.dsst import Dsst, DsstOptions

    return lambda options: Dsst(options, PixelHog()), DsstOptions


def _dsst_gist() -> Recipe:
    from vot_trackers.features.gist import Gist
    from vot_trackers.trackers.dsst import Dsst, DsstOptions

    def build(options: DsstOptions, channels: _Channels) -> Dsst:
        return Dsst(options, Gist((12, 12), bool(channels.intensity)))

    return build, DsstOptions, _Channels


def _dsst_irs() -> Recipe:
    from vot_trackers.features.deep_irs import DeepIrs
    from vot_trackers.trackers.dsst import Dsst, DsstOptions

    return lambda options, network: Dsst(options, DeepIrs(network.model)), DsstOptions, _Network


def _srdcf_raw() -> Recipe:
    from vot_trackers.features.intensity import Intensity
    from vot_trackers.trackers.srdcf import Srdcf, SrdcfOptions

    return lambda options: Srdcf(options, Intensity(), 4.0), SrdcfOptions


def _srdcf_hog() -> Recipe:
    from vot_trackers.features.hog import Hog
    from vot_trackers.trackers.srdcf import Srdcf, SrdcfOptions

    return lambda options: Srdcf(options, Hog()), SrdcfOptions


def _srdcf_gist() -> Recipe:
    from vot_trackers.features.gist import Gist
    from vot_trackers.trackers.srdcf import Srdcf, SrdcfGistOptions

    return lambda options: Srdcf(options, Gist((16, 8, 7)), 3.5), SrdcfGistOptions


def _srdcf_irs() -> Recipe:
    from vot_trackers.features.deep_irs import DeepIrs
    from vot_trackers.trackers.srdcf import Srdcf, SrdcfOptions

    return lambda options, network: Srdcf(options, DeepIrs(network.model), 0.3), SrdcfOptions, _Network


def _mosse() -> Recipe:
    from vot_trackers.trackers.mosse import Mosse, MosseOptions

    return Mosse, MosseOptions


def _tboost() -> Recipe:
    from vot_trackers.trackers.tboost import Tboost, TboostOptions

    return Tboost, TboostOptions


def _otcs() -> Recipe:
    from vot_trackers.trackers.otcs import Otcs
    from vot_trackers.trackers.shared.attentive import AttentiveOptions

    return Otcs, AttentiveOptions


def _otbmr() -> Recipe:
    from vot_trackers.trackers.otbmr import Otbmr, OtbmrOptions

    return Otbmr, OtbmrOptions


def _tircf() -> Recipe:
    from vot_trackers.trackers.tircf.parameters import TircfOptions
    from vot_trackers.trackers.tircf.tracker import Tircf

    return Tircf, TircfOptions


_TABLE: dict[str, tuple[Callable[[], Recipe], str]] = {
    "DSST_RAW": (_dsst_raw, "DSST on raw intensity"),
    "DSST_HOG": (_dsst_hog, "DSST on intensity and HOG, as published"),
    "DSST_GIST": (_dsst_gist, "DSST on intensity and 24 Gist channels"),
    "DSST_IRS": (_dsst_irs, "DSST on learned deep-IRS channels"),
    "SRDCF_RAW": (_srdcf_raw, "SRDCF on raw intensity"),
    "SRDCF_HOG": (_srdcf_hog, "SRDCF on HOG, as published"),
    "SRDCF_GIST": (_srdcf_gist, "SRDCF on 31 Gist channels"),
    "SRDCF_IRS": (_srdcf_irs, "SRDCF on learned deep-IRS channels"),
    "MOSSE": (_mosse, "one filter on raw intensity"),
    "TBOOST": (_tboost, "a sparse ensemble of MOSSE filters"),
    "OTCS": (_otcs, "selected real shifts, fused with a HOG filter that resists distractors"),
    "OTBMR": (_otbmr, "OT-CS's baseline, with Boolean-map attention in place of the shifts"),
    "TIRCF": (_tircf, "our own tracker for thermal video"),
}


def names() -> list[str]:
    """Every tracker id."""
    return list(_TABLE)


def create(name: str = DEFAULT, /, **options: Any) -> "Tracker":
    """A new tracker. `vot-trackers list ID` shows the options that it takes."""
    from vot_trackers.numerics.compiling import announce_compiling

    announce_compiling()
    return recipe(name)()[0](*_checked(name, options))


def recipe(name: str) -> Callable[[], Recipe]:
    if name not in _TABLE:
        raise InputError(f"there is no tracker {name!r}; {suggest(str(name).upper(), _TABLE)}")
    return _TABLE[name][0]


def describe(name: str) -> str:
    recipe(name)
    return _TABLE[name][1]


def defaults(name: str) -> dict[str, object]:
    return {key: value for group in recipe(name)()[1:] for key, value in asdict(group()).items()}


def meanings(name: str) -> dict[str, str]:
    """What each option does, with its unit and the source of its default."""
    return {entry.name: entry.metadata["meaning"] for group in recipe(name)()[1:] for entry in fields(group)}


def split_spec(spec: str) -> tuple[str, dict[str, str]]:
    """`TIRCF:a=1,b=2` as its id and the text of each option."""
    name, colon, rest = spec.partition(":")
    texts: dict[str, str] = {}
    for part in rest.split(",") if colon else ():
        key, _, text = (word.strip() for word in part.partition("="))
        if not key or not text:
            raise InputError(f"{spec!r}: options are written {name}:NAME=VALUE,NAME=VALUE, with a point in decimals")
        if key in texts:
            raise InputError(f"{spec!r} sets {key} twice")
        texts[key] = text
    return name, texts


def parse_options(name: str, texts: Mapping[str, str]) -> dict[str, object]:
    """Options as typed in `trackers.ini` or on the command line, turned into checked values."""
    _check_names(name, texts)
    kinds: dict[str, Any] = {key: type(value) for key, value in defaults(name).items()}
    values = {}
    for key, text in texts.items():
        try:
            values[key] = kinds[key](text)
        except ValueError:
            words = "a whole number" if kinds[key] is int else "a number"
            raise InputError(f"option {key} must be {words}, not {text!r}") from None
    _checked(name, values)
    return values


def weight_files(name: str, options: Mapping[str, object]) -> list[Path]:
    """The model files that a tracker's options name."""
    chosen = {**defaults(name), **options}
    return [Path(str(chosen["model"]))] if "model" in chosen else []


def suggest(word: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(word, known, 1)
    return (f"did you mean {close[0]}? The" if close else "the") + f" choices are {', '.join(known)}"


def _checked(name: str, options: Mapping[str, Any]) -> list[Options]:
    """The arguments of the recipe's function."""
    _check_names(name, options)
    groups = recipe(name)()[1:]
    return [group(**{e.name: options[e.name] for e in fields(group) if e.name in options}) for group in groups]


def _check_names(name: str, options: Iterable[str]) -> None:
    known = defaults(name)
    for key in options:
        if key not in known:
            raise InputError(f"{name} has no option {key!r}; {suggest(key, known)}")
