"""A scene that a simulated camera looks at."""

import cv2
import numpy as np

from tests.support.scenes import render
from vot_trackers import Box
from vot_trackers.core.camera import Warp

SIZE = 200, 160
PATH = [Box(230 + time / 2, 170, 14, 20) for time in range(40)]
WORLD = render(PATH, shape=(360, 480), clutter=14)
HOME = Warp(1, -120 - 110j)


def about(centre, factor, shift=0j):
    return Warp(factor, centre * (1 - factor) + shift)


def seen(frame, view, size=SIZE):
    factor, offset = complex(view.factor), view.point(0.5 + 0.5j) - (0.5 + 0.5j)
    matrix = np.array([[factor.real, -factor.imag, offset.real], [factor.imag, factor.real, offset.imag]])
    return cv2.warpAffine(frame, matrix, size)


def filmed(views, world=WORLD):
    return [seen(*pair) for pair in zip(world, views, strict=True)], list(map(Warp.box, views, PATH))
