"""The small preset's texture encoders: one a part, each on its part's square crop."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..people.parts import NUM_PARTS
from .blocks import conv, zeroed
from .grids import PATCH, resample

CUTOUT_CHANNELS = 4  # masked RGB, and the mask


def crop_to_masks(cutouts: Tensor, size: int) -> Tensor:
    """Each of [batch, parts, 4, height, width] from its mask's bounding box, as [batch, parts, 4, size, size]."""
    steps = (torch.arange(size, device=cutouts.device) + 0.5) / size

    def span(occupied: Tensor) -> Tensor:
        length = occupied.shape[-1]
        index = torch.arange(length, device=cutouts.device)
        first = torch.where(occupied, index, length).amin(-1, keepdim=True)
        last = torch.where(occupied, index + 1, 0).amax(-1, keepdim=True)
        return (first + (last - first) * steps) * 2 / length - 1

    masks = cutouts[:, :, -1]
    x, y = span(masks.sum(2) > 1), span(masks.sum(3) > 1)
    grid = torch.stack(torch.broadcast_tensors(x[:, :, None], y[..., None]), 2)
    return resample(cutouts.flatten(0, 1), grid.flatten(0, 1)).unflatten(0, cutouts.shape[:2])


class PartAttention(nn.Module):
    """Self-attention inside each part, so that it can ignore pixels that a sloppy parsing gave it."""

    def __init__(self, width: int, groups: int) -> None:
        super().__init__()
        self.groups = groups
        self.norm = nn.GroupNorm(groups, groups * width)
        self.qkv = conv(groups * width, 3 * groups * width, 1, groups=groups)
        self.out = zeroed(conv(groups * width, groups * width, 1, groups=groups))

    def forward(self, features: Tensor) -> Tensor:
        projected = self.qkv(self.norm(features)).flatten(2).unflatten(1, (self.groups, 3, -1))
        query, key, value = projected.mT.contiguous().unbind(2)
        return features + self.out(F.scaled_dot_product_attention(query, key, value).mT.reshape(features.shape))


class CropEncoders(nn.Module):
    """Eight encoders run as one grouped network, so that no part's pixels reach another's features."""

    def __init__(self, width: int, crop_size: int, *, shared: bool, self_attention: bool) -> None:
        super().__init__()
        self.crop_size = crop_size
        self.groups = groups = 1 if shared else NUM_PARTS
        patch_width = CUTOUT_CHANNELS * PATCH**2

        def stage(inputs: int) -> nn.Sequential:
            attention = PartAttention(width, groups) if self_attention else nn.Identity()
            return nn.Sequential(conv(groups * inputs, groups * width, stride=2, groups=groups), nn.SiLU(), attention)

        self.stem = nn.Sequential(conv(groups * patch_width, groups * patch_width, groups=groups), nn.SiLU())
        self.fine, self.coarse = stage(patch_width), stage(width)
        fine_tokens = (crop_size // PATCH // 2) ** 2
        self.fine_position = nn.Parameter(0.3 * torch.randn(NUM_PARTS, fine_tokens, width))
        self.coarse_position = nn.Parameter(0.3 * torch.randn(NUM_PARTS, fine_tokens // 4, width))
        self.norm = nn.LayerNorm(width)

    def forward(self, cutouts: Tensor) -> list[Tensor]:
        """[batch, parts, 4, height, width] to fine and coarse tokens, each [batch, parts, tokens, width]."""
        crops = crop_to_masks(cutouts, self.crop_size).to(self.fine_position.dtype)
        crops = crops.reshape(-1, self.groups * CUTOUT_CHANNELS, self.crop_size, self.crop_size)
        fine = self.fine(self.stem(F.pixel_unshuffle(crops, PATCH)))
        return [
            self.norm(features.reshape(len(cutouts), NUM_PARTS, -1, position.shape[1]).mT + position)
            for features, position in ((fine, self.fine_position), (self.coarse(fine), self.coarse_position))
        ]

    def blend(self, first: Tensor, second: Tensor, mix: Tensor) -> Tensor:
        return torch.lerp(first, second, mix[:, None, None])
