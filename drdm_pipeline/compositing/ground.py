"""The shadow on the ground where someone stands. Without it they seem to float. Lengths are in torsos."""

from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from ..people.anatomy import torso_length
from ..people.framing import Box, Size, Window, within
from ..people.joints import LEG_CHAINS
from ..people.masks import ramp
from ..people.pose import Pose
from ..people.resampling import crop, reproject, whole
from .layers import full_size_mask

FOOT_REACH, SURROUNDINGS = 0.55, 1.1  # from an ankle
SOLE = (0.22, 0.1)  # above a foot's lowest point, where it starts and where it fully counts as near the ground
LIFTED = (0.55, 0.25)  # of one ankle above the other: off the ground, and on it. A foot that stands back looks higher.
UPRIGHT = 0.6  # the cosine of a shin's lean
PIXELS_PER_TORSO, MOST_PIXELS = 80, 160_000
FLAT = 3  # levels; a backdrop with no more variation is a cut-out's, and has no ground


class Shade(NamedTuple):
    strength: float
    drop: float
    blur: tuple[float, float]  # across and down


# A dark line under the sole, and the light that the body keeps off the ground round it.
SHADES = (Shade(0.7, 0.025, (0.035, 0.02)), Shade(0.5, 0.03, (0.17, 0.07)))


class Ground(NamedTuple):
    """A layer over the backdrop."""

    pixels: np.ndarray
    opacity: np.ndarray
    canvas: Window

    def mask(self, size: Size) -> Image.Image:
        return full_size_mask(self.opacity, self.canvas, size)


def _standing_ankles(pose: Pose, picture: Box) -> list[complex]:
    joints, in_view = [complex(*point) for point in pose.points], within(pose, picture)
    shins = [(joints[knee], joints[ankle]) for _, knee, ankle in LEG_CHAINS if in_view[ankle] and pose.seen[knee]]
    return [ankle for knee, ankle in shins if (ankle - knee).imag > UPRIGHT * abs(ankle - knee)]


def _soles(body: np.ndarray, points: np.ndarray, ankles: list[complex], torso: float) -> np.ndarray:
    """How near the ground each pixel of `body` is."""
    soles, lowest = np.zeros_like(body), max(ankle.imag for ankle in ankles)
    distances = np.array([np.abs(points - ankle) for ankle in ankles]) / torso
    for ankle, distance in zip(ankles, distances, strict=True):
        foot = (body > 0.5) & (distance < FOOT_REACH) & (distance == distances.min(0))
        if foot.any():
            height = (points.imag[foot].max() - points.imag) / torso
            soles += foot * ramp(height, SOLE) * ramp(np.array((lowest - ankle.imag) / torso), LIFTED)
    return soles


def ground_shadow(body: np.ndarray, canvas: Window, pose: Pose, backdrop: Image.Image) -> Ground | None:
    """`body` is an opacity in `canvas`, and `pose` is in the `backdrop`'s pixels. None if no foot stands in a scene."""
    torso, ankles = torso_length(pose), _standing_ankles(pose, whole(backdrop.size).box)
    if not ankles:
        return None
    box = reduce(Box.union, (Box.around(ankle, SURROUNDINGS * torso) for ankle in ankles)).clipped(backdrop.size)
    ground = Window.covering(box, torso / PIXELS_PER_TORSO)
    if np.ptp(crop(backdrop, ground), (0, 1)).max() <= FLAT:
        return None
    soles = _soles(reproject(body, canvas, ground, extend=False), ground.centres, ankles, torso)
    light = np.ones_like(soles)
    for strength, drop, (across, down) in SHADES:
        dropped = np.roll(soles, round(drop * PIXELS_PER_TORSO), 0)
        blurred = cv2.GaussianBlur(dropped, (0, 0), across * PIXELS_PER_TORSO, sigmaY=down * PIXELS_PER_TORSO)
        light *= 1 - strength * blurred
    area = Window.over(box, MOST_PIXELS)
    return Ground(np.zeros((*area.size[::-1], 3), np.uint8), reproject(1 - light, ground, area), area)
