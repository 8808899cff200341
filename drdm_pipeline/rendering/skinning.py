"""Moving a figure into a pose."""

from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor

from .body import BodyMesh
from .props import Prop
from .rotations import rotate
from .skeleton import CHAINS, LEFT, RIGHT, Bone, Landmark
from .wardrobe import Figure


@dataclass(frozen=True)
class PosedFigure:
    """People in the world's frame.

    vertices   [count, vertices, 3]
    pivots     [count, bones, 3]
    rotations  [count, bones, 3, 3]
    eyes       [count, (right, left), 3]
    """

    vertices: Tensor
    pivots: Tensor
    rotations: Tensor
    eyes: Tensor


def pose_figure(figure: Figure, rotations: Tensor, mesh: BodyMesh) -> PosedFigure:
    """Linear blend skinning by `rotations` [count, bones, 3, 3], with the pelvis held in place."""
    rest = figure.pivots[:, : len(Bone)]
    pivots = rest.clone()
    for chain in CHAINS:
        for parent, child in pairwise(chain):
            pivots[:, child] = pivots[:, parent] + rotate(rotations[:, parent], rest[:, child] - rest[:, parent])

    shifts = pivots - rotate(rotations, rest)
    transforms = torch.cat([rotations, shifts[..., None]], -1)
    blended = (mesh.bone_weights @ transforms.flatten(2)).unflatten(2, (3, 4))
    vertices = blended[..., 3]
    for axis in range(3):  # far quicker than one tiny matrix product a vertex
        vertices = vertices.addcmul(blended[..., axis], figure.vertices[..., axis, None])

    grip = torch.where(figure.carrying == LEFT.sign, pivots[:, LEFT.fingers], pivots[:, RIGHT.fingers])
    vertices[:, mesh.layer == Prop.HAND_BAG] += (grip - pivots[:, Bone.PELVIS])[:, None]

    rest_eyes = figure.pivots[:, [Landmark.RIGHT_EYE, Landmark.LEFT_EYE]]
    eyes = rotate(rotations[:, Bone.HEAD, None], rest_eyes) + shifts[:, Bone.HEAD, None]
    return PosedFigure(vertices, pivots, rotations, eyes)
