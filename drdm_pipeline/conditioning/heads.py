"""Fitting a ready-made head to a person who turns to a side that no photo shows, where the networks draw a smudge.

Lengths on the head are the body mesh's decimetres, and points in a picture are complex numbers.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from ..people.anatomy import from_behind
from ..people.framing import Window
from ..people.joints import HEAD, HEAD_FEATURES
from ..people.masks import is_any, shrunk, softened, spread
from ..people.parts import Part
from ..people.resampling import whole
from ..people.zones import BodyZones

# One picture for each turn to the person's left, side by side. A colour of one half stands for the skin's own.
HEADS_FILE = Path(__file__).with_name("heads.png")
TURNS = range(0, 181, 15)
SHAPE, CENTRE, PIXELS_PER_UNIT = (160, 144), (0.0, 7.1, 0.5), 52.0
# In the order of `HEAD`. From `CENTRE`: to the person's left, up, and forward.
LANDMARKS = np.array(
    [(0, -0.16, 1.18), (-0.31, 0.18, 0.75), (0.31, 0.18, 0.75), (-0.84, 0.07, -0.06), (0.84, 0.07, -0.06)]
)
FACING = np.array([np.divide(way, np.linalg.norm(way)) for way, _ in HEAD_FEATURES.values()])
LEAST_COSINE = np.array([cosine for _, cosine in HEAD_FEATURES.values()])
JAW, RADIUS = 0.85, 1.7
UNITS_PER_TORSO, SIZES, MOST_TILT = 5.15, (0.88, 1.12), 0.3
# Against squared decimetres: the pull towards an upright head of the usual size, the cost of a joint that is wrongly
# seen or hidden, and that of looking over the shoulder.
STIFFNESS, SEEN_WEIGHT, TWIST_WEIGHT = 0.5, 0.6, 0.02


@cache
def _pictures() -> list[np.ndarray]:
    with Image.open(HEADS_FILE) as sheet:
        return np.hsplit(np.asarray(sheet), len(TURNS))


class StockHead(NamedTuple):
    """In the pixels of a shot's window."""

    turn: int  # degrees
    centre: complex
    unit: complex  # one decimetre to the right

    def local(self, points: np.ndarray) -> np.ndarray:
        """In decimetres: to the right of its centre as the real part, and below it as the imaginary."""
        return (points - np.complex64(self.centre)) / np.complex64(self.unit)

    def picture(self, place: Window) -> np.ndarray:
        """float32 RGBA from 0 to 1, seen through `place`."""
        zoom = PIXELS_PER_UNIT / self.unit
        local = self.local(place.centres) * PIXELS_PER_UNIT
        x, y = SHAPE[1] / 2 + (local.real if self.turn >= 0 else -local.real), SHAPE[0] / 2 + local.imag
        picture = softened(_pictures()[TURNS.index(abs(self.turn))], max(0.4 * abs(zoom) * place.scale, 0.3))
        return cv2.remap(picture, x - 0.5, y - 0.5, cv2.INTER_LINEAR) / 255


def _fit(zones: BodyZones, turn: int) -> tuple[float, StockHead]:
    """The head at this `turn` that lies nearest the joints, and how badly it does."""
    pose, sine, cosine = zones.pose, np.sin(np.radians(turn)), np.cos(np.radians(turn))
    seen, usual = pose.seen[list(HEAD)], zones.torso / UNITS_PER_TORSO
    points, marks = (pose.points[list(HEAD)] @ [1, 1j])[seen], (LANDMARKS @ [cosine, -1j, sine])[seen]
    offsets = marks - marks.mean()
    unit = (np.vdot(offsets, points - points.mean()) + STIFFNESS * usual) / (np.vdot(offsets, offsets) + STIFFNESS)
    unit = usual * np.clip(abs(unit) / usual, *SIZES) * np.exp(1j * np.clip(np.angle(unit), -MOST_TILT, MOST_TILT))
    centre = points.mean() - unit * marks.mean()

    misses = (np.abs(centre + unit * marks - points) ** 2).sum() / usual**2
    margins = FACING @ [-sine, 0, cosine] - LEAST_COSINE
    twist = 1 - cosine * (-1 if from_behind(pose) else 1)
    cost = misses + SEEN_WEIGHT * np.abs(margins[(margins > 0) != seen]).sum() + TWIST_WEIGHT * twist
    return float(cost), StockHead(turn, complex(centre), complex(unit))


def fitted_head(zones: BodyZones) -> StockHead:
    """The one that suits a pose, which must show some joint of the head."""
    return min((_fit(zones, side * turn) for turn in TURNS for side in (1, -1)), key=lambda fit: fit[0])[1]


def with_stock_head(layout: np.ndarray, zones: BodyZones) -> tuple[np.ndarray, StockHead | None]:
    """`layout` with the outline of the head that suits the pose, under the same hair; and that head."""
    face = layout == Part.FACE
    if not (zones.pose.seen[list(HEAD)].any() and shrunk(face, 1).any()):
        return layout, None
    head, window = fitted_head(zones), whole(zones.size)
    local, skull = head.local(window.centres), head.picture(window)[..., 3] > 0.5
    above_jaw = (local.imag < JAW) & (np.abs(local) < RADIUS)
    beside = spread(layout, ~skull & is_any(layout, (Part.BACKGROUND, Part.HAIR)))
    layout = np.where(face & above_jaw & ~skull, beside, layout)
    return np.where(skull & (layout == Part.BACKGROUND), spread(layout, face | (layout == Part.HAIR)), layout), head
