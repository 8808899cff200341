"""A limb that cannot be copied as it is, and is lifted out of the layout to be painted as a layer of its own."""

from typing import NamedTuple

import numpy as np

from ..people.limbs import Limb, Tip
from ..people.parts import Part
from ..people.puppet import Puppet
from ..people.rig import Piece, Rig
from .profiles import Profile

TUCKED_IN = 0.08  # `along`: how far skin that stays goes on under a new hem


class LiftedLimb(NamedTuple):
    """In a shot's window."""

    piece: Piece
    limb: Limb
    profile: Profile
    cloth: Part  # that covers it
    tip: Tip | None  # unless the photo's stays in place
    fade: tuple[float, float]  # `along`, over which it takes over from the body that it joins
    in_front: np.ndarray  # a mask of the body that hides it
    armhole: float | None = None  # `along`, down to which it lies under the overlays
    is_held_up: bool = False  # an arm with its hand in the air, clear of the head and trunk


def moved_limb(puppet: Puppet, rig: Rig, piece: Piece) -> Limb:
    """In the pose of `rig`, at the scale of the person whom `puppet` takes there."""
    root, middle, end, _ = puppet.joints(piece)
    return Limb(root, middle, end, Limb.of(rig, piece).outward * puppet.torso / rig.torso)
