"""What the two UNets have in common: their inputs, the time embedding and gradient checkpointing."""

from typing import Any, NamedTuple

import torch
from diffusers import ConfigMixin, ModelMixin
from diffusers.loaders import PeftAdapterMixin
from diffusers.models.embeddings import TimestepEmbedding, get_timestep_embedding
from torch import Tensor, nn

SINUSOIDS = 128
WARP_CHANNELS = 5


class Features(NamedTuple):
    """All that a UNet is told, besides the noisy image and the time. It stays the same at every step."""

    pose: list[Tensor]  # from the pose encoder
    parts: list[Tensor]  # from the BSDB
    warp: Tensor  # [batch, (red, green, blue, copied, copied and seen from this side), height, width]
    layout: Tensor  # [batch, parts, height, width], each part's probability
    exact: Tensor  # [batch], 1 where the warp is to be trusted to the pixel


class Denoiser(ModelMixin, ConfigMixin, PeftAdapterMixin):
    """Subclasses implement `forward(noisy, timestep, features)` and have a `sample_size` of (height, width)."""

    _supports_gradient_checkpointing = True

    def __init__(self, time_width: int) -> None:
        super().__init__()
        self.gradient_checkpointing = False
        self.time = TimestepEmbedding(SINUSOIDS, time_width)

    @property
    def dtype(self) -> torch.dtype:
        """diffusers' own walks every layer, at every step."""
        return next(self.time.parameters()).dtype

    def embed_time(self, timestep: Tensor, batch: int) -> Tensor:
        """A scalar or [batch] timestep to [batch, time_width]."""
        sinusoids = get_timestep_embedding(
            timestep.expand(batch), SINUSOIDS, flip_sin_to_cos=True, downscale_freq_shift=0
        )
        return self.time(sinusoids.to(self.dtype))

    def run_block(self, block: nn.Module, *inputs: Any) -> Tensor:
        if self.gradient_checkpointing and self.training:
            return self._gradient_checkpointing_func(block, *inputs)
        return block(*inputs)
