"""Shells that the packed mesh lacks, built as it loads. `accessories` gives them each person's size and place."""

import math
from enum import IntEnum
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from .skeleton import Bone

SPOKES = 24
NEIGHBOURS = 24  # skin vertices whose change of shape a prop's vertex follows


class Prop(IntEnum):
    """These follow the `Layer`s, in value and in the order of their vertices."""

    TAILS = 9
    COLLAR = 10
    HAT = 11
    BUN = 12
    SHOULDER_BAG = 13
    HAND_BAG = 14


class Shell(NamedTuple):
    """As in `BodyMesh`, but `triangles` count from this shell's first vertex."""

    shapes: Tensor
    bone_weights: Tensor
    triangles: Tensor


# Profiles are rings from the top down: (y, half width, rear z, front z).
Profile = tuple[tuple[float, float, float, float], ...]

HAT_BAND_Y, HAT_BRIM_DROP, HAT_CENTRE_Z = 7.75, 0.1, 0.55
HAT_PROFILE = (
    (8.62, 0.01, 0.54, 0.56),
    (8.58, 0.4, 0.1, 1.0),
    (8.42, 0.72, -0.3, 1.38),
    (8.15, 0.9, -0.52, 1.6),
    (HAT_BAND_Y, 0.96, -0.6, 1.68),
    (HAT_BAND_Y - HAT_BRIM_DROP / 2, 0.97, -0.61, 1.69),
    (HAT_BAND_Y - HAT_BRIM_DROP, 0.98, -0.62, 1.7),
)
COLLAR_PROFILE = (
    (6.6, 0.62, -0.36, 0.86),
    (6.3, 0.58, -0.36, 0.86),
    (6.0, 0.64, -0.44, 0.88),
    (5.7, 0.92, -0.58, 0.96),
    (5.4, 1.12, -0.68, 1.12),
    (5.1, 1.15, -0.72, 1.32),
)
# Buns and bags have a radius of one about these centres.
BUN_CENTRE = (0.0, 7.6, -0.4)
SHOULDER_BAG_CENTRE = (1.7, 1.0, 0.2)
HAND_BAG_CENTRE = (0.0, 0.0, 0.0)
BALL_RINGS = 13
BOXINESS = 0.35  # an exponent: 1 is a ball and 0 a cube


def _rings(profile: Profile | Tensor, like: Tensor) -> Tensor:
    """[rings, spokes, 3]"""
    y, half_width, rear, front = torch.as_tensor(profile, device=like.device).T[..., None]
    turn = torch.arange(SPOKES, device=like.device) * (2 * math.pi / SPOKES)
    x, z = half_width * turn.sin(), (rear + front) / 2 + (front - rear) / 2 * turn.cos()
    return torch.stack(torch.broadcast_tensors(x, y, z), -1)


def _ball(centre: tuple[float, float, float], like: Tensor, exponent: float = 1.0) -> Tensor:
    from_top = torch.linspace(0, math.pi, BALL_RINGS, device=like.device)
    radius = from_top.sin()
    ball = _rings(torch.stack([from_top.cos(), radius, -radius, radius], 1), like)
    return ball.sign() * ball.abs() ** exponent + like.new_tensor(centre)


def _nearest(skin: Shell, points: Tensor) -> Tensor:
    """[points, neighbours] of skin vertices."""
    return torch.cdist(points, skin.shapes[:, 0]).topk(NEIGHBOURS, largest=False).indices


def _shell(rings: Tensor, offsets: Tensor, bone_weights: Tensor) -> Shell:
    """`offsets`, [vertices or 1, 13, 3], are the shapes to follow; `bone_weights` is [vertices or 1, bones]."""
    points = rings.flatten(0, 1)
    grid = torch.arange(len(points), device=points.device).view(rings.shape[:2])
    beside = grid.roll(-1, 1)
    quads = torch.stack([grid[:-1], grid[1:], beside[1:], beside[:-1]], -1).flatten(0, 1)
    shapes = torch.cat([points[:, None], offsets[:, 1:].expand(len(points), -1, -1)], 1)
    return Shell(shapes, bone_weights.expand(len(points), -1), torch.cat([quads[:, :3], quads[:, [0, 2, 3]]]))


def build_props(skin: Shell, skirt: Shell, pivot_shapes: Tensor) -> dict[Prop, Shell]:
    like = skin.shapes
    on_bone = F.one_hot(torch.arange(len(Bone), device=like.device)).float()[:, None]

    def skin_near(*points: tuple[float, float, float]) -> Tensor:
        return skin.shapes[_nearest(skin, like.new_tensor(points))].mean(1)

    hat, collar = _rings(HAT_PROFILE, like), _rings(COLLAR_PROFILE, like)
    under_hat, under_collar = (_nearest(skin, rings.flatten(0, 1)) for rings in (hat, collar))
    shoulder_bag, hand_bag = (_ball(centre, like, BOXINESS) for centre in (SHOULDER_BAG_CENTRE, HAND_BAG_CENTRE))
    return {
        Prop.TAILS: skirt,
        Prop.COLLAR: _shell(collar, skin.shapes[under_collar].mean(1), skin.bone_weights[under_collar].mean(1)),
        Prop.HAT: _shell(hat, skin.shapes[under_hat].mean(1), on_bone[Bone.HEAD]),
        Prop.BUN: _shell(_ball(BUN_CENTRE, like), skin_near(BUN_CENTRE), on_bone[Bone.HEAD]),
        Prop.SHOULDER_BAG: _shell(shoulder_bag, skin_near(SHOULDER_BAG_CENTRE), on_bone[Bone.PELVIS]),
        # It turns with the pelvis, so that it hangs straight down; skinning then carries it to the hand.
        Prop.HAND_BAG: _shell(hand_bag, pivot_shapes[Bone.PELVIS, None], on_bone[Bone.PELVIS]),
    }
