"""The networks draw a hand as a stub, so one that cannot be copied gives way to a ready-made hand."""

from typing import NamedTuple

import numpy as np

from ..people.anatomy import HAND, facing, from_behind
from ..people.masks import is_any, spread
from ..people.parts import Part
from ..people.rig import ARMS, CHAINS, FACING_US, Piece, Rig
from .cutting import cut

# In hand lengths from the wrist: the box that holds a stub, and how much of it stays to join the arm.
STUB_LENGTH, STUB_RADIUS, JOINT = 1.45, 0.5, 0.12
LEAST_STUB = 0.08  # square hand lengths; with less, the hand is hidden or out of the picture
MOSTLY_COPIED = 0.4
SIZE = 0.92  # of a typical hand, since fingers are seldom quite straight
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


def with_stock_hands(layout: np.ndarray, copied: np.ndarray, rig: Rig) -> tuple[np.ndarray, list[StockHand]]:
    """`layout` without its stubs, and the hands to paint there. `copied` is the `Piece` copied at each pixel."""
    hands, stubs, claims = [], np.zeros(layout.shape, bool), cut(layout, rig)
    for arm, other in (ARMS, ARMS[::-1]):
        _, _, wrist, tip = rig.limb(arm)
        hand = StockHand(wrist, SIZE * (tip - wrist), (arm == Piece.RIGHT_ARM) != from_behind(rig.zones.pose))
        local = hand.local(rig.pixels)
        own = ((layout == Part.ARMS) | (claims == arm)) & (np.abs(local.imag) < STUB_RADIUS) & (copied != other)
        stub = own & (local.real > JOINT) & (local.real < STUB_LENGTH)
        area = (HAND * rig.torso) ** 2
        is_copied = (stub & (copied == arm)).sum() > MOSTLY_COPIED * stub.sum()
        shows = (stub & (layout == Part.ARMS)).sum() > LEAST_STUB * area or facing(rig.zones.pose) > FACING_US
        if is_copied or not (shows and rig.zones.pose.seen[CHAINS[arm][2]]):
            continue
        # The arm that is drawn may pass a little beside its keypoint.
        joint = own & (np.abs(local.real) < JOINT)
        hands.append(hand._replace(wrist=complex(rig.pixels[joint].mean())) if joint.any() else hand)
        stubs |= stub & ~rig.zones.strokes(0.07, list(rig.zones.points[list(CHAINS[other])]))
    return np.where(
        stubs, spread(layout, ~is_any(claims, ARMS) & (layout != Part.ARMS)), layout
    ) if hands else layout, hands
