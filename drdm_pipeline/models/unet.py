"""The small preset's UNet: it works on 4x4 patches and predicts the clean image."""

from collections.abc import Sequence
from itertools import pairwise

import torch
import torch.nn.functional as F
from diffusers.configuration_utils import register_to_config
from torch import Tensor, nn

from ..people.parts import NUM_PARTS
from .blocks import NORM_GROUPS, Attention, Residual, channels_last, conv, zeroed
from .denoiser import WARP_CHANNELS, Denoiser, Features
from .grids import PATCH

PIXEL_WIDTH = 16  # features a pixel, once the patches are unpacked
HEAD_WIDTH = 32


class Block(nn.Module):
    """A residual block and, given a `token_width`, attention to itself and then to the parts."""

    def __init__(self, inputs: int, outputs: int, time_width: int, token_width: int | None) -> None:
        super().__init__()
        self.residual = Residual(inputs, outputs, time_width)
        if token_width:
            self.self_attention = Attention(outputs)
            self.cross_attention = Attention(outputs, token_width)

    def forward(self, hidden: Tensor, time: Tensor, tokens: Tensor | None) -> Tensor:
        hidden = self.residual(hidden, time)
        return hidden if tokens is None else self.cross_attention(self.self_attention(hidden), tokens)


class PatchUNet(Denoiser):
    """Three levels; the lower two attend to the parts. A thin full-resolution head gates in the warp and the input."""

    @register_to_config
    def __init__(
        self,
        sample_size: Sequence[int] = (256, 176),
        widths: Sequence[int] = (128, 192, 256),
        down_blocks: Sequence[int] = (2, 2, 4),
        up_blocks: Sequence[int] = (3, 2),
        token_width: int = 128,
        time_width: int = 256,
    ) -> None:
        super().__init__(time_width)

        def blocks(level: int, count: int, inputs: int) -> nn.ModuleList:
            width, attends_to = widths[level], token_width if level else None
            return nn.ModuleList(Block(width if i else inputs, width, time_width, attends_to) for i in range(count))

        self.exact = nn.Linear(1, time_width, bias=False)
        self.stem = conv((3 + WARP_CHANNELS + NUM_PARTS) * PATCH**2, widths[0], 1)
        self.style = nn.Linear(token_width, widths[0])
        self.encoder = nn.ModuleList(blocks(level, count, widths[level]) for level, count in enumerate(down_blocks))
        self.down = nn.ModuleList(conv(fine, coarse, stride=2) for fine, coarse in pairwise(widths))
        self.up = nn.ModuleList(conv(coarse, 4 * fine, 1) for fine, coarse in pairwise(widths))
        self.decoder = nn.ModuleList(blocks(level, count, 2 * widths[level]) for level, count in enumerate(up_blocks))
        self.unpatch = nn.Sequential(
            nn.GroupNorm(NORM_GROUPS, widths[0]),
            nn.SiLU(),
            conv(widths[0], PIXEL_WIDTH * PATCH**2, 1),
            nn.PixelShuffle(PATCH),
        )
        # Five outputs are used; eight suit matrix hardware.
        self.head = nn.Sequential(
            conv(PIXEL_WIDTH + 3 + WARP_CHANNELS, HEAD_WIDTH), nn.SiLU(inplace=True), zeroed(conv(HEAD_WIDTH, 8))
        )

    def forward(self, noisy: Tensor, timestep: Tensor, features: Features) -> Tensor:
        """[batch, 3, height, width] to the clean image, in float32."""
        dtype = self.dtype
        pixels = torch.cat([noisy, features.warp], 1).to(dtype)
        layout = features.layout.to(dtype)
        fine_tokens, coarse_tokens = features.parts
        tokens = [None, fine_tokens.flatten(1, 2), coarse_tokens.flatten(1, 2)]
        time = self.embed_time(timestep, len(noisy)) + self.exact(features.exact[:, None].to(dtype))

        hidden = self.stem(channels_last(F.pixel_unshuffle(torch.cat([pixels, layout], 1), PATCH)))
        # Paint each part's overall look wherever the layout expects that part.
        styles = self.style(coarse_tokens.mean(2))
        hidden = hidden + torch.einsum("bphw,bpc->bchw", F.avg_pool2d(layout, PATCH), styles)

        skips = []
        for level, blocks in enumerate(self.encoder.children()):
            hidden = (self.down[level - 1](hidden) if level else hidden) + features.pose[level]
            for block in blocks.children():
                hidden = self.run_block(block, hidden, time, tokens[level])
            skips.append(hidden)
        for level in reversed(range(len(self.decoder))):
            hidden = torch.cat([F.pixel_shuffle(self.up[level](hidden), 2), skips[level]], 1)
            for block in self.decoder[level].children():
                hidden = self.run_block(block, hidden, time, tokens[level])

        hidden = self.unpatch(hidden)
        head = self.head(torch.cat([hidden, channels_last(pixels.to(hidden.dtype))], 1)).float()
        colour, warp_gate, input_gate = head[:, :3], 1 + head[:, 3:4], head[:, 4:5]
        return colour + warp_gate * features.warp[:, :3] + input_gate * noisy
