"""Cutting a parsing into the pieces of a puppet. Maps are [height, width], and lengths are in torsos."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..people.masks import grown, is_any
from ..people.parts import Part
from ..people.rig import ARMS, CHAINS, LEGS, Piece, Rig
from ..people.zones import HAND_RADIUS, HIP_LINE, TRUNK_RADIUS
from .dresses import is_skirt

NOBODY, OUTSIDE = len(Piece), len(Piece) + 1
SLEEVE_RADIUS, WIDEST_SLEEVE, CUFF = 0.11, 0.3, 0.15
EDGE = 1.5  # pixels that the photo's edge may tinge
STATIONS = 8  # points on a bone at which to look for a sleeve


def _distance(points: np.ndarray, line: list[complex]) -> np.ndarray:
    """From each point to the nearest on a broken line."""
    nearest = np.full(len(points), np.inf, np.float32)
    for start, end in pairwise(np.array(line, np.complex64)):
        length = max(abs(end - start), np.float32(1e-3))
        local = (points - start) * (np.conj(end - start) / length if end != start else 1)
        nearest = np.minimum(nearest, (local.real - local.real.clip(0, length)) ** 2 + local.imag**2)
    return np.sqrt(nearest)


def _sleeve(parsing: np.ndarray, rig: Rig, arm: Piece) -> list[complex]:
    """The arm's line, from the shoulder to where skin first shows."""
    shoulder, elbow, wrist, fingers = rig.limb(arm)
    line = np.concatenate([np.linspace(shoulder, elbow, STATIONS), np.linspace(elbow, wrist, STATIONS)])
    line = np.append(line, wrist + CUFF * (fingers - wrist))
    height, width = parsing.shape
    bare = parsing[line.imag.clip(0, height - 1).astype(int), line.real.clip(0, width - 1).astype(int)] == Part.ARMS
    last = max(int(bare.argmax()) - 1, 1) if bare.any() else len(line) - 1
    return [shoulder, line[last]] if last < STATIONS else [shoulder, elbow, line[last]]


def cut(parsing: np.ndarray, rig: Rig, lacks: Sequence[Piece] = (), *, in_trousers: bool = False) -> np.ndarray:
    """The `Piece` that each pixel belongs to, or `NOBODY`.

    The parsing `lacks` those arms. Unless it is known to be `in_trousers`, its outline tells.
    """
    zones, body = rig.zones, parsing != Part.BACKGROUND
    points, parts, depth = rig.pixels[body], parsing[body], zones.depth[body]
    to_arms, to_legs = (np.array([_distance(points, rig.limb(limb)) for limb in pair]) for pair in (ARMS, LEGS))
    to_sleeves = np.array([_distance(points, _sleeve(parsing, rig, arm)) for arm in ARMS]) / rig.torso
    to_trunk = _distance(points, [rig.neck, rig.hips + rig.spine]) / rig.torso - TRUNK_RADIUS

    owners = np.full(len(points), Piece.TRUNK, np.uint8)
    on_leg = is_any(parts, (Part.LEGS, Part.SHOES))
    if in_trousers or not is_skirt(parsing, zones):
        on_leg |= (parts == Part.LOWER) & (depth > HIP_LINE)
    owners[on_leg] = np.take(LEGS, to_legs.argmin(0))[on_leg]
    past_sleeve = to_sleeves.min(0) - SLEEVE_RADIUS
    on_sleeve = (parts == Part.UPPER) & (past_sleeve < to_trunk.clip(0, WIDEST_SLEEVE - SLEEVE_RADIUS))
    to_forearms = np.min([_distance(points, rig.limb(arm)[1:]) for arm in ARMS], 0) / rig.torso
    on_sleeve &= ~(zones.core | zones.chest)[body] | (
        to_forearms < SLEEVE_RADIUS
    )  # an upper arm there is behind the chest
    owners[on_sleeve] = np.take(ARMS, to_sleeves.argmin(0))[on_sleeve]
    on_arm = (parts == Part.ARMS) & (
        (to_arms.min(0) < WIDEST_SLEEVE * rig.torso) | (depth > HIP_LINE)
    )  # a bare midriff is `ARMS` too
    owners[on_arm] = np.take(ARMS, to_arms.argmin(0))[on_arm]
    to_hands = np.array([_distance(points, rig.limb(arm)[2:]) for arm in ARMS]) / rig.torso
    on_hand = (parts == Part.FACE) & (to_hands.min(0) < HAND_RADIUS)  # near the neck, a hand is taken for it
    owners[on_hand] = np.take(ARMS, to_hands.argmin(0))[on_hand]
    owners[is_any(owners, lacks)] = Piece.TRUNK
    # Bare shoulders count as face, but move with the body.
    on_head = (parts == Part.FACE) & (depth < 0) & grown(zones.head | zones.throat, 0.05 * rig.torso)[body]
    owners[on_head | (parts == Part.HAIR)] = Piece.HEAD

    result = np.full(parsing.shape, NOBODY, np.uint8)
    result[body] = owners
    return result


class Figure:
    """A source's parsing, cut into pieces."""

    def __init__(
        self,
        parsing: np.ndarray,
        rig: Rig,
        *,
        is_other_side: bool = False,
        lacks: Sequence[Piece] = (),
        in_trousers: bool = False,
    ) -> None:
        self.parsing, self.rig, self.is_other_side, self.lacks = parsing, rig, is_other_side, lacks
        self._in_trousers = in_trousers

    @cached_property
    def owners(self) -> np.ndarray:
        """As `cut` gives them, or `OUTSIDE` past those edges of the photo that cut the body."""
        x, y, (left, top, right, bottom) = self.rig.pixels.real, self.rig.pixels.imag, self.rig.picture
        owners, body = (
            cut(self.parsing, self.rig, self.lacks, in_trousers=self._in_trousers),
            self.parsing != Part.BACKGROUND,
        )
        for inset in (x - left, y - top, right - x, bottom - y):
            if (inset[body] < EDGE).any():
                owners[inset < 0] = OUTSIDE
        return owners

    @property
    def lower_edge(self) -> float:
        """Of the photo, or of the window if that ends first."""
        return min(self.rig.picture.bottom, len(self.parsing))

    @cached_property
    def is_half_length(self) -> bool:
        """Whether the photo cuts the body off above the knees."""
        last_rows = self.parsing[max(int(self.lower_edge - 2 * EDGE), 0) :]
        return not self.rig.zones.shows_knees and bool(last_rows.any())

    @cached_property
    def stages(self) -> dict[Piece, np.ndarray]:
        return {piece: np.sum(self.rig.bends(self.rig.limb(piece)), 0) for piece in CHAINS}
