"""Hips that a swap uncovers, or that lie below the edge of the photo. Lengths are in torsos."""

from typing import NamedTuple

import numpy as np

from ..people.joints import HIPS
from ..people.masks import grown, joined_to, opened, ramp
from ..people.parts import Part
from ..people.puppet import Puppet
from ..people.resampling import seen_along
from ..people.rig import Rig
from ..people.zones import SEAT, WAIST, BodyZones
from .cropping import past_edge
from .dresses import is_skirt
from .source import Source

SLIVER = 0.04  # as a radius; a new hem that only just misses the old one uncovers nothing
BARELY = 0.15  # from the hip joints to a photo's edge; any that it cuts off may be found just above it
MEASURED = 0.2  # of the lower garment below the old hem, from which its width is taken
FLESH = (0.1, 0.3)  # the least and the most outside a hip joint
THIGH, SLEEVE = 0.12, 0.16  # radii
WAISTLINE = 0.84  # its width against the hips'
WIDENING, LOWEST = (WAIST - 0.1, SEAT - 0.1), SEAT + 0.3  # depths


class Hips(NamedTuple):
    """Maps are [height, width], in a shot's window."""

    mask: np.ndarray
    source: Source  # of the lower garment
    points: np.ndarray  # complex: where each pixel lies in the source's window
    in_trousers: bool  # as far as can be told
    is_plain: bool  # since the photo shows too little of the garment to carry on


def _uncovered(layout: np.ndarray, before: np.ndarray, zones: BodyZones) -> np.ndarray:
    bared = (layout == Part.LOWER) & (before == Part.UPPER)
    return joined_to(bared, opened(bared, SLIVER * zones.torso) & zones.trunk)


def lacks_hips(source: Source) -> bool:
    """Whether the photo ends before they do, or shows nothing of what is worn there."""
    figure = source.figure
    below_joints = (figure.lower_edge - figure.rig.hips.imag) / figure.rig.torso
    return figure.is_half_length and (below_joints < BARELY or not source.shows(Part.LOWER))


def hidden_hips(layout: np.ndarray, source: Source, rig: Rig) -> Hips | None:
    """Where `layout` has the lower garment of `source`, but their photo has their top, or has ended."""
    points, is_plain = Puppet(source.figure.rig, rig).trunk_and_skirt().points, lacks_hips(source)
    mask = _uncovered(layout, seen_along(points, source.parsing), rig.zones)
    if is_plain:
        mask |= (layout == Part.LOWER) & (past_edge(points, source.figure) | (not source.shows(Part.LOWER)))
    in_trousers = is_plain or (source.zones.shows_knees and not is_skirt(source.parsing, source.zones))
    return Hips(mask, source, points, in_trousers, is_plain) if mask.any() else None


def _beside_hips(shown: np.ndarray, zones: BodyZones) -> np.ndarray:
    """A mask of what lies outside hips that go with the waist or thighs that are `shown`."""
    across = zones.across / (WAISTLINE + (1 - WAISTLINE) * np.sin(np.pi / 2 * ramp(zones.depth, WIDENING)))
    joint = np.linalg.norm(np.subtract(*zones.points[list(HIPS)])) / zones.torso / 2
    left, right = (np.percentile(across[shown], (1, 99)) * (-1, 1)).clip(*np.add(joint, FLESH))
    return ((across < -left) | (across > right)) & ~zones.core & (zones.depth < LOWEST)


def with_own_hips(layout: np.ndarray, before: np.ndarray, zones: BodyZones) -> np.ndarray:
    """`layout` with the hips that a top hid `before` as wide as the garment below them, and not as that top."""
    bared = _uncovered(layout, before, zones)
    shown = (before == Part.LOWER) & grown(bared, MEASURED * zones.torso)
    return layout * ~(bared & _beside_hips(shown, zones)) if shown.any() else layout


def out_of_skirt(layout: np.ndarray, zones: BodyZones) -> np.ndarray:
    """`layout`, in trousers that have replaced a skirt, with hips that suit the waist and do not flare as that did."""
    lower = layout == Part.LOWER
    waist = lower & grown(layout == Part.UPPER, 2) & zones.trunk & ~zones.arms(SLEEVE)
    return layout * ~(lower & _beside_hips(waist, zones) & ~zones.legs(THIGH)) if waist.any() else layout
