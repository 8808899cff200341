"""What stands in for the things that briefly trained networks cannot draw: limbs, a face, and strands of hair."""

from typing import NamedTuple

import numpy as np

from ..people.limbs import Tip
from ..people.masks import is_any
from ..people.parts import Part
from ..people.rig import LEGS, Piece, Rig
from .hands import with_stock_hands
from .heads import StockHead, with_stock_head
from .lifting import LiftedLimb, lifted_arm, with_bare_arms, without_drawn_legs
from .motion import Cutouts
from .outfit import Outfit


class Retouching(NamedTuple):
    outfit: Outfit  # with all its arms
    limbs: list[LiftedLimb]  # from back to front; they are not in the layout
    hands: list[Tip]  # of the other arms; nor are these
    head: StockHead | None
    torso: float  # its length, in the window's pixels


def retouched_pose(
    layout: np.ndarray, cutouts: Cutouts | None, outfit: Outfit, rig: Rig, arms: tuple[Piece, ...]
) -> tuple[np.ndarray, Retouching]:
    """The `layout` of a new pose, which lacks these `arms`, with room for what is painted on it; and what that is."""
    layout, hands = with_stock_hands(layout, cutouts, rig, arms)
    copied = np.zeros(layout.shape, bool) if cutouts is None else is_any(cutouts.pieces, LEGS)
    copied &= ~is_any(layout, outfit.cuts)
    layout, limbs = without_drawn_legs(layout, copied, outfit, rig, keeps_pose=False)
    turns_round = outfit.giver_of(Part.FACE).faces_away_from(rig.zones.pose)
    layout, head = with_stock_head(layout, rig.zones) if turns_round else (layout, None)
    limbs += [lifted_arm(layout, outfit, rig, arm, keeps_pose=False) for arm in arms]
    return layout, Retouching(outfit, limbs, hands, head, rig.torso)


def retouched_swap(
    layout: np.ndarray, outfit: Outfit, rig: Rig, arms: tuple[Piece, ...]
) -> tuple[np.ndarray, Retouching]:
    """The same for a person who stays as they are."""
    layout = with_bare_arms(layout, outfit, arms)
    copied = (layout == outfit.sources[0].parsing) & ~is_any(layout, outfit.cuts)
    layout, limbs = without_drawn_legs(layout, copied, outfit, rig, keeps_pose=True)
    limbs += [lifted_arm(layout, outfit, rig, arm, keeps_pose=True) for arm in arms]
    return layout, Retouching(outfit, limbs, [], None, rig.torso)
