"""Candidate motions for the aligner: where each target pixel came from, if it moved with one bone."""

import torch
import torch.nn.functional as F
from torch import Tensor

from ..people.joints import ARM_CHAINS, HEAD, HIPS, LEG_CHAINS, LIMB_BONES, NUM_JOINTS, SHOULDERS, Joint
from .grids import PATCH, cell_centres

MID_HIP, HEAD_CENTRE = NUM_JOINTS, NUM_JOINTS + 1
_CHAINS = (*ARM_CHAINS, *LEG_CHAINS)
_ANCHORS = (Joint.NOSE, HEAD_CENTRE, Joint.NECK, MID_HIP, *(chain[-1] for chain in _CHAINS))

# (origin, tip). A bone whose origin is its tip shifts and scales but does not turn.
BONES = (
    *LIMB_BONES,
    (Joint.NECK, MID_HIP),
    (HEAD_CENTRE, Joint.NECK),
    *((anchor, anchor) for anchor in _ANCHORS),
)
_ORIGINS = [int(origin) for origin, _ in BONES]
_TIPS = [int(tip) for _, tip in BONES]

SHORTEST_BONE = 2.0  # pixels; a shorter one has no reliable direction
ZOOM_RANGE = (0.25, 4.0)
FORESHORTENING_RANGE = (0.4, 2.5)


def _with_centres(keypoints: Tensor) -> Tensor:
    """Append `MID_HIP` and `HEAD_CENTRE`, each the mean of the joints that are seen."""
    centres = []
    for group in (HIPS, HEAD):
        points, seen = keypoints[:, list(group)].split([2, 1], -1)
        centres.append(torch.cat([(points * seen).sum(1) / seen.sum(1).clamp_min(1), seen.amax(1)], -1))
    return torch.cat([keypoints, torch.stack(centres, 1)], 1)


def _facing(keypoints: Tensor) -> Tensor:
    """[batch]: 1 for a view from the front, -1 from behind."""
    x, seen = keypoints[..., 0], keypoints[..., 2]
    shoulders, hips = ((x[:, left] - x[:, right]) * seen[:, left] * seen[:, right] for right, left in (SHOULDERS, HIPS))
    return torch.where(shoulders + hips < 0, -1.0, 1.0)


def _perpendicular(direction: Tensor) -> Tensor:
    return torch.stack([direction[..., 1], -direction[..., 0]], -1)


def bone_flows(source: Tensor, target: Tensor, height: int, width: int) -> tuple[Tensor, Tensor]:
    """From keypoints [batch, 18, (x, y, seen)], each bone's flow from the target back to the source.

    Returns flows [batch, bones, (x, y), height / 4, width / 4], with the picture spanning -1..1,
    and [batch, bones], 1 for the bones that both poses show.
    """
    source, target = _with_centres(source.float()), _with_centres(target.float())
    shared = source[..., 2] * target[..., 2]
    usable = shared[:, _ORIGINS] * shared[:, _TIPS]
    source_bone, target_bone = (pose[:, _TIPS, :2] - pose[:, _ORIGINS, :2] for pose in (source, target))
    source_length, target_length = source_bone.norm(dim=-1), target_bone.norm(dim=-1)

    # One zoom for the whole body; each bone then adds its own foreshortening along its length.
    zoom = ((source_length * usable).sum(1) + 1) / ((target_length * usable).sum(1) + 1)
    zoom = zoom.clamp(*ZOOM_RANGE)[:, None]
    directed = (source_length > SHORTEST_BONE) & (target_length > SHORTEST_BONE)
    foreshortening = (source_length / target_length.clamp_min(1) / zoom).clamp(*FORESHORTENING_RANGE)
    along_scale = torch.where(directed, foreshortening, 1.0) * zoom
    across_scale = zoom * (_facing(source) * _facing(target))[:, None]  # turning round mirrors the body

    down = source.new_tensor([0.0, 1.0])
    source_axis, target_axis = (
        torch.where(directed[..., None], F.normalize(bone, dim=-1), down) for bone in (source_bone, target_bone)
    )
    along = (source_axis * along_scale[..., None])[..., None] * target_axis[..., None, :]
    across = (_perpendicular(source_axis) * across_scale[..., None])[..., None] * _perpendicular(target_axis)[
        ..., None, :
    ]
    linear = (along + across)[..., None, None]  # [batch, bones, 2, 2, 1, 1]

    cells = cell_centres(height, width, PATCH, source.device).permute(2, 0, 1)
    offsets = cells - target[:, _ORIGINS, :2, None, None]
    pixels = source[:, _ORIGINS, :2, None, None] + (linear * offsets[:, :, None]).sum(3)
    half_size = source.new_tensor([width / 2, height / 2])[:, None, None]
    return (pixels / half_size - 1).clamp(-2, 2), usable
