"""The rule that no result bares a torso or hips that the photo covers. All maps are [height, width]."""

import numpy as np

from ..people.anatomy import from_behind
from ..people.masks import is_any, spread
from ..people.parts import GARMENTS, SKIN, Part
from ..people.zones import HIP_LINE, SEAT, BodyZones

BAND = 0.1  # torsos; the trunk is judged in bands of this height
BARE_SHARE = 0.08  # a band with more skin than this is bare in the photo


def _bands(zones: BodyZones) -> np.ndarray:
    return (zones.depth.clip(0, SEAT) / BAND).astype(np.intp)


def _trunk_skin(parsing: np.ndarray, zones: BodyZones) -> np.ndarray:
    """Skin on the trunk, other than an arm in front of it."""
    arm_in_front = (parsing == Part.ARMS) & zones.arms_in_front
    return zones.trunk & is_any(parsing, SKIN) & ~arm_in_front


def covered_after_moving(parsing: np.ndarray, zones: BodyZones, target: BodyZones) -> np.ndarray:
    """Where the trunk must be clothed in the `target` pose: at every height but those that the photo shows bare."""
    if from_behind(zones.pose) != from_behind(target.pose):  # an open back says nothing about the front
        return np.ones(target.size[::-1], bool)
    bands, count = _bands(zones), int(SEAT / BAND) + 1
    # An arm that missed its keypoints must not count as a bare belly, so arms count only in the trunk's core.
    skin = _trunk_skin(parsing, zones) & ((parsing != Part.ARMS) | zones.core)
    skin_area = np.bincount(bands[skin], minlength=count)
    area = np.bincount(bands[zones.trunk & (parsing != Part.BACKGROUND)], minlength=count)
    bare = skin_area > BARE_SHARE * area
    bare[round(HIP_LINE / BAND) - 1 : -2] = False  # hands rest on the hips, and nothing else there is skin
    return ~bare[_bands(target)]


def closed(layout: np.ndarray, covered: np.ndarray, zones: BodyZones) -> np.ndarray:
    """`layout` with the nearest garment drawn over any skin or tear on the trunk, within `covered`."""
    gaps = covered & (_trunk_skin(layout, zones) | (zones.core & (layout == Part.BACKGROUND)))
    garments = is_any(layout, GARMENTS)
    mending = spread(layout, garments) if garments.any() else np.full_like(layout, Part.UPPER)
    return np.where(gaps, mending, layout)
