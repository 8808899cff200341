"""The part aligner: the target's parsing and a flow back to the source, from parsing and keypoints alone."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..people.parts import NUM_PARTS
from .blocks import NORM_GROUPS, Attention, Residual, channels_last, conv, zeroed
from .bones import BONES, bone_flows
from .grids import NUM_POSE_MAPS, PATCH, cell_centres, part_masks, pose_maps, resample

MOVING_PARTS = NUM_PARTS - 1  # the backdrop stays put
UNUSABLE_BONE_PENALTY = 30.0
CORRECTION_GAIN = 0.1


class Alignment(NamedTuple):
    layout_logits: Tensor  # [batch, parts, height, width]
    motion: Tensor  # [batch, moving parts, (x, y, visibility logit), height / 4, width / 4]

    def follow(self, parsing: Tensor) -> tuple[Tensor, Tensor]:
        """Flow [batch, 2, height, width] and visibility logit [batch, 1, ...] of the part `parsing` names per pixel."""
        motion = F.interpolate(self.motion.flatten(1, 2), scale_factor=float(PATCH), mode="bilinear")
        chosen = (motion.unflatten(1, (MOVING_PARTS, 3)) * part_masks(parsing)[:, 1:, None]).sum(1)
        return chosen[:, :2], chosen[:, 2:]


class PartAligner(nn.Module):
    """Each part's flow is a learned mixture of the bones' flows, plus a small correction.

    It never sees colour, so what it learns on rendered people holds on photos.
    """

    def __init__(self, widths: Sequence[int], depth: int) -> None:
        super().__init__()
        fine, middle, coarse = widths
        self.stem = conv(2 * NUM_POSE_MAPS + (1 + len(BONES)) * NUM_PARTS + 2, fine, 1)
        self.encode_fine = Residual(fine, fine)
        self.encode_middle = nn.Sequential(conv(fine, middle, stride=2), Residual(middle, middle))
        self.to_coarse = conv(middle, coarse, stride=2)
        self.bottleneck = nn.Sequential(
            *(layer for _ in range(depth) for layer in (Residual(coarse, coarse), Attention(coarse)))
        )
        self.decode_middle = nn.Sequential(Residual(coarse + middle, middle), Residual(middle, middle))
        self.decode_fine = nn.Sequential(Residual(middle + fine, fine), nn.GroupNorm(NORM_GROUPS, fine), nn.SiLU())
        self.layout = conv(fine, NUM_PARTS * PATCH**2)
        self.motion = zeroed(conv(fine, MOVING_PARTS * (len(BONES) + 3), 1))

    def forward(self, masks: Tensor, source: Tensor, target: Tensor) -> Alignment:
        """`masks` is the source's [batch, parts, height, width]; keypoints are [batch, 18, (x, y, seen)]."""
        batch, _, height, width = masks.shape
        flows, usable = bone_flows(source, target, height, width)
        cells = F.avg_pool2d(masks.float(), PATCH)
        moved = resample(cells, flows.transpose(1, 2).flatten(2, 3)).unflatten(2, (len(BONES), -1)).transpose(1, 2)
        moved = (moved * usable[..., None, None, None]).flatten(1, 2)  # the parsing, moved with each bone in turn
        position = (cell_centres(height, width, PATCH, masks.device) / 64 - 1.5).permute(2, 0, 1)  # about -2..2
        inputs = [pose_maps(target, height, width), pose_maps(source, height, width), cells, moved]
        stacked = torch.cat([*inputs, position.expand(batch, -1, -1, -1)], 1).to(self.stem.weight.dtype)

        fine = self.encode_fine(self.stem(channels_last(stacked)))
        middle = self.encode_middle(fine)
        features = self.bottleneck(self.to_coarse(middle))
        features = self.decode_middle(torch.cat([F.interpolate(features, scale_factor=2.0), middle], 1))
        features = self.decode_fine(torch.cat([F.interpolate(features, scale_factor=2.0), fine], 1))

        per_part = self.motion(features).float().unflatten(1, (MOVING_PARTS, -1))
        bone_logits, correction, visibility = per_part.split([len(BONES), 2, 1], 2)
        mixture = (bone_logits - UNUSABLE_BONE_PENALTY * (1 - usable[:, None, :, None, None])).softmax(2)
        flow = (mixture[:, :, :, None] * flows[:, None]).sum(2) + CORRECTION_GAIN * correction
        return Alignment(F.pixel_shuffle(self.layout(features), PATCH).float(), torch.cat([flow, visibility], 2))
