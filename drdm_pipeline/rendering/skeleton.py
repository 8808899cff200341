"""The bones that move the body mesh. Left and right are the person's own."""

from enum import IntEnum
from typing import NamedTuple


class Bone(IntEnum):
    """A parent always comes before its children."""

    PELVIS = 0
    LOWER_SPINE = 1
    MIDDLE_SPINE = 2
    CHEST = 3
    NECK = 4
    HEAD = 5
    LEFT_CLAVICLE = 6
    LEFT_UPPER_ARM = 7
    LEFT_FOREARM = 8
    LEFT_HAND = 9
    LEFT_FINGERS = 10
    LEFT_FINGERTIPS = 11
    LEFT_THIGH = 12
    LEFT_CALF = 13
    LEFT_FOOT = 14
    RIGHT_CLAVICLE = 15
    RIGHT_UPPER_ARM = 16
    RIGHT_FOREARM = 17
    RIGHT_HAND = 18
    RIGHT_FINGERS = 19
    RIGHT_FINGERTIPS = 20
    RIGHT_THIGH = 21
    RIGHT_CALF = 22
    RIGHT_FOOT = 23


class Landmark(IntEnum):
    """Points stored after the bones' pivots. They follow the physique but move nothing."""

    LEFT_INDEX_KNUCKLE = 24
    LEFT_LITTLE_KNUCKLE = 25
    LEFT_EYE = 26
    RIGHT_EYE = 27


class Side(NamedTuple):
    """One arm and one leg. `sign` is that of x on this side."""

    sign: int
    clavicle: Bone
    upper_arm: Bone
    forearm: Bone
    hand: Bone
    fingers: Bone
    fingertips: Bone
    thigh: Bone
    calf: Bone
    foot: Bone

    @property
    def arm(self) -> tuple[Bone, ...]:
        return self.upper_arm, self.forearm, self.hand, self.fingers, self.fingertips

    @property
    def leg(self) -> tuple[Bone, ...]:
        return self.thigh, self.calf, self.foot


LEFT = Side(1, *(bone for bone in Bone if bone.name.startswith("LEFT_")))
RIGHT = Side(-1, *(bone for bone in Bone if bone.name.startswith("RIGHT_")))
SIDES = (LEFT, RIGHT)

# Each bone hangs from the one before it.
CHAINS = (
    (Bone.PELVIS, Bone.LOWER_SPINE, Bone.MIDDLE_SPINE, Bone.CHEST, Bone.NECK, Bone.HEAD),
    *((Bone.CHEST, side.clavicle, *side.arm) for side in SIDES),
    *((Bone.PELVIS, *side.leg) for side in SIDES),
)
