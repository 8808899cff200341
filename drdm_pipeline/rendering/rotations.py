"""Batches of 3D rotations. Vectors are [count, 3] and rotations [count, 3, 3]."""

import torch
import torch.nn.functional as F
from torch import Tensor


def unit(vectors: Tensor) -> Tensor:
    return F.normalize(vectors, dim=-1)


def rotation(axis_angle: Tensor) -> Tensor:
    """About each vector, by its length in radians (Rodrigues' formula)."""
    angle = axis_angle.norm(dim=-1)[:, None, None].clamp_min(1e-6)
    x, y, z = axis_angle.unbind(-1)
    zero = torch.zeros_like(x)
    cross = torch.stack([zero, -z, y, z, zero, -x, -y, x, zero], -1).view(-1, 3, 3) / angle
    return torch.eye(3, device=cross.device) + angle.sin() * cross + (1 - angle.cos()) * (cross @ cross)


def swing(start: Tensor, end: Tensor) -> Tensor:
    """The shortest rotation that turns the direction `start` to the direction `end`."""
    start, end = unit(start), unit(end)
    angle = (start * end).sum(-1, keepdim=True).clamp(-1, 1).acos()
    return rotation(unit(torch.cross(start, end, dim=-1)) * angle)


def rotate(rotations: Tensor, vectors: Tensor) -> Tensor:
    """[..., 3, 3] applied to [..., 3]."""
    return (rotations @ vectors[..., None])[..., 0]
