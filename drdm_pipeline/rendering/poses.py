"""Poses: relaxed studio ones, and as extras more gestures, grips and `stances`. Angles are radians."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from .dice import Dice
from .extras import Extras
from .rotations import rotate, rotation, swing, unit
from .skeleton import SIDES, Bone, Landmark, Side
from .stances import Stance
from .wardrobe import Figure

X_AXIS, Y_AXIS, Z_AXIS = (1, 0, 0), (0, 1, 0), (0, 0, 1)

LIVELY_SHARE = 0.15
LIVELY_SPREAD = 2.5
SEATED_SHARE = 0.05
MATCHING_ARMS_SHARE = 0.5
GLANCE_AT_CAMERA_SHARE = 0.55

# Turn from the camera -> odds: front, three-quarter, profile, back and three-quarter back.
YAW_ODDS = {0: 0.46, 0.6: 0.135, -0.6: 0.135, 1.3: 0.06, -1.3: 0.06, math.pi: 0.09, 2.5: 0.03, -2.5: 0.03}


class Gesture(NamedTuple):
    """Where an arm points, as (outward, up, forward) from the chest. `spread` scales the jitter round that."""

    odds: float
    upper_arm: tuple[float, float, float]
    forearm: tuple[float, float, float]
    spread: float = 1.0


GESTURES = {
    "hanging": Gesture(0.5, (0.13, -1, -0.03), (0.1, -1, 0.22)),
    "hand on hip": Gesture(0.1, (0.62, -0.75, -0.3), (-0.45, -0.75, 0.5)),
    "across the waist": Gesture(0.07, (0.18, -1, 0.3), (-0.85, 0, 0.5)),
    "hand to chin": Gesture(0.07, (0.2, -1, 0.3), (-0.25, 0.85, 0.5)),
    "behind the back": Gesture(0.04, (0.2, -1, -0.3), (-0.5, -0.8, -0.1)),
    "outstretched": Gesture(0.06, (1, -0.15, 0.1), (1, 0, 0.25), spread=3.0),
    "hand to head": Gesture(0.05, (0.75, 0.6, 0.25), (-0.45, 0.85, 0)),
    "hand in pocket": Gesture(0.11, (0.3, -1, -0.2), (-0.2, -0.9, 0.5)),
}
GESTURE_ODDS = [gesture.odds for gesture in GESTURES.values()]
EXTRA_GESTURES = {
    "folded": Gesture(2, (0.12, -1, 0.45), (-1, 0.25, 0.3)),
    "holding a phone": Gesture(2, (0.12, -1, 0.1), (-0.35, 0.3, 1)),
    "on the lap": Gesture(1.5, (0.1, -1, 0.25), (-0.25, -0.5, 1)),
    "overhead": Gesture(1.5, (0.35, 1, 0.1), (0, 1, 0.1), spread=2.0),
    "waving": Gesture(1.5, (1, -0.25, 0.2), (0.15, 1, 0.2), spread=2.0),
    "reaching forward": Gesture(1, (0.2, -0.1, 1), (0, 0.1, 1), spread=2.0),
    "swung back": Gesture(1, (0.2, -0.8, -0.7), (0, -0.8, 0.6), spread=2.0),
}
ALL_GESTURES = [*GESTURES.values(), *EXTRA_GESTURES.values()]
HANGING = list(GESTURES).index("hanging")
EXTRA_GESTURE_SHARE, EXTRA_GESTURE_SHARE_IN_STANCE = 0.15, 0.4
# A share of hands leave their relaxed curl for anything from flat to a fist, and turn farther at the wrist.
EXPRESSIVE_HAND_SHARE = 0.5
FLAT_CURL, FIST_CURL = -0.15, 1.45

Rotations = dict[Bone, Tensor]  # each [count, 3, 3], in the world's frame


def draw_pose(dice: Dice, extras: Extras, figure: Figure) -> Tensor:
    """Each bone's rotation from rest in the world's frame, [count, bones, 3, 3]."""
    pivots, stance = figure.pivots, Stance.draw(extras, figure.skirted)
    extra_odds = [each.odds for each in EXTRA_GESTURES.values()]
    shared_extra = extras.choose(extra_odds)
    gesturing = extras.granted(EXTRA_GESTURE_SHARE) | (stance.taken & extras.chance(EXTRA_GESTURE_SHARE_IN_STANCE))
    spread = dice.either(LIVELY_SHARE, LIVELY_SPREAD, 1.0)
    seated = dice.chance(SEATED_SHARE)
    shared_gesture = dice.choose(GESTURE_ODDS)
    bones = _trunk(dice, spread, stance.stoop)
    for side in SIDES:
        gesture = dice.either(MATCHING_ARMS_SHARE, shared_gesture, dice.choose(GESTURE_ODDS))
        extra = len(GESTURES) + extras.either(MATCHING_ARMS_SHARE, shared_extra, extras.choose(extra_odds))
        carries = figure.carrying == side.sign
        gesture = torch.where(carries, HANGING, torch.where(gesturing, extra, gesture))
        bones |= _arm(dice, pivots, side, bones[Bone.CHEST], gesture[:, 0], spread)
        bones |= _hand(dice, extras, pivots, side, bones[side.forearm], carries)
        bones |= _leg(dice, pivots, side, bones[Bone.PELVIS], seated, spread, stance)
    return torch.stack([bones[bone] for bone in Bone], 1)


def _trunk(dice: Dice, spread: Tensor, stoop: Tensor) -> Rotations:
    vertical = dice.constant(Y_AXIS)
    yaw = dice.constant(list(YAW_ODDS))[dice.choose(list(YAW_ODDS.values()))] + dice.normal(0.2)
    lean = dice.normal(0.04, channels=3) * spread.sqrt()
    turn = rotation(lean) @ rotation(yaw * vertical)
    bones = {Bone.PELVIS: turn}
    spine = (Bone.LOWER_SPINE, Bone.MIDDLE_SPINE, Bone.CHEST)
    bend = stoop / len(spine) * dice.constant(X_AXIS)
    for bone in spine:
        bones[bone] = turn = turn @ rotation(dice.normal(0.04, channels=3) * spread + bend)

    nod_turn_tilt = dice.normal(1, channels=3) * dice.constant((0.08, 0.2, 0.06)) + dice.constant((0.02, 0, 0))
    glance = dice.chance(GLANCE_AT_CAMERA_SHARE) * -0.3 * yaw.clamp(-1.4, 1.4)
    half_look = rotation(nod_turn_tilt + glance * vertical)  # the neck and the head each take half
    bones[Bone.NECK] = bones[Bone.CHEST] @ half_look
    bones[Bone.HEAD] = bones[Bone.NECK] @ half_look
    return bones


def _arm(dice: Dice, pivots: Tensor, side: Side, chest: Tensor, gesture: Tensor, spread: Tensor) -> Rotations:
    table = pivots.new_tensor([(*each.upper_arm, *each.forearm, each.spread) for each in ALL_GESTURES])
    upper_arm, forearm, gesture_spread = table[gesture].split(3, dim=1)
    upper_arm = upper_arm + dice.normal(0.07, channels=3) * spread * gesture_spread
    forearm = forearm + dice.normal(0.12, channels=3) * spread * gesture_spread
    upper_arm[:, 0].clamp_(min=0.1)  # keep the elbow out of the ribs

    shrug = 0.2 * (unit(upper_arm)[:, 1:2] + 0.8)  # the shoulder rises with the arm
    shoulder, elbow = _aim_limb(pivots, side, side.arm, upper_arm, forearm)
    return {
        side.clavicle: chest @ rotation(side.sign * shrug * dice.constant(Z_AXIS)),
        side.upper_arm: chest @ shoulder,
        side.forearm: chest @ elbow,
    }


def _hand(dice: Dice, extras: Extras, pivots: Tensor, side: Side, forearm: Tensor, carries: Tensor) -> Rotations:
    expressive = extras.granted(EXPRESSIVE_HAND_SHARE)
    twist = unit(pivots[:, side.hand] - pivots[:, side.forearm]) * dice.normal(0.45)
    hand = forearm @ rotation((dice.normal(0.15, channels=3) + twist) * (1 + 0.5 * expressive))
    left_knuckles = unit(pivots[:, Landmark.LEFT_LITTLE_KNUCKLE] - pivots[:, Landmark.LEFT_INDEX_KNUCKLE])
    knuckles = left_knuckles * dice.constant((1, side.sign, side.sign))  # mirroring an axis flips y and z, not x
    angle = torch.where(expressive, extras.uniform(FLAT_CURL, FIST_CURL), dice.uniform(0.1, 0.8))
    curl = rotation(-torch.where(carries, FIST_CURL, angle) * knuckles)
    return {side.hand: hand, side.fingers: hand @ curl, side.fingertips: hand @ curl @ curl}


def _leg(
    dice: Dice, pivots: Tensor, side: Side, pelvis: Tensor, seated: Tensor, spread: Tensor, stance: Stance
) -> Rotations:
    stride = dice.normal(0.12) * spread + 0.04
    straddle = dice.normal(0.06) * spread + 0.005
    knee_bend = dice.uniform() ** 4 * 0.7 * spread
    lap = seated * dice.uniform(1, 5)
    down = -torch.ones_like(stride)
    thigh = torch.cat([straddle + 0.1 * seated, down, stride + 0.4 * knee_bend + lap], 1)
    calf = torch.cat([straddle + dice.normal(0.06) - 0.03, down, stride - knee_bend - 0.08], 1)
    hip, knee = _aim_limb(pivots, side, side.leg, *stance.leg(side, thigh, calf))

    toes_out = rotation(side.sign * dice.uniform(-0.1, 0.6) * dice.constant(Y_AXIS))
    heel_lift = rotation(dice.uniform(0, 0.8) * dice.constant(X_AXIS))
    # A standing foot stays level with the floor; in a stance it may be in the air, and follows the calf.
    foot = torch.where(stance.taken[..., None], pelvis @ knee, pelvis) @ toes_out @ heel_lift
    return {side.thigh: pelvis @ hip, side.calf: pelvis @ knee, side.foot: foot}


def _aim_limb(
    pivots: Tensor, side: Side, limb: tuple[Bone, ...], upper: Tensor, lower: Tensor
) -> tuple[Tensor, Tensor]:
    """Rotations that point a limb's first two bones along `upper` and `lower`, [count, (outward, up, forward)]."""
    root, middle, end = (pivots[:, bone] for bone in limb[:3])
    mirror = pivots.new_tensor((side.sign, 1, 1))
    first = swing(middle - root, upper * mirror)
    return first, swing(rotate(first, end - middle), lower * mirror) @ first
