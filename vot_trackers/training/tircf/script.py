"""A scene's script: its background, the target's path, and the parts that are drawn over it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from vot_trackers.core.box import Box
from vot_trackers.core.camera import Warp
from vot_trackers.core.frames import Frame
from vot_trackers.training.tircf.material import Film
from vot_trackers.training.tircf.performers import Performer
from vot_trackers.training.tircf.recordings import Boxes


class Part(NamedTuple):
    performer: Performer
    place: Callable[[int], Box]  # by frame
    opaque: bool = False  # whether its whole picture is drawn, or only its object


class Scene(NamedTuple):
    film: Film
    numbers: Any  # of the film's frames, in the order of the scene
    path: Boxes  # the target's
    cover: Any  # in each frame, the share of the target that the film's own objects hide
    middle: int  # the frame around which most happens
    parts: list[Part]  # from back to front
    body: Part | None = None  # the target, if it is one of them
    others: tuple[Boxes, ...] = ()  # look-alikes in the film, by its frames
    outlined: bool = False  # whether the label follows the body's outline

    def frame(self, time: int) -> Frame:
        return self.film.frames[self.numbers[time]]

    def pose(self, time: int) -> Warp:
        return self.film.poses[self.numbers[time]]

    def box(self, time: int) -> Box:
        box = Box(*self.path[time].tolist())
        return box.scaled(*self.body.performer(time)[1:]) if self.body and self.outlined else box

    def look_alikes(self, time: int) -> list[Box]:
        recorded = [Box(*track[self.numbers[time]]) for track in self.others if track[self.numbers[time], 2] > 0]
        return recorded + [part.place(time) for part in self.parts if part is not self.body]
