"""The paper's texture encoders: one a group of parts, each on the full-size masked photo."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ..people.parts import Part
from .blocks import Attention, Residual, conv

PART_GROUPS = (
    (Part.UPPER,),
    (Part.LOWER, Part.LEGS, Part.SHOES),
    (Part.HAIR, Part.FACE),
    (Part.BACKGROUND, Part.ARMS),
)
OUTPUT_LEVELS = 3  # the coarsest ones: 32x32, 16x16 and 8x8 at the published size


class PyramidEncoder(nn.Module):
    """The UNet's levels going down, with self-attention on the output levels but the last."""

    def __init__(self, width: int, multipliers: Sequence[int], blocks: int, *, self_attention: bool) -> None:
        super().__init__()
        self.stem = conv(3, width)
        self.levels = nn.ModuleList()
        channels = width
        for level, multiplier in enumerate(multipliers):
            layers: list[nn.Module] = [Residual(channels, channels, down=True)] if level else []
            for _ in range(blocks):
                layers.append(Residual(channels, width * multiplier))
                channels = width * multiplier
            if self_attention and len(multipliers) - OUTPUT_LEVELS <= level < len(multipliers) - 1:
                layers.append(Attention(channels, heads=1))
            self.levels.append(nn.Sequential(*layers))

    def forward(self, image: Tensor) -> list[Tensor]:
        features = self.stem(image.to(self.stem.weight.dtype))
        return [features := level(features) for level in self.levels][-OUTPUT_LEVELS:]


class GroupEncoders(nn.Module):
    def __init__(
        self, widths: Sequence[int], multipliers: Sequence[int], blocks: int, *, shared: bool, self_attention: bool
    ) -> None:
        super().__init__()
        # A shared encoder takes the mean width, so that the UNet gets as many channels either way.
        self.widths = [sum(widths) // len(widths)] * len(widths) if shared else list(widths)
        widths = self.widths[:1] if shared else widths
        self.encoders = nn.ModuleList(
            PyramidEncoder(width, multipliers, blocks, self_attention=self_attention) for width in widths
        )

    def forward(self, cutouts: Tensor) -> list[Tensor]:
        """[batch, parts, 4, height, width] to [batch, tokens, channels] a scale, the groups' channels side by side."""
        pyramids = []
        for index, group in enumerate(PART_GROUPS):
            colour, coverage = cutouts[:, list(group)].sum(1).split([3, 1], 1)
            # Parts from different people can overlap.
            pyramids.append(self.encoders[index % len(self.encoders)](colour / coverage.clamp_min(1)))
        return [torch.cat(scale, 1).flatten(2).mT for scale in zip(*pyramids, strict=True)]

    def blend(self, first: Tensor, second: Tensor, mix: Tensor) -> Tensor:
        """Parts of one group share their channels, so the group moves as far as its most mixed part."""
        groups = torch.stack([mix[list(group)].max() for group in PART_GROUPS])
        channels = torch.tensor(self.widths, device=mix.device) * (first.shape[-1] // sum(self.widths))
        return torch.lerp(first, second, groups.repeat_interleave(channels))
