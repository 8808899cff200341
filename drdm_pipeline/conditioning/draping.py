"""Putting a donor's top or skirt on as an overlay. Layouts hold `Part` values, and lengths are in torsos."""

from collections.abc import Sequence

import numpy as np

from ..people.masks import bridged, grown, is_any, joined_to, shrunk, spread
from ..people.parts import Part
from ..people.puppet import Puppet
from ..people.resampling import seen_along
from ..people.rig import ARMS, Piece, Rig
from ..people.zones import HIP_LINE, SEAT, BodyZones
from .cover import closed
from .cropping import below_hem, folded, outside_photo, past_edge
from .cutting import cut
from .dresses import is_skirt
from .layout import with_part
from .necks import bare_neck
from .overlays import ARMPIT, Dressed, Overlay, in_front_of
from .products import Mannequin
from .source import Source
from .tailoring import tailored
from .uncovering import under_hair

NOTCH = 0.07  # the radius of a gap that is closed above the armpits
TUCK = 0.08  # by which a top that the donor's photo cuts off overlaps the trousers


def _fitted(source: Source, parsing: np.ndarray, trunk: np.ndarray, part: Part, rig: Rig) -> np.ndarray | None:
    """The flow from the wearer's `trunk` to the `parsing` of `source`; None if that turns too far to be copied."""
    puppet = Puppet(source.figure.rig, rig)
    points, trusted, _ = puppet.trunk_and_skirt()
    if puppet.side < 0 or not trusted[seen_along(points, parsing) == part].all():
        return None
    return tailored(points, parsing, trunk, part, rig.zones)


def _own_hem(layout: np.ndarray, zones: BodyZones) -> float:
    """The depth down to which a new top must go to meet the wearer's trousers, within reason."""
    lower = (layout == Part.LOWER) & zones.trunk
    return float(np.clip(zones.top_of(lower) + TUCK, HIP_LINE, SEAT - TUCK)) if lower.any() else HIP_LINE


def _lined(
    before: np.ndarray, after: np.ndarray, shape: np.ndarray, fixed: np.ndarray, part: Part, rig: Rig
) -> np.ndarray:
    """The layout `after` dressing, with its `part` ending just inside the overlay's `shape`, except where `fixed`."""
    zones, old, spare = rig.zones, before == part, (after == part) & ~fixed
    beneath = np.where(old, spread(after, (after != part) & ~fixed | (after == Part.FACE)), before)
    layout = np.where(spare & ~shape, beneath, after)
    if part == Part.UPPER:  # an old collar or scarf was wider than the neck in it, and the donor's neck is no guide
        collar = old & is_any(layout, (Part.FACE, Part.BACKGROUND)) & (zones.depth < 0)
        layout = np.where(collar, np.uint8(Part.FACE) * bare_neck(before, rig), layout)

    body = (layout != Part.BACKGROUND) | shape
    notches = bridged(body, NOTCH * rig.torso) & ~body & spare & (zones.depth < ARMPIT) & ~grown(zones.neckline, 2)
    layout = closed(np.where(notches, spread(layout, layout != Part.BACKGROUND), layout), after == part, zones)
    inside = shrunk(shape | (layout == part), 1) & shape & ~fixed
    return np.where(inside, np.uint8(part), np.where(spare & shape, beneath, layout))


def draped(
    layout: np.ndarray, drawn: np.ndarray, source: Source, part: Part, rig: Rig, lifted: Sequence[Piece]
) -> Dressed | None:
    """`layout`, which lacks the `lifted` arms, wearing that `part` of `source`; None if it cannot be an overlay.

    `drawn` is the aligner's layout of the donor, which gives the other arms and the legs.
    """
    if part == Part.LOWER and not is_skirt(source.parsing, source.zones):
        return None
    if part == Part.UPPER and isinstance(source.person, Mannequin):  # its arms are too rough a guess to cut along
        return None
    source, zones = source.without(ARMS), rig.zones
    parsing = under_hair(source.parsing, source.parsing == Part.HAIR, source.zones)
    points = _fitted(source, parsing, layout * ~is_any(cut(layout, rig, lifted), ARMS), part, rig)
    if points is None:
        return None
    repeated, points = past_edge(points, source.figure), folded(points, source.figure)
    ended, outside = below_hem(repeated, zones, _own_hem(layout, zones)), outside_photo(points, source.figure)
    donor = seen_along(points, parsing) * ~outside
    donor[ended & (donor == part)] = Part.LOWER if part == Part.UPPER else Part.LEGS
    shape = joined_to(donor == part, zones.trunk)  # anything else is a slip of the parsing
    if (outside & zones.core).any() or not shape.any():
        return None

    arms = is_any(cut(drawn, rig, lifted), ARMS)
    others = np.where(zones.depth < SEAT, donor, drawn)
    others[others == Part.SHOES] = Part.LEGS  # the donor's boots stay behind, and there are legs in them
    offered = np.where(arms, drawn, np.where(shape, donor, others * (others != part)))
    dressed = with_part(layout, offered, part, zones)
    sleeves = arms & (dressed == part) & ~zones.chest
    lined = _lined(layout, dressed, shape, in_front_of(part, dressed, rig) | sleeves, part, rig)
    return Dressed(lined, [Overlay(part, source, points, grown(shape, 2), sleeves, repeated)])
