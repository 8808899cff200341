"""Putting a donor's part, with its own cut, into a person's layout. Layouts are [height, width] of `Part` values."""

import numpy as np

from ..people.anatomy import from_behind
from ..people.joints import LIMB_BONES
from ..people.masks import distance_to, grown, is_any, joined_to, shrunk, specks, spread
from ..people.parts import GARMENTS, SKIN, Part
from ..people.zones import COLLAR, HIP_LINE, SEAT, WAIST, BodyZones
from .cover import closed

SLACK = 0.06  # torsos by which two layouts of one body may differ without it meaning anything
SPECK = 0.012  # square torsos
THINNEST_LIMB = 0.055  # torsos, as a radius
NAPE = -0.13  # the depth of a collar, from behind
FLARE = 0.5  # how fast a skirt may leave the body, as a slope

# What a part may be drawn over, which is also what may show once it is gone.
_BENEATH = {
    Part.HAIR: (Part.BACKGROUND, Part.FACE, Part.UPPER, Part.ARMS),
    Part.UPPER: (Part.BACKGROUND, Part.FACE, Part.LOWER, Part.ARMS, Part.LEGS),
    Part.LOWER: (Part.BACKGROUND, Part.LEGS),
    Part.SHOES: (Part.BACKGROUND, Part.LEGS, Part.LOWER),
}
HAS_A_CUT = tuple(_BENEATH)  # skin keeps the person's own outline, so it can never replace a garment


def without(layout: np.ndarray, removed: np.ndarray, zones: BodyZones) -> np.ndarray:
    """`layout` with a guess at what lies under `removed`: the nearest part on the body, backdrop off it."""
    rest = ~removed & is_any(layout, (Part.UPPER, Part.LOWER, Part.ARMS, Part.LEGS))
    beneath = spread(layout, rest) if rest.any() else np.zeros_like(layout)
    beneath[zones.throat & (zones.depth < (NAPE if from_behind(zones.pose) else 0))] = Part.FACE
    on_body = zones.flesh | (spread(layout, ~removed) != Part.BACKGROUND) & (zones.trunk | zones.legs(0.18))
    return np.where(removed, beneath * on_body, layout)


def with_whole_limbs(layout: np.ndarray, zones: BodyZones) -> np.ndarray:
    """`layout` with no break in an arm or leg whose joints are seen: the aligner loses limbs in unusual poses."""
    bones = [list(zones.points[list(bone)]) for bone in LIMB_BONES if zones.pose.seen[list(bone)].all()]
    missing = zones.strokes(THINNEST_LIMB, *bones) & (layout == Part.BACKGROUND)
    return np.where(missing, spread(layout, is_any(layout, (*GARMENTS, Part.ARMS, Part.LEGS))), layout)


def _in_front(layout: np.ndarray, part: Part, zones: BodyZones) -> np.ndarray:
    """The person's face and hands, which nothing is drawn over."""
    face = (layout == Part.FACE) & (shrunk(zones.head, 0.07 * zones.torso) if part == Part.HAIR else zones.head)
    if part != Part.HAIR:
        face |= (layout == Part.FACE) & (zones.depth < -1.5 * COLLAR)
    return face | ((layout == Part.ARMS) & zones.hands)


def _fitted(donor: np.ndarray, layout: np.ndarray, part: Part, zones: BodyZones) -> np.ndarray:
    """The donor's layout on the person's own outline, except where a skirt or hair has a shape of its own."""
    body, donor_body = layout != Part.BACKGROUND, donor != Part.BACKGROUND
    # The donor's other parts matter only as far as they show where this one ends.
    offered = spread(donor, is_any(donor, (part, *_BENEATH[part])) & donor_body)
    if part == Part.HAIR:
        return offered * donor_body
    not_sleeve = ~zones.arms(0.2) | (part != Part.UPPER)
    # The old part's hood or skirt gets no slack, or the new part would inherit it.
    own_shape = (zones.depth < 0) | ((layout == part) & (zones.depth > SEAT) & not_sleeve)
    near_donor = np.where(own_shape, donor_body, grown(donor_body, SLACK * zones.torso))
    inside = body & (near_donor | zones.flesh | zones.legs(0.09))
    hanging = (donor == part) & not_sleeve
    if (hanging & (zones.depth > SEAT)).sum() > SPECK * zones.torso**2:
        # It widens from the person's own hips to its full cut.
        inside |= hanging & (distance_to(body) <= (zones.depth - HIP_LINE) * FLARE * zones.torso)
    return offered * inside


def with_part(layout: np.ndarray, donor: np.ndarray, part: Part, zones: BodyZones) -> np.ndarray:
    """`layout` wearing `part` as it lies in `donor`, the donor's layout in the same pose."""
    if part != Part.HAIR:
        donor = without(donor, (donor == Part.HAIR) & ~zones.head, zones)
    offered = _fitted(donor, layout, part, zones)
    gained = (offered == part) & is_any(layout, _BENEATH[part]) & ~_in_front(layout, part, zones)
    if part == Part.LOWER:
        gained &= zones.depth > WAIST
    elif part == Part.SHOES:
        gained &= ~zones.trunk
    result = np.where(gained, part, np.where(layout == part, offered, layout)).astype(np.uint8)

    changed = result != layout
    stray = np.zeros_like(changed)
    for label in (part, *_BENEATH[part]):
        stray |= specks(result == label, SPECK * zones.torso**2)
    stray &= changed | ((layout == part) & (result == part))
    result = spread(result, ~stray)
    # A hand that was in a pocket stays there: the donor's would be a patch of skin on the body.
    new_skin = (result == Part.ARMS) & (layout != Part.ARMS) & zones.trunk
    joined = joined_to((result == Part.ARMS) & ~(new_skin & zones.hands), ~zones.trunk)
    result = np.where(new_skin & ~joined, spread(result, is_any(result, GARMENTS)), result)
    return closed(result, ~is_any(layout, (*SKIN, Part.BACKGROUND)), zones)
