"""The networks draw a hand as a stub, so one that cannot be copied gives way to a ready-made hand."""

from typing import NamedTuple

import numpy as np

from ..people.anatomy import facing, from_behind
from ..people.masks import is_any, spread
from ..people.parts import Part
from ..people.rig import ARMS, CHAINS, FACING_US, Piece, Rig, largest_step
from .cover import closed
from .cutting import NOBODY, cut
from .motion import Cutouts
from .sightlines import STEADY

# In hand lengths from the wrist: the box that holds a stub, and how much of it stays to join the arm.
STUB_LENGTH, STUB_RADIUS, JOINT = 1.45, 0.5, 0.12
LEAST_STUB = 0.08  # square hand lengths; with less, the hand is hidden or out of the picture
MOSTLY_COPIED = 0.4
SIZE = 0.87  # of a typical hand, since fingers are seldom quite straight
RAISED = -0.3  # the sine of a forearm's slope


class StockHand(NamedTuple):
    """Points are complex, in the pixels of a shot's window."""

    wrist: complex
    reach: complex  # from there to the fingertips
    is_mirrored: bool

    @property
    def is_raised(self) -> bool:
        return self.reach.imag < RAISED * abs(self.reach)

    def local(self, points: np.ndarray) -> np.ndarray:
        """In hand lengths: towards the fingertips as the real part, and towards the thumb as the imaginary."""
        offsets = (points - np.complex64(self.wrist)) / np.complex64(self.reach)
        return offsets.conj() if self.is_mirrored else offsets


def _stays_as_it_was(cutouts: Cutouts, arm: Piece, wrist: np.ndarray, torso: float) -> bool:
    """Whether the `wrist` pixels are copied and keep their place on the trunk, as with a hand in a pocket."""
    copied = wrist & (cutouts.pieces == arm)
    if not copied.any():
        return False
    trunk = cutouts.points[Piece.TRUNK]
    travel = np.abs(cutouts.points[arm] - trunk)[copied].mean() / np.median(largest_step(trunk)[copied])
    return bool(travel < STEADY * torso)


def with_stock_hands(layout: np.ndarray, cutouts: Cutouts | None, rig: Rig) -> tuple[np.ndarray, list[StockHand]]:
    """`layout` without its stubs, and the hands to paint there."""
    zones, claims = rig.zones, cut(layout, rig)
    copied = cutouts.pieces if cutouts else np.full_like(layout, NOBODY)
    hands, stubs = [], np.zeros(layout.shape, bool)
    for arm, other in (ARMS, ARMS[::-1]):
        _, _, wrist, tip = rig.limb(arm)
        hand = StockHand(wrist, SIZE * (tip - wrist), (arm == Piece.RIGHT_ARM) != from_behind(zones.pose))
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
        hands.append(hand._replace(wrist=complex(rig.pixels[joint].mean())) if joint.any() else hand)
        stubs |= stub & ~zones.strokes(0.07, list(zones.points[list(CHAINS[other])]))
    if not hands:
        return layout, hands
    beneath = spread(layout, ~is_any(claims, ARMS) & (layout != Part.ARMS))
    return closed(np.where(stubs, beneath, layout), stubs, zones), hands
