"""The networks draw a hand as a stub, so one that cannot be copied gives way to a ready-made hand."""

import numpy as np

from ..people.anatomy import facing
from ..people.limbs import Limb, Tip
from ..people.masks import is_any, spread
from ..people.parts import Part
from ..people.puppet import FACING_US, largest_step
from ..people.rig import ARMS, CHAINS, OTHER, Piece, Rig
from .cover import closed
from .cutting import NOBODY, cut
from .motion import Cutouts
from .sightlines import STEADY

# In hand lengths from the wrist: the box that holds a stub, and how much of it stays to join the arm.
STUB_LENGTH, STUB_RADIUS, JOINT = 1.45, 0.5, 0.12
LEAST_STUB = 0.08  # square hand lengths; with less, the hand is hidden or out of the picture
MOSTLY_COPIED = 0.4


def _stays_as_it_was(cutouts: Cutouts, arm: Piece, wrist: np.ndarray, torso: float) -> bool:
    """Whether the `wrist` pixels are copied and keep their place on the trunk, as with a hand in a pocket."""
    copied = wrist & (cutouts.pieces == arm)
    if not copied.any():
        return False
    trunk = cutouts.points[Piece.TRUNK]
    travel = np.abs(cutouts.points[arm] - trunk)[copied].mean() / np.median(largest_step(trunk)[copied])
    return bool(travel < STEADY * torso)


def with_stock_hands(
    layout: np.ndarray, cutouts: Cutouts | None, rig: Rig, lifted: tuple[Piece, ...]
) -> tuple[np.ndarray, list[Tip]]:
    """`layout` without its stubs, and the hands to paint there. It lacks the `lifted` arms."""
    if len(lifted) == len(ARMS):
        return layout, []
    zones, claims = rig.zones, cut(layout, rig, lifted)
    copied = cutouts.pieces if cutouts else np.full_like(layout, NOBODY)
    hands, stubs = [], np.zeros(layout.shape, bool)
    for arm in (arm for arm in ARMS if arm not in lifted):
        hand, other = Limb.of(rig, arm).tip(), OTHER[arm]
        local = hand.local(rig.pixels)
        own = ((layout == Part.ARMS) | (claims == arm)) & (np.abs(local.imag) < STUB_RADIUS) & (copied != other)
        stub = own & (local.real > JOINT) & (local.real < STUB_LENGTH)
        is_drawn = (stub & (layout == Part.ARMS) & (copied != arm)).sum() > LEAST_STUB * abs(hand.reach) ** 2
        if not (zones.pose.seen[CHAINS[arm][2]] and (is_drawn or facing(zones.pose) > FACING_US)):
            continue
        if (copied[stub] == arm).sum() > MOSTLY_COPIED * stub.sum():
            continue
        if cutouts and not is_drawn and _stays_as_it_was(cutouts, arm, np.abs(local) < 1, rig.torso):
            continue
        # The arm that is drawn may pass a little beside its keypoint.
        joint = own & (np.abs(local.real) < JOINT)
        hands.append(hand._replace(joint=complex(rig.pixels[joint].mean())) if joint.any() else hand)
        stubs |= stub & ~zones.strokes(0.07, list(zones.points[list(CHAINS[other])]))
    if not hands:
        return layout, hands
    beneath = spread(layout, ~is_any(claims, ARMS) & (layout != Part.ARMS))
    return closed(np.where(stubs, beneath, layout), stubs, zones), hands
