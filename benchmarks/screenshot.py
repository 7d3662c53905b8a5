"""Takes the README's picture of the review page, on a synthetic scene.

python -m benchmarks.screenshot docs/review.png
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.browser import Driver, chromium, review
from vot_trackers.footage import synthetic
from vot_trackers.footage.synthetic.scenes import SCENES

_SCENE = "synthetic_crossing"
_CORRECTED, _SHOWN = (10, 70, 125), 96  # frames


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, metavar="FILE.png")
    out, shots = parser.parse_args().out, list(synthetic.generate(_SCENE, 130, zoom=2))
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        np.save(clip := Path(folder, f"{_SCENE}.npy"), [shot.frame for shot in shots])
        with review(clip) as (_, address):
            driver = Driver(page := browser.new_page(viewport={"width": 1200, "height": 760}), address)

            def add(number: int, x: float, y: float, name: str) -> None:
                driver.go(number)
                driver.drag(x, y)
                for key, text in ("n", name), ("c", "person"):
                    driver.press(key)
                    page.keyboard.insert_text(text)
                    driver.press("Enter")

            moment = SCENES[_SCENE].moment(_SHOWN - 4)
            for actor, name in zip((*moment.before, moment.behind[0]), ("runner", "passer-by"), strict=True):
                add(_SHOWN - 4, 2 * actor.x, 2 * actor.y, name)
            add(_CORRECTED[0], *shots[_CORRECTED[0]].box.centre, "walker")
            for number in _CORRECTED[1:]:
                driver.go(number)
                page.keyboard.down("Shift")
                driver.drag(*shots[number].box.centre)
                page.keyboard.up("Shift")
            driver.tracked()
            while driver.module("model", "m.refresh().then(() => m.model.state.scanned)") < 1:
                page.wait_for_timeout(200)
            driver.go(_SHOWN)
            driver.press("p", "p", "+")
            page.fill("#low", "70")
            page.fill("#high", "230")
            driver.press("Enter")
            driver.point(*shots[_SHOWN].box.centre)
            page.screenshot(path=out)
    Image.open(out).convert("RGB").save(out, optimize=True)


if __name__ == "__main__":
    main()
