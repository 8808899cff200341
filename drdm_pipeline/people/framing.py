"""Where a person lies in a picture, and the window through which the networks see them. Nothing here stretches."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .anatomy import HAND, completed, direction, head_centre, torso_length
from .joints import ARM_CHAINS, LEG_CHAINS, Joint
from .pose import Pose

Size = tuple[int, int]  # width, height

MARGIN = 0.03  # of a window's height, left free round the person
HEAD_RADIUS, FLESH, FOOT = 0.32, 0.16, 0.25  # in torsos
SURELY_INSIDE = 0.25  # torsos from the edge, past which a guessed joint would have been in view


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def of_mask(cls, mask: np.ndarray) -> "Box":
        """The bounds of a mask that is not empty."""
        columns, rows = np.flatnonzero(mask.any(0)), np.flatnonzero(mask.any(1))
        return cls(int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1)

    @classmethod
    def around(cls, centre: complex, radius: float) -> "Box":
        return cls(centre.real, centre.imag, centre.real, centre.imag).grown(radius)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def grown(self, margin: float) -> "Box":
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def clipped(self, size: Size) -> "Box":
        return Box(*(min(max(edge, 0), limit) for edge, limit in zip(self, size * 2, strict=True)))

    def excludes(self, points: np.ndarray) -> np.ndarray:
        """Which complex `points` lie outside it."""
        x, y = points.real, points.imag
        return (x < self.left) | (y < self.top) | (x > self.right) | (y > self.bottom)

    def holds(self, other: "Box") -> bool:
        return self.union(other) == self

    def union(self, other: "Box") -> "Box":
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))


@dataclass(frozen=True)
class Window:
    """A grid of `size` square pixels laid over a picture, each `scale` of the picture's pixels wide."""

    left: float
    top: float
    scale: float
    size: Size

    @classmethod
    def around(cls, box: Box, picture: Size, size: Size) -> "Window":
        """The tightest window on `box`, inside the picture as far as it fits.

        Where it cannot fit it overhangs at the top: a body cut off by the picture's lower edge must end at the
        window's too, or the networks would see it end in mid-air.
        """
        box = box.grown(MARGIN * max(box.height, box.width)).clipped(picture)
        scale = max(box.width / size[0], box.height / size[1], 1 / size[1])
        width, height = size[0] * scale, size[1] * scale
        left = (box.left + box.right - width) / 2
        top = max((box.top + box.bottom - height) / 2, 0)
        if width <= picture[0]:
            left = min(max(left, 0), picture[0] - width)
        return cls(left, min(top, picture[1] - height), scale, size)

    @classmethod
    def over(cls, box: Box, most_pixels: int) -> "Window":
        """A window on `box` whose pixels are whole numbers of the picture's: one each, if there are few enough."""
        left, top = math.floor(box.left), math.floor(box.top)
        scale = max(1, math.ceil(math.sqrt(box.width * box.height / most_pixels)))
        columns, rows = (max(1, math.ceil(span / scale)) for span in (box.right - left, box.bottom - top))
        return cls(left, top, scale, (columns, rows))

    @classmethod
    def covering(cls, box: Box, scale: float) -> "Window":
        """A window on `box` whose pixels are `scale` wide."""
        columns, rows = (max(1, math.ceil(span / scale)) for span in (box.width, box.height))
        return cls(box.left, box.top, scale, (columns, rows))

    @property
    def box(self) -> Box:
        return self.to_picture(Box(0, 0, *self.size))

    @property
    def centres(self) -> np.ndarray:
        """[height, width]: where each pixel's centre lies in the picture, as x + iy."""
        columns, rows = ((np.arange(count) + 0.5) * self.scale for count in self.size)
        return (self.left + columns + 1j * (self.top + rows[:, None])).astype(np.complex64)

    def to_picture(self, box: Box) -> Box:
        return Box(*(edge * self.scale + origin for edge, origin in zip(box, (self.left, self.top) * 2, strict=True)))

    def refined(self, factor: float) -> "Window":
        """The same place with about `factor` times as many pixels each way."""
        width, height = (max(1, round(side * factor)) for side in self.size)
        return Window(self.left, self.top, self.scale / factor, (width, height))

    def section(self, box: Box) -> tuple["Window", tuple[slice, slice]]:
        """The whole pixels of this window that `box`, in its own pixels, touches: as a window, and as array slices."""
        box = box.clipped(self.size)
        left, top, right, bottom = (
            math.floor(box.left),
            math.floor(box.top),
            math.ceil(box.right),
            math.ceil(box.bottom),
        )
        corner = self.to_picture(Box(left, top, right, bottom))
        section = Window(corner.left, corner.top, self.scale, (right - left, bottom - top))
        return section, (slice(top, bottom), slice(left, right))

    def section_at(self, box: Box) -> tuple["Window", tuple[slice, slice]] | None:
        """Like `section`, for a `box` in the picture's pixels; None if it lies outside."""
        corners = (np.reshape(box, (2, 2)) - (self.left, self.top)) / self.scale
        section = self.section(Box(*corners.ravel().tolist()))
        return None if 0 in section[0].size else section

    def seen_through(self, other: "Window") -> "Window":
        """The reverse of `seen_from`: this window on `other`'s pixels, as a window on its picture."""
        corner = other.to_picture(self.box)
        return Window(corner.left, corner.top, self.scale * other.scale, self.size)

    def seen_from(self, other: "Window") -> "Window":
        """The same place, as a window on `other`'s pixels."""
        left, top = (self.left - other.left) / other.scale, (self.top - other.top) / other.scale
        return Window(left, top, self.scale / other.scale, self.size)

    def view(self, pose: Pose) -> Pose:
        """A pose in the picture's pixels, moved to this window's."""
        return pose.placed(1 / self.scale, (-self.left / self.scale, -self.top / self.scale), self.size)

    def unview(self, pose: Pose, picture: Size) -> Pose:
        return pose.placed(self.scale, (self.left, self.top), picture)


def within(pose: Pose, box: Box) -> np.ndarray:
    """[18], true for the joints that are seen and lie in `box`."""
    return pose.seen & (pose.points >= box[:2]).all(1) & (pose.points <= box[2:]).all(1)


def body_box(pose: Pose) -> Box:
    """The room that a body in this pose takes, including the limbs that its canvas cuts off."""
    torso, points = torso_length(pose), completed(pose).points
    discs = [(head_centre(pose), HEAD_RADIUS), (points[Joint.NECK], FLESH)]
    discs += [(points[joint], FLESH) for chain in (*ARM_CHAINS, *LEG_CHAINS) for joint in chain]
    discs += [(points[ankle], FOOT) for _, _, ankle in LEG_CHAINS]
    for _, elbow, wrist in ARM_CHAINS:
        discs.append((points[wrist] + direction(points[wrist] - points[elbow]) * HAND * torso, FLESH / 2))
    corners = np.array([centre + sign * radius * torso for centre, radius in discs for sign in (-1, 1)])
    return Box(*corners.min(0).tolist(), *corners.max(0).tolist())


def canvas_box(*poses: Pose) -> Box:
    """The first pose's canvas or, if it has none, a close frame on the joints that the poses show."""
    if poses[0].canvas:
        return Box(0, 0, *poses[0].canvas)
    frame = body_box(poses[0])
    for pose in poses[1:]:
        frame = frame.union(body_box(pose))
    lowest = max(float(pose.points[pose.seen, 1].max()) + FOOT * torso_length(pose) for pose in poses)
    frame = frame.grown(MARGIN * frame.height + 1)
    stands = any(pose.seen[ankle] for pose in poses for _, _, ankle in LEG_CHAINS)
    return frame if stands else frame._replace(bottom=min(frame.bottom, lowest + 1))


def window_fitting(canvas: Box, size: Size) -> Window:
    """The centred window of `size` that just holds all of `canvas`."""
    return _centred(canvas, size, max(canvas.width / size[0], canvas.height / size[1]))


def window_covering(canvas: Box, size: Size) -> Window:
    """The centred window of `size` that `canvas` just fills."""
    return _centred(canvas, size, min(canvas.width / size[0], canvas.height / size[1]))


def _centred(canvas: Box, size: Size, scale: float) -> Window:
    left, top = canvas.left + canvas.right - size[0] * scale, canvas.top + canvas.bottom - size[1] * scale
    return Window(left / 2, top / 2, scale, size)


def fit_pose(pose: Pose, size: Size, canvas: Box | None = None) -> Pose:
    """Fit the pose's canvas into a picture of `size`. Limbs that the canvas cut off go on where there is now room."""
    canvas = canvas or canvas_box(pose)
    window = window_fitting(canvas, size)
    whole = completed(pose)
    # A missing arm may be behind the back, but a body without legs would float.
    wanted = ~within(whole, canvas)
    wanted[[joint for chain in LEG_CHAINS for joint in chain]] = True
    wanted &= within(whole, window.box.grown(-SURELY_INSIDE * torso_length(pose)))
    return window.view(Pose(np.where(wanted[:, None], whole.keypoints, pose.keypoints)))
