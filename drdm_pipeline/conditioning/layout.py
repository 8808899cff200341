"""Putting a donor's part, with its own cut, into a person's layout. Layouts are [height, width] of `Part` values."""

import numpy as np

from ..people.masks import grown, is_any, shrunk, specks, spread
from ..people.parts import GARMENTS, SKIN, Part
from ..people.zones import COLLAR, HIP_LINE, WAIST, BodyZones
from .cover import closed

SLACK = 0.06  # torsos by which two layouts of one body may differ without it meaning anything
SPECK = 0.012  # square torsos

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
    beneath[zones.throat & (zones.depth < 0)] = Part.FACE
    on_body = zones.flesh | (spread(layout, ~removed) != Part.BACKGROUND) & (zones.trunk | zones.legs(0.18))
    return np.where(removed, beneath * on_body, layout)


def _in_front(layout: np.ndarray, part: Part, zones: BodyZones) -> np.ndarray:
    """The person's face and hands, which nothing is drawn over."""
    face = (layout == Part.FACE) & (shrunk(zones.head, 0.07 * zones.torso) if part == Part.HAIR else zones.head)
    if part != Part.HAIR:
        face |= (layout == Part.FACE) & (zones.depth < -1.5 * COLLAR)
    return face | ((layout == Part.ARMS) & zones.hands)


def _fitted(offered: np.ndarray, layout: np.ndarray, part: Part, zones: BodyZones) -> np.ndarray:
    """The donor's layout on the person's own outline, except where a skirt or hair has a shape of its own."""
    body, donor_body = layout != Part.BACKGROUND, offered != Part.BACKGROUND
    if part == Part.HAIR:
        return offered
    # Above the shoulders there is no slack, or the new top would inherit the old one's hood or collar.
    near_donor = np.where(zones.depth < 0, donor_body, grown(donor_body, SLACK * zones.torso))
    inside = body & (near_donor | zones.flesh | zones.legs(0.1))
    flares = (offered == part) & (zones.depth > HIP_LINE) & ~zones.arms(0.2) & ~body & (part in GARMENTS)
    flares &= grown(shrunk(flares, SLACK * zones.torso), 3 * SLACK * zones.torso)
    return spread(offered, donor_body) * (inside | flares)


def with_part(layout: np.ndarray, donor: np.ndarray, part: Part, zones: BodyZones) -> np.ndarray:
    """`layout` wearing `part` as it lies in `donor`, the donor's layout in the same pose."""
    if part != Part.HAIR:
        donor = without(donor, (donor == Part.HAIR) & ~zones.head, zones)
    # The donor's other parts matter only as far as they show where this one ends.
    relevant = is_any(donor, (part, *_BENEATH[part]))
    donor = np.where(relevant, donor, spread(donor, relevant & (donor != Part.BACKGROUND)))
    offered = _fitted(donor, layout, part, zones)

    gained = (offered == part) & is_any(layout, _BENEATH[part]) & ~_in_front(layout, part, zones)
    if part == Part.LOWER:
        gained &= zones.depth > WAIST
    result = np.where(gained, part, np.where(layout == part, offered, layout)).astype(np.uint8)

    changed = result != layout
    stray = np.zeros_like(changed)
    for label in (part, *_BENEATH[part]):
        stray |= specks(result == label, SPECK * zones.torso**2)
    stray &= changed | ((layout == part) & (result == part))
    result = spread(result, ~stray)
    return closed(result, ~is_any(layout, (*SKIN, Part.BACKGROUND)), zones)
