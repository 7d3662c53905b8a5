"""TIRCF without each of its parts, unattended: python -m benchmarks.quality.ablation DATA [PART ...]

Each part is scored where it is meant to help: on DATA's crowds, or on its thermal and moving under a condition.
The judge is not trained again, so a figure overstates what the part adds to a tracker that never had it.
"""

import argparse
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from benchmarks import contestants
from benchmarks.quality import recordings, unattended
from vot_trackers.trackers.tircf import Tircf, TircfOptions, camera, flow, motion, rules, state
from vot_trackers.trackers.tircf.judge import Judge
from vot_trackers.trackers.tircf.parameters import Parameters


class Part(NamedTuple):
    condition: str  # or "crowds"
    values: tuple[tuple[str, float], ...] = ()  # options, and parameters as group.name, that turn it off
    patched: Callable[[], AbstractContextManager[Any]] = nullcontext


PARTS = {
    "camera motion": Part("away", patched=partial(patch.object, camera, "_FEWEST", 10**6)),
    "zoom steps": Part("operator", patched=partial(patch.object, camera.jumps, "is_new", lambda *_: False)),
    "polarity": Part("operator", patched=partial(patch.object, camera, "tone_jump", lambda *_: None)),
    "gain jumps": Part("gain", patched=partial(patch.object, camera, "GAIN_JUMP", 10**6)),
    "graphics": Part("reticle", patched=partial(patch.object, camera.graphics, "_LARGEST", 0)),
    "search": Part("away", (("search_reach", 0),)),
    "search by motion": Part("away", (("search.motion", 0),)),
    "leads": Part("away", patched=partial(patch.object, state.State, "watch", lambda *_: None)),
    "trial": Part("away", patched=partial(patch.object, state, "_TRIAL", 0)),
    "quick velocities": Part(
        "slow", patched=partial(patch.object, motion.Motion, "_steps", lambda m, c: [c + m.steady] * 3)
    ),
    "flow": Part("crowds", patched=partial(patch.object, flow, "measure", lambda *_: None)),
    "gate": Part("crowds", (("filter.gate", 0),)),
    "rivals": Part("crowds", (("learning.rival", 2),)),
    "inertia": Part("crowds", patched=partial(patch.object, rules, "_INERTIA", 0)),
    "hunger": Part("crowds", patched=partial(patch.object, rules, "_HUNGER", 0)),
    "solitude": Part("jolted", (("learning.lone", 0),), partial(patch.object, rules, "_SOLITUDE", 0)),
    "glances": Part("plain", (("glance.most", 0),)),
    "outline": Part("plain", (("fit.outline_shift", 0), ("fit.outline_size", 0))),
    "refiner": Part("plain", (("fit.refiner_shift", 0), ("fit.refiner_size", 0), ("fit.refiner_aspect", 0))),
    "free aspect": Part("plain", (("aspect_gain", 0),)),
}


@contextmanager
def without(name: str, judge: Judge | None = None) -> Iterator[Tircf]:
    part = PARTS[name]
    options = TircfOptions(**{key: value for key, value in part.values if "." not in key})
    with part.patched():
        yield Tircf(options, Parameters().changed({key: value for key, value in part.values if "." in key}), judge)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"default: all of {', '.join(PARTS)}")
    parser.add_argument("--every", type=int, default=1, help="take only every so many tracks")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()!r}")

    def overlap(tracker: Tircf, films: list[Any]) -> float:
        return unattended.score([unattended.run(contestants.Ours(tracker), film) for film in films]).overlap

    names = args.parts or PARTS
    for condition in dict.fromkeys(PARTS[name].condition for name in names):
        sets, filmed = (["crowds"], "plain") if condition == "crowds" else (["thermal", "moving"], condition)
        films = list(unattended.filmed(list(recordings.tracks(args.data / s for s in sets))[:: args.every], filmed))
        whole = overlap(Tircf(TircfOptions()), films)
        for name in (name for name in names if PARTS[name].condition == condition):
            with without(name) as tracker:
                print(f"{name:16} {condition:9} {whole:.3f} {overlap(tracker, films) - whole:+.3f}", flush=True)


if __name__ == "__main__":
    contestants.use_one_core()
    main()
