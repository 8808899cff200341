"""What stands in for the things that briefly trained networks cannot draw: limbs, crisp edges, a face, and strands."""

from typing import NamedTuple

import numpy as np

from ..people.anatomy import from_behind, head_turn
from ..people.joints import HEAD
from ..people.limbs import Tip
from ..people.masks import grown, is_any, shrunk
from ..people.parts import GARMENTS, Part
from ..people.rig import LEGS, Piece, Rig
from ..people.zones import BodyZones
from .arms import in_new_sleeves, lifted_arm
from .hands import with_stock_hands
from .heads import StockHead, with_stock_head
from .hips import Hips, hidden_hips, lacks_hips
from .legs import without_drawn_legs
from .lifting import LiftedLimb
from .motion import Moved
from .outfit import Outfit
from .overlays import Dressed, Overlay, in_front_of

BARED_DEPTH = 0.6  # below this, skin on the arms is left to the lifted limbs
FOREARM_REACH = 0.2  # torsos; likewise


class Bared(NamedTuple):
    """Masks."""

    skin: np.ndarray  # that a new part uncovers
    own_face: np.ndarray  # which is never painted over along with that


class Retouching(NamedTuple):
    outfit: Outfit  # with all its arms
    limbs: list[LiftedLimb]  # from back to front; they are not in the layout
    hands: list[Tip]  # of the other arms; nor are these
    overlays: list[Overlay]  # from back to front
    bared: Bared
    hips: Hips | None
    head: StockHead | None
    zones: BodyZones

    @property
    def torso(self) -> float:
        """Its length, in the window's pixels."""
        return self.zones.torso


def _copied_legs(layout: np.ndarray, own: Moved, shoes: np.ndarray, outfit: Outfit, *, keeps_pose: bool) -> np.ndarray:
    if keeps_pose:  # trousers that a coat hid must not take their lower half along, nor a new shoe the shin
        copied = (
            (layout == outfit.sources[0].parsing) | (layout == Part.LOWER) | shoes & (Part.LOWER not in outfit.cuts)
        )
    else:  # what was copied as a skirt may look like shorts in the layout
        copied = is_any(own.cutouts.pieces, (*LEGS, Piece.TRUNK)) if own.cutouts else np.zeros(layout.shape, bool)
    return copied & ~is_any(layout, outfit.cuts)


def _bared(layout: np.ndarray, before: np.ndarray, shoes: np.ndarray, outfit: Outfit, rig: Rig) -> Bared:
    zones, face = rig.zones, before == Part.FACE
    above = is_any(layout, (Part.FACE, Part.ARMS)) & grown(is_any(before, outfit.cuts), 1)
    above &= (zones.depth < BARED_DEPTH) & ~(zones.hands | zones.forearms(FOREARM_REACH) | zones.head & face)
    feet = (layout == Part.LEGS) & (before != Part.LEGS) & (shoes | grown(before == Part.SHOES, 2) & shoes.any())
    return Bared(above | feet, zones.head & shrunk(face, 1) | zones.eyes & face)


def retouched(
    dressed: Dressed, own: Moved, outfit: Outfit, rig: Rig, arms: tuple[Piece, ...], *, keeps_pose: bool
) -> tuple[np.ndarray, Retouching]:
    """The layout, which lacks these `arms`, with room for what is painted on it; and what that is.

    `own` is the wearer in their own clothes.
    """
    layout, overlays = dressed
    for arm in arms if Part.UPPER in outfit.cuts else ():
        layout = in_new_sleeves(layout, outfit, rig, arm, keeps_pose=keeps_pose)
    layout, hands = (layout, []) if keeps_pose else with_stock_hands(layout, own.cutouts, rig, arms)

    shoes = grown(dressed.room_of(Part.SHOES), 2)
    copied = _copied_legs(layout, own, shoes, outfit, keeps_pose=keeps_pose)
    layout, limbs = without_drawn_legs(layout, copied, outfit, rig, keeps_pose=keeps_pose, is_shod=bool(shoes.any()))

    face, pose = outfit.giver_of(Part.FACE), rig.zones.pose
    hides_face = from_behind(face.person.pose) or not face.person.pose.seen[list(HEAD)].any()
    shows_new_face = hides_face and head_turn(face.person.pose) is None and head_turn(pose) is not None
    turns_round = not keeps_pose and (face.faces_away_from(pose) or shows_new_face)
    layout, head = with_stock_head(layout, rig.zones) if turns_round else (layout, None)
    is_draped = bool(dressed.room_of(Part.UPPER).any())
    far_first = sorted(arms, key=lambda arm: arm != rig.far_arm)
    limbs += [lifted_arm(layout, outfit, rig, arm, keeps_pose=keeps_pose, is_draped=is_draped) for arm in far_first]
    overlays = [each._replace(in_front=each.in_front | in_front_of(each.part, layout, rig)) for each in overlays]
    bared = _bared(layout, own.layout, shoes, outfit, rig)
    lower, is_blend = outfit.giver_of(Part.LOWER), outfit.shares[:, Part.LOWER].max() < 1
    may_be_unseen = outfit.cuts.keys() & GARMENTS or (lacks_hips(lower) and not keeps_pose)
    hips = hidden_hips(layout, lower, rig) if may_be_unseen and not is_blend else None
    return layout, Retouching(outfit, limbs, hands, overlays, bared, hips, head, rig.zones)
