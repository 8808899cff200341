"""Altering a donor's top to sit on another person's shoulders, with a neckline that covers them.

`donor` and `layout` are [height, width] of `Part` values in one pose, without arms. Lengths are in torsos.
"""

import cv2
import numpy as np

from ..people.masks import ramp
from ..people.parts import Part
from ..people.resampling import seen_along
from ..people.zones import COLLAR, NECKLINE_RADIUS, WAIST, BodyZones

SHOULDER, SHOULDER_DEPTH = (0.16, 0.28), 0.15  # across, and down, where its height is measured
HIGHEST_SHOULDER, MOST_LIFT = -0.19, 0.1  # what is higher is a hood or a scarf
LIFTED = (0.55, 0.15)  # across; the sleeves join at the shoulders' own height
ANGLES, RADII = np.radians(np.arange(-90, 91, 7.5)), np.arange(0, 0.5, 0.01)  # of rays from the throat
SIDES = (2.2, 1.4)  # radians from straight down, over which the pull sets in
MOST_RAISING, GATHERED = 0.16, 0.55  # of a neckline; and the cloth below it that stretches
EASE, HEM = 0.015, 0.05  # how far it goes past what must be covered; and the edge that is not stretched


def _shoulder_tops(layout: np.ndarray, zones: BodyZones) -> np.ndarray:
    """The depth at which cloth begins on each shoulder; NaN where it is bare."""
    cloth, tops = (layout == Part.UPPER) & (zones.depth < SHOULDER_DEPTH), []
    for side in (-1, 1):
        strip = cloth & (side * zones.across > SHOULDER[0]) & (side * zones.across < SHOULDER[1])
        tops.append(zones.top_of(strip) if strip.any() else np.nan)
    return np.array(tops)


def to_shoulders(donor: np.ndarray, layout: np.ndarray, zones: BodyZones) -> np.ndarray:
    """How far down each pixel moves, for a top to rest where the old one did."""
    gaps = np.maximum(_shoulder_tops(layout, zones), HIGHEST_SHOULDER) - _shoulder_tops(donor, zones)
    drop = gaps[np.isfinite(gaps)].mean() if np.isfinite(gaps).any() else 0
    return np.clip(drop, -MOST_LIFT, 0) * ramp(zones.depth, (WAIST, 0)) * ramp(np.abs(zones.across), LIFTED)


def _openings(layout: np.ndarray, rays: np.ndarray) -> np.ndarray:
    """How far each of the `rays` runs before it meets a top; NaN if it meets none."""
    cloth = seen_along(rays, layout) == Part.UPPER
    return np.where(cloth.any(1), RADII[cloth.argmax(1)], np.nan)


def to_neckline(donor: np.ndarray, layout: np.ndarray, zones: BodyZones, down: complex) -> np.ndarray:
    """How far each pixel moves, across + i down, for a neckline to bare no more than is allowed.

    The gap would be patched otherwise, and the neckline would lose its own hem.
    """
    centre = COLLAR - NECKLINE_RADIUS
    rays = complex(*zones.neck) + down * (centre + RADII * np.exp(-1j * ANGLES[:, None]))
    allowed = np.fmax(_openings(layout, rays), NECKLINE_RADIUS) - EASE
    excess = np.nan_to_num(_openings(donor, rays) - allowed).clip(0, MOST_RAISING).astype(np.float32)
    excess = cv2.GaussianBlur(cv2.dilate(excess[:, None], np.ones((5, 1), np.uint8)), (1, 0), 0, sigmaY=2)[:, 0]
    offsets = zones.across + 1j * (zones.depth - centre)
    radius, angle = np.abs(offsets), np.arctan2(offsets.real, offsets.imag)
    reach = np.minimum(radius / NECKLINE_RADIUS, ramp(radius, (NECKLINE_RADIUS + GATHERED, NECKLINE_RADIUS + HEM)))
    return -offsets / np.maximum(radius, 1e-3) * np.interp(angle, ANGLES, excess) * ramp(np.abs(angle), SIDES) * reach
