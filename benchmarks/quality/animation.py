"""Render the README's animation: the default tracker on a synthetic scene."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from vot_trackers import catalog, track
from vot_trackers.core.types import Pixels
from vot_trackers.footage.synthetic import NAMES, generate
from vot_trackers.tracking.drawing.annotate import Screen, draw_box, draw_text

_LIMIT = 600_000  # bytes
_EVERY, _MILLISECONDS = 2, 80  # Every second frame, at the speed of 25 frames a second.
_GREYS, _STEADY = 40, 9  # A pixel is redrawn only if it changed by this much, since noise does not compress.
_INKS = [(60, 230, 80), (255, 60, 60), (30, 115, 40), (128, 30, 30)]  # RGB: found and lost, and their soft edges


def pictures(scene: str, name: str, zoom: float) -> Iterator[Pixels]:
    """Every frame is tracked as generated, noise and all. Only what is shown is smoothed."""
    shots = list(generate(scene, zoom=zoom))
    screen, shown = Screen(shots[0].frame, shots[0].box), None
    for estimates in track((shot.frame for shot in shots), shots[0].box, name):
        box, confidence = estimate = estimates[0]
        smooth = cv2.bilateralFilter(screen.show(estimates.frame, box), 5, 40, 2)
        if estimates.number % _EVERY:
            continue
        shown = smooth if shown is None else np.where(cv2.absdiff(smooth, shown) < _STEADY, shown, smooth)
        picture = shown.copy()
        draw_box(picture, box, 0, f"{confidence:.2f}" if estimate.found else "lost", lost=not estimate.found)
        draw_text(picture, f"{name} on a synthetic scene", 8, 0, (255, 255, 255))
        yield picture


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[2] / "docs/tircf.gif")
    parser.add_argument("--scene", choices=NAMES, default="synthetic_approach")
    parser.add_argument("--tracker", default=catalog.DEFAULT, metavar="ID")
    parser.add_argument("--zoom", type=float, default=1.5, help="of the scene's 320x256 pixels (default: 1.5)")
    args = parser.parse_args()
    palette = Image.new("P", (1, 1))
    greys = np.linspace(0, 255, _GREYS).round().repeat(3)
    palette.putpalette(np.append(greys, _INKS).astype(np.uint8).tobytes())
    first, *rest = (
        Image.fromarray(picture[:, :, ::-1]).quantize(palette=palette, dither=Image.Dither.NONE)
        for picture in pictures(args.scene, args.tracker, args.zoom)
    )
    first.save(args.out, save_all=True, append_images=rest, duration=_MILLISECONDS, loop=0, optimize=True)
    print(f"{args.out}: {(size := args.out.stat().st_size) / 1000:.0f} kB")
    if size > _LIMIT:
        parser.exit(1, f"That is over {_LIMIT // 1000} kB; choose a smaller --zoom.\n")


if __name__ == "__main__":
    main()
