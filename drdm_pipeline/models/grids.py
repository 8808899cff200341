"""Pixel grids, resampling, and keypoints and labels drawn as maps. Always in float32."""

import torch
import torch.nn.functional as F
from torch import Tensor

from ..people.joints import LIMBS, NUM_JOINTS
from ..people.parts import NUM_PARTS

PATCH = 4  # pixels to a cell of the maps that the small networks work on
NUM_POSE_MAPS = NUM_JOINTS + len(LIMBS)
STROKE_SIGMA = 5.0  # pixels
POSE_MAP_GAIN = 4.0  # the maps are sparse; this brings them nearer unit variance

_PARENTS = [int(parent) for parent, _ in LIMBS]
_CHILDREN = [int(child) for _, child in LIMBS]


def cell_centres(height: int, width: int, stride: int, device: torch.device) -> Tensor:
    """[height / stride, width / stride, (x, y)] in pixels."""
    rows, columns = (torch.arange(size // stride, device=device) for size in (height, width))
    return (torch.stack(torch.meshgrid(columns, rows, indexing="xy"), -1) + 0.5) * stride


def identity_flow(height: int, width: int, device: torch.device) -> Tensor:
    """[(x, y), height, width]: the flow that moves nothing."""
    half_size = torch.tensor([width / 2, height / 2], device=device)
    return (cell_centres(height, width, 1, device) / half_size - 1).permute(2, 0, 1)


def resample(image: Tensor, flow: Tensor, mode: str = "bilinear") -> Tensor:
    """Read `image` where `flow` [batch, (x, y), rows, columns] points; -1 and 1 are its edges, and outside is 0."""
    return F.grid_sample(image.float(), flow.float().permute(0, 2, 3, 1), mode, "zeros", align_corners=False)


def part_masks(parsing: Tensor) -> Tensor:
    """[batch, height, width] of part indices to one-hot [batch, parts, height, width]."""
    return (parsing[:, None] == torch.arange(NUM_PARTS, device=parsing.device)[:, None, None]).float()


def squared_distance_to_segments(points: Tensor, starts: Tensor, ends: Tensor) -> Tensor:
    """From `points` [rows, columns, 2] to segments [batch, count, 2], as [batch, count, rows, columns]."""
    x, y = (points[..., axis] - starts[..., axis, None, None] for axis in (0, 1))
    run, rise = (ends - starts)[..., None, None].unbind(2)
    along = ((x * run + y * rise) / (run**2 + rise**2).clamp_min(1)).clamp(0, 1)
    return (x - along * run) ** 2 + (y - along * rise) ** 2


def _strokes(keypoints: Tensor, starts: list[int], ends: list[int], points: Tensor) -> Tensor:
    first, last = keypoints[:, starts].float(), keypoints[:, ends].float()
    squared = squared_distance_to_segments(points, first[..., :2], last[..., :2])
    # Far tails would underflow to denormal numbers, which make a CPU's convolutions many times slower.
    falloff = (-squared / (2 * STROKE_SIGMA**2)).clamp_min(-30).exp()
    return falloff * (first[..., 2] * last[..., 2])[..., None, None]


def joint_heatmaps(keypoints: Tensor, height: int, width: int) -> Tensor:
    """[batch, 18, (x, y, seen)] to one Gaussian a joint, [batch, 18, height, width]."""
    joints = list(range(NUM_JOINTS))
    return _strokes(keypoints, joints, joints, cell_centres(height, width, 1, keypoints.device))


def pose_maps(keypoints: Tensor, height: int, width: int) -> Tensor:
    """[batch, 18, (x, y, seen)] to 18 joint and 17 limb maps, [batch, 35, height / 4, width / 4]."""
    joints = list(range(NUM_JOINTS))
    cells = cell_centres(height, width, PATCH, keypoints.device)
    return POSE_MAP_GAIN * _strokes(keypoints, joints + _PARENTS, joints + _CHILDREN, cells)
