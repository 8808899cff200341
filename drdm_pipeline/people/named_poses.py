"""A dozen ready-made poses, seen from the front, built from the angles of their limbs."""

from typing import NamedTuple

import numpy as np

from ..errors import InputError
from . import anatomy
from .joints import ARM_CHAINS, LEG_CHAINS, NUM_JOINTS, Joint
from .pose import Pose

CANVAS = (528, 768)
TORSO = 178.0  # pixels; raised hands and a wide stance both stay on the canvas
FLOOR = 696.0  # where the lower ankle lies

# Each limb's two angles in degrees: 0 hangs down, 90 points away from the body, negative crosses it.
Limb = tuple[float, float]


class Stance(NamedTuple):
    arms: tuple[Limb, Limb]  # right, left
    legs: tuple[Limb, Limb] = ((-1, -2), (-1, -2))
    lean: float = 0.0  # degrees, towards the person's left
    shins: tuple[float, float] = (1.0, 1.0)  # how long each looks; shorter points away from the camera


HANGING, ON_HIP = (10, 4), (38, -38)
STANCES = {
    "standing": Stance((HANGING, HANGING)),
    "relaxed": Stance(((8, 0), (13, 8)), ((-3, -2), (9, 4)), lean=3),
    "walking": Stance(((16, 6), (8, -14)), ((-3, -3), (3, -9)), shins=(1.0, 0.74)),
    "hand-on-hip": Stance((HANGING, ON_HIP), ((5, 3), (-1, -1)), lean=-3),
    "hands-on-hips": Stance((ON_HIP, ON_HIP), ((3, 2), (3, 2))),
    "arms-crossed": Stance(((3, -104), (5, -88))),
    "waving": Stance(((52, 168), HANGING)),
    "arms-open": Stance(((32, 42), (32, 42)), ((2, 0), (2, 0))),
    "cheering": Stance(((135, 168), (135, 168)), ((4, 3), (4, 3))),
    "presenting": Stance((HANGING, (18, 88)), ((0, 0), (7, 4)), lean=-2),
    "legs-crossed": Stance((ON_HIP, HANGING), ((-4, -3), (-12, -22)), lean=2),
    "dancing": Stance(((125, 185), (42, 20)), ((-2, 0), (24, -8)), lean=7),
}
POSE_NAMES = tuple(STANCES)


def _heading(degrees: float, side: int) -> np.ndarray:
    return np.array([side * np.sin(np.radians(degrees)), np.cos(np.radians(degrees))])


def named_pose(name: str) -> Pose:
    if name not in STANCES:
        raise InputError(f"unknown pose {name!r}: choose from {', '.join(POSE_NAMES)}")
    stance = STANCES[name]
    up, across = _heading(180 - stance.lean, 1), _heading(90 - stance.lean, 1)
    points = np.zeros((NUM_JOINTS, 2))  # in torsos, from the middle of the hips
    neck = points[Joint.NECK] = up
    points[Joint.NOSE] = neck + 0.35 * up
    faces = ((Joint.RIGHT_EYE, Joint.RIGHT_EAR), (Joint.LEFT_EYE, Joint.LEFT_EAR))
    for index, side in enumerate((-1, 1)):
        (shoulder, elbow, wrist), (hip, knee, ankle), (eye, ear) = ARM_CHAINS[index], LEG_CHAINS[index], faces[index]
        points[eye] = neck + 0.42 * up + 0.06 * side * across
        points[ear] = neck + 0.39 * up + side * across * anatomy.HEAD_WIDTH / 2
        points[shoulder] = neck + side * across * anatomy.SHOULDER_WIDTH / 2
        points[elbow] = points[shoulder] + anatomy.UPPER_ARM * _heading(stance.arms[index][0], side)
        points[wrist] = points[elbow] + anatomy.FOREARM * _heading(stance.arms[index][1], side)
        points[hip] = side * anatomy.HIP_WIDTH / 2, 0
        points[knee] = points[hip] + anatomy.THIGH * _heading(stance.legs[index][0], side)
        points[ankle] = points[knee] + anatomy.SHIN * stance.shins[index] * _heading(stance.legs[index][1], side)
    points = points * TORSO + (CANVAS[0] / 2, FLOOR - points[:, 1].max() * TORSO)
    return Pose(np.column_stack([points, np.ones(NUM_JOINTS)]), CANVAS, is_ready_made=True)
