"""DSST on the Gist channels alone, with and without the paper's logarithm and contrast normalisation."""

import argparse
from pathlib import Path

from benchmarks import clips, contestants, supervised
from vot_trackers.core.types import Floats
from vot_trackers.features.gist import Gist, mirrored
from vot_trackers.features.intensity import centred
from vot_trackers.trackers.dsst import Dsst, DsstOptions


class Gabor(Gist):
    """The same filters on the intensity, less its mean."""

    def prefiltered(self, patch: Floats) -> Floats:
        intensity = centred(patch)
        return mirrored(intensity - intensity.mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="annotated sequences")
    data = parser.parse_args().data
    for name, feature in ("with", Gist), ("without", Gabor):
        tracker = contestants.Ours(Dsst(DsstOptions(), feature((12, 12))))
        scores = supervised.score([supervised.run(tracker, clip) for clip in clips.load(data)])
        print(f"{name:8} EAO {scores.eao:.3f}, accuracy {scores.accuracy:.3f}, {scores.failures} failures")


if __name__ == "__main__":
    contestants.use_one_core()
    main()
