"""The neck that an old collar hid. Layouts hold `Part` values, and lengths are in torsos."""

import numpy as np

from ..people.masks import grown, is_any, ramp
from ..people.parts import Part
from ..people.rig import Rig

THROAT, NAPE = (-0.36, -0.08), -0.22  # depths: where its sides are looked for, and where they start to slope
HALF_WIDTHS, USUAL_HALF_WIDTH = (0.085, 0.19), 0.11
JAW, UNDER_JAW = -0.28, 0.125  # a depth; and the most half width, where a scarf leaves no more than that in view
REACH = 0.3  # along the shoulders
WIDENING, FLARE = 0.3, 0.2  # as a slope; and how much farther it curves out into the shoulders


def bare_neck(layout: np.ndarray, rig: Rig) -> np.ndarray:
    """A mask of the neck and the slopes of the shoulders, going on from where each side is last seen in `layout`."""
    zones, head = rig.zones, (rig.head - rig.neck) / rig.spine
    depth = zones.depth
    offsets = zones.across - depth.clip(None, 0) * head.imag / max(-head.real, 0.2)
    edge = (layout == Part.FACE) & grown(is_any(layout, (Part.BACKGROUND, Part.HAIR)), 1)
    edge &= (depth > THROAT[0]) & (depth < THROAT[1])
    neck = np.abs(zones.across) < REACH
    for outwards in (offsets, -offsets):
        top, width = NAPE, USUAL_HALF_WIDTH
        if (side := edge & (outwards > 0)).any():
            top = depth[side].max()
            width = outwards[side & (depth > top - 2 / rig.torso)].max().clip(*HALF_WIDTHS)
        if top < JAW:
            top, width = NAPE, min(width, UNDER_JAW)
        neck &= outwards < width + WIDENING * (depth - top).clip(0) + FLARE * ramp(depth, (top, 0)) ** 2
    return neck
