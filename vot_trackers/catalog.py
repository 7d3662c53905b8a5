"""The one table from a tracker's id to its algorithm, feature and options."""

import difflib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from vot_trackers.core.options import Options, option
from vot_trackers.core.tracker import Tracker
from vot_trackers.errors import InputError
from vot_trackers.features.deep_irs import DeepIrs
from vot_trackers.features.gist import Gist
from vot_trackers.features.hog import Hog, PixelHog
from vot_trackers.features.intensity import Intensity, WithIntensity
from vot_trackers.resources import MODELS
from vot_trackers.trackers.attentive import AttentiveOptions
from vot_trackers.trackers.dsst import Dsst, DsstOptions
from vot_trackers.trackers.mosse import Mosse, MosseOptions
from vot_trackers.trackers.otbmr import Otbmr, OtbmrOptions
from vot_trackers.trackers.otcs import Otcs
from vot_trackers.trackers.srdcf import Srdcf, SrdcfOptions
from vot_trackers.trackers.tboost import Tboost, TboostOptions
from vot_trackers.trackers.tircf import Tircf, TircfOptions


@dataclass(frozen=True)
class _Entry:
    summary: str
    options: type[Options]
    build: Callable[[Any], Tracker]


@dataclass(frozen=True, kw_only=True)
class _ModelOptions(Options):
    model: str | Path = field(
        default=str(MODELS / "deep_irs.onnx"), metadata={"meaning": "ONNX file, as `vot-trackers train` writes it"}
    )


@dataclass(frozen=True, kw_only=True)
class _DsstIrsOptions(_ModelOptions, DsstOptions):
    pass


@dataclass(frozen=True, kw_only=True)
class _SrdcfIrsOptions(_ModelOptions, SrdcfOptions):
    pass


@dataclass(frozen=True, kw_only=True)
class _DsstGistOptions(DsstOptions):
    intensity: int = option(1, 0, 1, "1 keeps DSST's intensity channel beside the Gist channels, 0 drops it (ours)")


def _dsst_gist(options: _DsstGistOptions) -> Tracker:
    gist = Gist((12, 12))
    return Dsst(options, WithIntensity(gist) if options.intensity else gist)


_TABLE = {
    "DSST_RAW": _Entry("DSST on raw intensity", DsstOptions, lambda o: Dsst(o, Intensity())),
    "DSST_HOG": _Entry("DSST on intensity and HOG, as published", DsstOptions, lambda o: Dsst(o, PixelHog())),
    "DSST_GIST": _Entry("DSST on intensity and 24 Gist channels", _DsstGistOptions, _dsst_gist),
    "DSST_IRS": _Entry("DSST on learned deep-IRS channels", _DsstIrsOptions, lambda o: Dsst(o, DeepIrs(o.model))),
    "SRDCF_RAW": _Entry("SRDCF on raw intensity", SrdcfOptions, lambda o: Srdcf(o, Intensity(), 4.0)),
    "SRDCF_HOG": _Entry("SRDCF on HOG, as published", SrdcfOptions, lambda o: Srdcf(o, Hog())),
    "SRDCF_GIST": _Entry("SRDCF on 31 Gist channels", SrdcfOptions, lambda o: Srdcf(o, Gist((16, 8, 7)), 3.5)),
    "SRDCF_IRS": _Entry(
        "SRDCF on learned deep-IRS channels", _SrdcfIrsOptions, lambda o: Srdcf(o, DeepIrs(o.model), 0.25)
    ),
    "MOSSE": _Entry("one filter on raw intensity", MosseOptions, Mosse),
    "TBOOST": _Entry("a sparse ensemble of MOSSE filters", TboostOptions, Tboost),
    "OTCS": _Entry("selected real shifts, fused with a HOG filter that resists distractors", AttentiveOptions, Otcs),
    "OTBMR": _Entry("OT-CS's baseline, with Boolean-map attention in place of the shifts", OtbmrOptions, Otbmr),
    "TIRCF": _Entry("our own tracker for thermal video", TircfOptions, Tircf),
}
DEFAULT = "TIRCF"


def names() -> list[str]:
    """Every tracker id."""
    return list(_TABLE)


def create(name: str = DEFAULT, /, **options: Any) -> Tracker:
    """A new tracker. `vot-trackers list ID` shows the options that it takes."""
    _check_names(name, options)
    entry = _entry(name)
    return entry.build(entry.options(**options))


def describe(name: str) -> str:
    return _entry(name).summary


def defaults(name: str) -> dict[str, object]:
    return asdict(_entry(name).options())


def meanings(name: str) -> dict[str, str]:
    """What each option does, with its unit and the source of its default."""
    return {entry.name: entry.metadata["meaning"] for entry in fields(_entry(name).options)}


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
    _entry(name).options(**values)
    return values


def weight_files(name: str, options: Mapping[str, object]) -> list[Path]:
    """The model files that a tracker's results depend on."""
    chosen = {**defaults(name), **options}
    return [Path(str(chosen["model"]))] if "model" in chosen else []


def _entry(name: str) -> _Entry:
    if name not in _TABLE:
        raise InputError(f"there is no tracker {name!r}; {_suggest(str(name).upper(), _TABLE)}")
    return _TABLE[name]


def _check_names(name: str, options: Iterable[str]) -> None:
    known = defaults(name)
    for key in options:
        if key not in known:
            raise InputError(f"{name} has no option {key!r}; {_suggest(key, known)}")


def _suggest(word: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(word, known, 1)
    return (f"did you mean {close[0]}? The" if close else "the") + f" choices are {', '.join(known)}"
