"""A donor's part as a layer of its own, which keeps the outline that it has in their photo."""

from typing import NamedTuple

import numpy as np

from ..people.masks import is_any
from ..people.parts import GARMENTS, Part
from ..people.rig import Rig
from .source import Source

CHIN, ARMPIT = 0.25, 0.4  # torsos from the head's centre; and a depth


class Overlay(NamedTuple):
    """Maps are [height, width], in a shot's window."""

    part: Part
    source: Source
    points: np.ndarray  # complex: where each pixel lies in the source's window
    room: np.ndarray  # a mask that it keeps within
    in_front: np.ndarray  # a mask of the body that hides it
    repeated: np.ndarray | bool = False  # where it goes on past the edge of their photo


class Dressed(NamedTuple):
    layout: np.ndarray  # of `Part` values; a part ends just inside its overlay, so that no other edge of it shows
    overlays: list[Overlay]  # from back to front

    def room_of(self, part: Part) -> np.ndarray:
        """A mask round its overlays, if it has any."""
        return np.any(
            [np.zeros(self.layout.shape, bool), *(each.room for each in self.overlays if each.part == part)], 0
        )


def in_front_of(part: Part, layout: np.ndarray, rig: Rig) -> np.ndarray:
    """What of `layout` an overlay of that `part` goes behind."""
    zones = rig.zones
    if part == Part.SHOES:
        return is_any(layout, GARMENTS)
    if part == Part.HAIR:
        return (layout == Part.ARMS) & zones.hands
    hides = (layout == Part.HAIR) | (layout == Part.ARMS) & (zones.hands | zones.arms() & (zones.depth > ARMPIT))
    if part == Part.LOWER:
        return hides | (layout == Part.UPPER)
    return hides | (layout == Part.FACE) & (np.abs(rig.pixels - rig.head) < CHIN * rig.torso)
