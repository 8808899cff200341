"""What stands in for the things that briefly trained networks cannot draw: limbs, a face, and strands of hair."""

from typing import NamedTuple

import numpy as np

from ..people.limbs import Tip
from ..people.masks import is_any
from ..people.parts import Part
from ..people.rig import LEGS, Piece, Rig
from .arms import in_new_sleeves, lifted_arm
from .hands import with_stock_hands
from .heads import StockHead, with_stock_head
from .legs import without_drawn_legs
from .lifting import LiftedLimb
from .motion import Cutouts
from .outfit import Outfit


class Retouching(NamedTuple):
    outfit: Outfit  # with all its arms
    limbs: list[LiftedLimb]  # from back to front; they are not in the layout
    hands: list[Tip]  # of the other arms; nor are these
    head: StockHead | None
    torso: float  # its length, in the window's pixels


def _copied_legs(layout: np.ndarray, cutouts: Cutouts | None, outfit: Outfit, *, keeps_pose: bool) -> np.ndarray:
    if keeps_pose:  # trousers that a coat hid must not take their lower half along
        copied = (layout == outfit.sources[0].parsing) | (layout == Part.LOWER)
    else:
        copied = is_any(cutouts.pieces, LEGS) if cutouts else np.zeros(layout.shape, bool)
    return copied & ~is_any(layout, outfit.cuts)


def retouched(
    layout: np.ndarray, cutouts: Cutouts | None, outfit: Outfit, rig: Rig, arms: tuple[Piece, ...], *, keeps_pose: bool
) -> tuple[np.ndarray, Retouching]:
    """`layout`, which lacks these `arms`, with room for what is painted on it; and what that is."""
    for arm in arms if Part.UPPER in outfit.cuts else ():
        layout = in_new_sleeves(layout, outfit, rig, arm, keeps_pose=keeps_pose)
    layout, hands = (layout, []) if keeps_pose else with_stock_hands(layout, cutouts, rig, arms)
    copied = _copied_legs(layout, cutouts, outfit, keeps_pose=keeps_pose)
    layout, limbs = without_drawn_legs(layout, copied, outfit, rig, keeps_pose=keeps_pose)
    turns_round = not keeps_pose and outfit.giver_of(Part.FACE).faces_away_from(rig.zones.pose)
    layout, head = with_stock_head(layout, rig.zones) if turns_round else (layout, None)
    limbs += [lifted_arm(layout, outfit, rig, arm, keeps_pose=keeps_pose) for arm in arms]
    return layout, Retouching(outfit, limbs, hands, head, rig.torso)
