"""Hips that a top hides in the photo, and that a swap uncovers. Layouts hold `Part` values; lengths are in torsos."""

from typing import NamedTuple

import numpy as np

from ..people.joints import HIPS
from ..people.masks import grown, joined_to, opened, ramp
from ..people.parts import Part
from ..people.resampling import seen_along
from ..people.rig import Puppet, Rig
from ..people.zones import SEAT, WAIST, BodyZones
from .source import Source

SLIVER = 0.04  # as a radius; a new hem that only just misses the old one uncovers nothing
MEASURED = 0.2  # of the lower garment below the old hem, from which its width is taken
FLESH = (0.1, 0.24)  # the least and the most outside a hip joint
WAISTLINE = 0.84  # its width against the hips'
WIDENING, LOWEST = (WAIST - 0.1, SEAT - 0.1), SEAT + 0.3  # depths


class Hips(NamedTuple):
    """Maps are [height, width], in a shot's window."""

    mask: np.ndarray
    source: Source  # of the lower garment
    points: np.ndarray  # complex: where each pixel lies in the source's window


def _uncovered(layout: np.ndarray, before: np.ndarray, zones: BodyZones) -> np.ndarray:
    bared = (layout == Part.LOWER) & (before == Part.UPPER)
    return joined_to(bared, opened(bared, SLIVER * zones.torso) & zones.trunk)


def hidden_hips(layout: np.ndarray, source: Source, rig: Rig) -> Hips | None:
    """Where `layout` has the lower garment of `source`, but their photo has their top."""
    points = Puppet(source.figure.rig, rig).trunk_and_skirt().points
    mask = _uncovered(layout, seen_along(points, source.parsing), rig.zones)
    return Hips(mask, source, points) if mask.any() else None


def with_own_hips(layout: np.ndarray, before: np.ndarray, zones: BodyZones) -> np.ndarray:
    """`layout` with the hips that a top hid `before` as wide as the garment below them, and not as that top."""
    bared = _uncovered(layout, before, zones)
    shown = (before == Part.LOWER) & grown(bared, MEASURED * zones.torso)
    if not shown.any():
        return layout
    joint = np.linalg.norm(np.subtract(*zones.points[list(HIPS)])) / zones.torso / 2
    left, right = (np.percentile(zones.across[shown], (1, 99)) * (-1, 1)).clip(*np.add(joint, FLESH))
    across = zones.across / (WAISTLINE + (1 - WAISTLINE) * np.sin(np.pi / 2 * ramp(zones.depth, WIDENING)))
    beside = ((across < -left) | (across > right)) & ~zones.core
    return layout * ~(bared & beside & (zones.depth < LOWEST))
