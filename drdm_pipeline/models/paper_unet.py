"""The paper's noise prediction block: a pixel UNet that cross-attends to the parts."""

from collections.abc import Iterable, Sequence
from typing import cast

import torch
from diffusers.configuration_utils import register_to_config
from torch import Tensor, nn

from .blocks import NORM_GROUPS, Attention, Residual, channels_last, conv, zeroed
from .denoiser import Denoiser, Features


class Level(nn.Module):
    """One side of one resolution: residual blocks, attention to the parts once, and a change of size."""

    def __init__(
        self, blocks: Sequence[Residual], width: int, token_width: int | None, resize: Residual | None
    ) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(blocks)
        self.cross_attention = Attention(width, token_width, heads=1) if token_width else None
        self.resize = resize


class PaperUNet(Denoiser):
    """`token_widths` are the BSDB's channels at the coarsest levels, finest first."""

    @register_to_config
    def __init__(
        self,
        sample_size: Sequence[int] = (256, 256),
        width: int = 128,
        multipliers: Sequence[int] = (1, 1, 2, 2, 4, 4),
        blocks_per_level: int = 2,
        token_widths: Sequence[int] = (256, 512, 512),
        pose_width: int = 4,
    ) -> None:
        time_width = 4 * width
        super().__init__(time_width)
        widths = [width * multiplier for multiplier in multipliers]
        attends_to = [*[None] * (len(widths) - len(token_widths)), *token_widths]

        self.stem = conv(3 + pose_width, width)
        skip_widths = [width]
        self.encoder = nn.ModuleList()
        for level, outputs in enumerate(widths):
            blocks = []
            for _ in range(blocks_per_level):
                blocks.append(Residual(skip_widths[-1], outputs, time_width))
                skip_widths.append(outputs)
            shrink = Residual(outputs, outputs, time_width, down=True) if level < len(widths) - 1 else None
            skip_widths += [outputs] if shrink else []
            self.encoder.append(Level(blocks, outputs, attends_to[level], shrink))

        channels = widths[-1]
        self.middle_in, self.middle_out = (Residual(channels, channels, time_width) for _ in range(2))
        self.middle_attention = Attention(channels, token_widths[-1], heads=1)

        self.decoder = nn.ModuleList()
        for level, outputs in reversed(list(enumerate(widths))):
            blocks = []
            for _ in range(blocks_per_level + 1):
                blocks.append(Residual(channels + skip_widths.pop(), outputs, time_width))
                channels = outputs
            grow = Residual(outputs, outputs, time_width, up=True) if level else None
            self.decoder.append(Level(blocks, outputs, attends_to[level], grow))
        self.head = nn.Sequential(nn.GroupNorm(NORM_GROUPS, channels), nn.SiLU(), zeroed(conv(channels, 3)))

    def forward(self, noisy: Tensor, timestep: Tensor, features: Features) -> Tensor:
        """[batch, 3, height, width] to its noise, in float32."""
        time = self.embed_time(timestep, len(noisy))
        tokens = [*[None] * (len(self.encoder) - len(features.parts)), *features.parts]
        (pose,) = features.pose
        hidden = self.stem(channels_last(torch.cat([noisy.to(pose.dtype), pose], 1)))

        skips = [hidden]
        for level, context in zip(cast(Iterable[Level], self.encoder), tokens, strict=True):
            for block in level.blocks:
                skips.append(self.run_block(block, skips[-1], time))
            if level.cross_attention:
                skips[-1] = level.cross_attention(skips[-1], context)
            if level.resize:
                skips.append(self.run_block(level.resize, skips[-1], time))

        hidden = self.middle_out(self.middle_attention(self.middle_in(skips[-1], time), tokens[-1]), time)

        for level, context in zip(cast(Iterable[Level], self.decoder), reversed(tokens), strict=True):
            for block in level.blocks:
                hidden = self.run_block(block, torch.cat([hidden, skips.pop()], 1), time)
            if level.cross_attention:
                hidden = level.cross_attention(hidden, context)
            if level.resize:
                hidden = self.run_block(level.resize, hidden, time)
        return self.head(hidden).float()
