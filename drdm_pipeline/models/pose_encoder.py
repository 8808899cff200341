"""Pose encoders: keypoints [batch, 18, (x, y, seen)] to feature maps that steer the UNet.

A pose with no joint seen is the "no pose" input of guidance.
"""

from collections.abc import Sequence
from itertools import pairwise

from diffusers import ConfigMixin, ModelMixin
from diffusers.configuration_utils import register_to_config
from torch import Tensor, nn

from ..people.joints import NUM_JOINTS
from .blocks import channels_last, conv
from .grids import NUM_POSE_MAPS, joint_heatmaps, pose_maps


class PoseEncoder(ModelMixin, ConfigMixin):
    """One feature map for each level of a `PatchUNet`, whose widths are `out_widths`."""

    @register_to_config
    def __init__(self, widths: Sequence[int] = (48, 64, 96), out_widths: Sequence[int] = (128, 192, 256)) -> None:
        super().__init__()
        self.stages = nn.ModuleList(
            nn.Sequential(conv(inputs, width, stride=2 if level else 1), nn.SiLU(), conv(width, width), nn.SiLU())
            for level, (inputs, width) in enumerate(pairwise((NUM_POSE_MAPS, *widths)))
        )
        self.out = nn.ModuleList(conv(width, out, 1) for width, out in zip(widths, out_widths, strict=True))

    def forward(self, keypoints: Tensor, height: int, width: int) -> list[Tensor]:
        features = channels_last(pose_maps(keypoints, height, width).to(self.dtype))
        return [out(features := stage(features)) for stage, out in zip(self.stages, self.out, strict=True)]


class ChannelAttention(nn.Module):
    """Squeeze and excitation: scale each channel by a gate computed from all channels' means."""

    REDUCTION = 4

    def __init__(self, width: int) -> None:
        super().__init__()
        narrow = max(1, width // self.REDUCTION)
        self.gate = nn.Sequential(conv(width, narrow, 1), nn.SiLU(), conv(narrow, width, 1), nn.Sigmoid())

    def forward(self, features: Tensor) -> Tensor:
        return features * self.gate(features.mean((2, 3), keepdim=True))


class PaperPoseEncoder(ModelMixin, ConfigMixin):
    """One full-resolution map, which a `PaperUNet` concatenates to the noisy image."""

    @register_to_config
    def __init__(self, widths: Sequence[int] = (32, 16, 8, 4)) -> None:
        super().__init__()
        self.layers = nn.Sequential(conv(NUM_JOINTS, widths[0]))
        for inputs, outputs in pairwise(widths):
            norm = nn.InstanceNorm2d(inputs, affine=True)
            self.layers.extend(nn.Sequential(norm, nn.SiLU(), ChannelAttention(inputs), conv(inputs, outputs)))

    def forward(self, keypoints: Tensor, height: int, width: int) -> list[Tensor]:
        return [self.layers(joint_heatmaps(keypoints, height, width).to(self.dtype))]
