"""An arm or a leg as a ribbon round two bones. Points are complex numbers, in pixels.

A place on a limb is `along`, from 0 at its root through 1 at the middle joint to 2 at its end, and `across`, in
torsos from the bones, positive on the side that faces away from the body when the limb hangs.
"""

import cmath
from typing import NamedTuple

import cv2
import numpy as np

from .anatomy import HAND, from_behind
from .framing import Box
from .masks import ramp
from .rig import Piece, Rig, unit

# The places at which a limb is measured. They start above its root and run on past its end, for a cap and a cuff.
STATIONS = np.linspace(-0.25, 2.25, 61, dtype=np.float32)
TURNING = (0.75, 1.25)  # where `across` turns from one bone's to the other's
TIP_LENGTH = 0.87 * HAND  # fingers are seldom quite straight
RAISED = -0.3  # the sine of a hand's slope
FOLDED = 2.1  # radians
JOINT_REACH = 0.25  # torsos from the middle joint, within which a bent limb's surface stretches or bunches


class Limb(NamedTuple):
    root: complex
    middle: complex
    end: complex
    outward: complex  # what turns a bone's heading into one torso `across`

    @classmethod
    def of(cls, rig: Rig, piece: Piece) -> "Limb":
        is_left = (piece in (Piece.LEFT_ARM, Piece.LEFT_LEG)) != from_behind(rig.zones.pose)
        root, middle, end, _ = rig.limb(piece)
        return cls(root, middle, end, rig.torso * (-1j if is_left else 1j))

    @property
    def torso(self) -> float:
        return abs(self.outward)

    @property
    def bones(self) -> tuple[complex, complex]:
        upper, lower = (
            bone if abs(bone) > 1e-3 else 1e-3j for bone in (self.middle - self.root, self.end - self.middle)
        )
        return upper, lower

    @property
    def headings(self) -> tuple[complex, complex]:
        return unit(self.bones[0]), unit(self.bones[1])

    @property
    def is_folded(self) -> bool:
        """So sharply that its two halves overlap."""
        first, second = self.headings
        return abs(cmath.phase(second / first)) > FOLDED

    @property
    def lower_half(self) -> "Limb":
        """A straight limb that has its lower bone."""
        return self._replace(root=self.middle - self.bones[1])

    def box(self, radius: float) -> Box:
        """Round all its stations, out to `radius` torsos."""
        points = self.place(STATIONS, 0)
        return Box(points.real.min(), points.imag.min(), points.real.max(), points.imag.max()).grown(
            radius * self.torso
        )

    def place(self, along: np.ndarray | float, across: np.ndarray | float) -> np.ndarray:
        """The points at these places, which broadcast."""
        (upper, lower), (first, second), along = self.bones, self.headings, np.asarray(along)
        heading = first * np.exp(1j * np.angle(second / first) * ramp(along, TURNING))
        centre = self.middle + (along - 1) * np.where(along < 1, upper, lower)
        return centre.astype(np.complex64) + across * (heading * self.outward).astype(np.complex64)

    def locate(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The reverse of `place`, as `along` and `across`. Outside a bend, `across` is the distance from the joint."""
        (upper, lower), (first, second) = self.bones, self.headings
        offsets = points - np.complex64(self.middle)
        half_turn = first * np.exp(0.5j * np.angle(second / first))
        past_joint = (offsets * np.complex64(1 / half_turn)).real
        is_lower = past_joint > 0
        local = offsets * np.where(is_lower, np.complex64(1 / second), np.complex64(1 / first))
        overshoot = np.where(is_lower, local.real.clip(None, 0), local.real.clip(0))
        across = np.copysign(np.hypot(local.imag, overshoot), local.imag) / np.float32(self.outward.imag)
        # The two bones' own measures would jump where they meet.
        nearness = ramp(np.abs(offsets), (JOINT_REACH * self.torso, 0)) ** 0.5
        run = local.real + (past_joint - local.real) * nearness
        return 1 + run / np.where(is_lower, np.float32(abs(lower)), np.float32(abs(upper))), across

    def tip(self, heading: complex | None = None) -> "Tip":
        """Its hand or foot, which points on along the lower bone unless it has a `heading` of its own."""
        return Tip(self.end, unit(heading or self.bones[1]) * TIP_LENGTH * self.torso, self.outward.imag > 0)


class Tip(NamedTuple):
    """A hand or a foot, which moves in one piece."""

    joint: complex
    reach: complex  # from there to the fingertips or toes
    is_mirrored: bool

    @property
    def middle(self) -> complex:
        return self.joint + self.reach / 2

    @property
    def box(self) -> Box:
        return Box.around(self.middle, abs(self.reach))

    @property
    def is_raised(self) -> bool:
        return self.reach.imag < RAISED * abs(self.reach)

    def local(self, points: np.ndarray) -> np.ndarray:
        """In its own lengths: away from the joint as the real part, and towards the thumb as the imaginary."""
        offsets = (points - np.complex64(self.joint)) / np.complex64(self.reach)
        return offsets.conj() if self.is_mirrored else offsets

    def place(self, local: np.ndarray) -> np.ndarray:
        """The reverse of `local`."""
        return np.complex64(self.joint) + np.complex64(self.reach) * (local.conj() if self.is_mirrored else local)


def at_stations(values: np.ndarray, along: np.ndarray) -> np.ndarray:
    """`values`, one for each of the `STATIONS`, anywhere `along`."""
    return np.interp(along, STATIONS, values).astype(np.float32)


def between(first: float, last: float) -> np.ndarray:
    """A mask of the `STATIONS`."""
    return (first < STATIONS) & (last > STATIONS)


def carried_on(values: np.ndarray, known: np.ndarray, otherwise: float) -> np.ndarray:
    """`values` at the `known` stations, joined up between them and held beyond."""
    return np.interp(STATIONS, STATIONS[known], values[known]) if known.any() else np.full(len(STATIONS), otherwise)


def evened(values: np.ndarray, sigma: float) -> np.ndarray:
    """[stations, ...] smoothed over `sigma` stations."""
    columns = np.reshape(values, (len(STATIONS), -1)).astype(np.float32)
    return cv2.GaussianBlur(columns, (1, 0), 0, sigmaY=sigma, borderType=cv2.BORDER_REPLICATE).reshape(values.shape)
