"""A body in one pose, as the pieces of a flat puppet and the frames that they lie in.

Points are complex numbers, x + iy in pixels, and lengths are in torsos. Maps are [height, width].
"""

from enum import IntEnum
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .anatomy import HAND, facing, from_behind, head_centre, head_turn
from .framing import Box, within
from .joints import ARM_CHAINS, LEG_CHAINS, SHOULDERS
from .masks import ramp
from .resampling import whole
from .zones import BodyZones


class Piece(IntEnum):
    """From back to front. A skirt or the tails of a coat belong to the trunk."""

    RIGHT_LEG = 0
    LEFT_LEG = 1
    TRUNK = 2
    RIGHT_ARM = 3
    LEFT_ARM = 4
    HEAD = 5


LEGS, ARMS = (Piece.RIGHT_LEG, Piece.LEFT_LEG), (Piece.RIGHT_ARM, Piece.LEFT_ARM)
CHAINS = dict(zip((*LEGS, *ARMS), (*LEG_CHAINS, *ARM_CHAINS), strict=True))
OTHER = dict(zip((*LEGS, *ARMS), (*LEGS[::-1], *ARMS[::-1]), strict=True))

# Along a limb, where its root, middle and end joints begin and finish bending.
BENDS = ((-0.02, 0.3), (-0.12, 0.12), (-0.06, 0.04))
TRUNK_STIFFNESS = 0.6  # added to both widths, so that the trunk keeps its own more than it takes the pose's
SKIRT_WIDTH = 0.9
IN_PROFILE, LOOKING_ASIDE = 0.22, 0.4  # between the shoulders; and a `head_turn` that tells which way they face


def unit(vector: complex) -> complex:
    return vector / abs(vector) if abs(vector) > 1e-6 else 1j


def dot(points: np.ndarray, vector: complex) -> np.ndarray:
    return points.real * np.float32(vector.real) + points.imag * np.float32(vector.imag)


class Frame(NamedTuple):
    origin: complex
    along: complex
    across: complex

    @classmethod
    def of_bone(cls, origin: complex, along: complex, width: float) -> "Frame":
        return cls(origin, along if abs(along) > 1e-3 else 1e-3j, -1j * unit(along) * width)

    def onto(self, other: "Frame", points: np.ndarray) -> np.ndarray:
        """`points` under the affine map that takes this frame to `other`."""
        area = (self.along.conjugate() * self.across).imag
        offsets = points - np.complex64(self.origin)
        along, across = dot(offsets, -1j * self.across / area), dot(offsets, 1j * self.along / area)
        return np.complex64(other.origin) + along * np.complex64(other.along) + across * np.complex64(other.across)


class Rig:
    """`picture` is the part of the zones' pixels that the photo or result covers."""

    def __init__(self, zones: BodyZones, picture: Box) -> None:
        self.zones, self.picture, self.torso = zones, picture, zones.torso
        self.joints = [complex(*point) for point in zones.points]
        self.neck, self.hips, self.head = (complex(*each) for each in (zones.neck, zones.hips, head_centre(zones.pose)))
        spine = self.hips - self.neck
        self.spine = unit(spine) * max(abs(spine), 0.1 * self.torso)
        right, left = (self.joints[joint] for joint in SHOULDERS)
        # Their width as the real part and their slope as the imaginary, as if the spine were upright.
        shoulders = (left - right) * (-1 if from_behind(zones.pose) else 1) / (-1j * unit(spine))
        self.shoulders = complex(max(shoulders.real, 0), shoulders.imag)

    def trunk(self, torso: float, side: int) -> Frame:
        return Frame(self.neck, self.spine, -1j * side * unit(self.spine) * (self.shoulders + TRUNK_STIFFNESS * torso))

    def skirt(self, torso: float, side: int) -> Frame:
        """It hangs between the knees, and widens as they part."""
        right, left = (self.limb(leg)[1] for leg in LEGS)
        drop = (right + left) / 2 - self.hips + 0.3 * self.spine
        return Frame.of_bone(self.hips, drop, side * (abs(left - right) + SKIRT_WIDTH * torso))

    @cached_property
    def pixels(self) -> np.ndarray:
        return whole(self.zones.size).centres

    def limb(self, piece: Piece) -> list[complex]:
        """Root, middle and end joints, then the fingertips or sole."""
        root, middle, end = (self.joints[joint] for joint in CHAINS[piece])
        heading = unit(end - middle) if piece in ARMS else unit(unit(end - middle) + 1j)  # feet stay near level
        return [root, middle, end, end + heading * HAND * self.torso]

    def bends(self, limb: list[complex]) -> list[np.ndarray]:
        """For each joint of a limb, 0 above it and 1 below."""
        headings = [unit(tip - origin) for origin, tip in pairwise(limb)]
        normals = [headings[0], unit(headings[0] + headings[1]), headings[2]]
        root, middle, end = (
            ramp(dot(self.pixels - np.complex64(joint), normal / self.torso), limits)
            for joint, normal, limits in zip(limb, normals, BENDS, strict=False)
        )
        return [np.maximum(root, middle), middle, end * middle]

    def is_guess(self, piece: Piece) -> list[bool]:
        """For the upper and lower bone: whether it has a joint that should be in view but was not found."""
        pose = self.zones.pose
        guessed = ~pose.seen & within(self.zones.completed, self.picture.grown(-0.2 * self.torso))
        root, middle, end = guessed[list(CHAINS[piece])]
        return [bool(root or middle), bool(middle or end)]

    @property
    def far_arm(self) -> Piece | None:
        """The one beyond the body, if that is side on."""
        pose = self.zones.pose
        turn = head_turn(pose) or 0
        if abs(facing(pose)) > IN_PROFILE or abs(turn) < LOOKING_ASIDE or not pose.seen[list(SHOULDERS)].all():
            return None
        return Piece.LEFT_ARM if turn > 0 else Piece.RIGHT_ARM

    @property
    def shins_cross(self) -> bool:
        """One then hides part of the other, unless the ankles were only mixed up."""
        right, left = (self.limb(leg) for leg in LEGS)
        return (right[1] - left[1]).real * (right[2] - left[2]).real < 0
