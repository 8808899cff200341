"""The opening of a top's neckline, where hair hides some of it. Lengths are in torsos."""

from typing import NamedTuple

import numpy as np

from ..people.masks import grown, joined_to, softened
from ..people.parts import Part
from ..people.zones import BodyZones

CHIN, NECK_BASE, DEEPEST = -0.2, -0.08, 0.6  # depths
NECK_HALF_WIDTH, MOST_OFF_CENTRE = 0.1, 0.08
EVENING = 0.03  # a sigma, along its edge
HEM = 2  # pixels past the skin at which cloth must show
SIDES = np.array([[-1], [1]])


class Opening(NamedTuple):
    mask: np.ndarray
    off_centre: float  # how far across the spine its middle lies


def neck_opening(parsing: np.ndarray, zones: BodyZones) -> Opening:
    """An edge that is hidden mirrors the other or, if that is hidden too, goes on up from where it last showed."""
    skin = joined_to((parsing == Part.FACE) & (zones.depth > CHIN) & (zones.depth < DEEPEST), zones.throat)
    if not skin.any():
        return Opening(skin, 0.0)
    outwards = np.stack([-zones.across, zones.across])
    ends = np.where(skin, outwards, -np.inf).argmax(2)  # [sides, rows], like all that follows
    rows, has_skin = np.arange(len(skin)), skin.any(1)
    reach = np.where(has_skin, zones.across[rows, ends] * SIDES, -np.inf)
    clear_cloth = (parsing == Part.UPPER) & ~grown(parsing == Part.HAIR, HEM)
    shows = has_skin & clear_cloth[rows, (ends + HEM * SIDES).clip(0, skin.shape[1] - 1)]

    both = shows.all(0)
    off_centre = np.median(reach[1, both] - reach[0, both]) / 2 if both.any() else 0.0
    off_centre = float(np.clip(off_centre, -MOST_OFF_CENTRE, MOST_OFF_CENTRE))
    mirrored = reach[::-1] + 2 * off_centre * SIDES
    neck = np.where(zones.depth[rows, ends[0]] < NECK_BASE, NECK_HALF_WIDTH, -np.inf)
    reach = np.where(shows, reach, np.maximum(np.maximum(reach, neck), mirrored))
    reach = np.maximum.accumulate(reach[:, ::-1], 1)[:, ::-1]  # it never narrows upwards
    inside = np.logical_and(*(outwards <= reach[..., None]))
    return Opening(softened(inside, EVENING * zones.torso) > 0.5, off_centre)
