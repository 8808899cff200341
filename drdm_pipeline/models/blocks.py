"""Layers that several networks share."""

from typing import TypeVar

import torch
import torch.nn.functional as F
from diffusers.models.resnet import ResnetBlock2D
from torch import Tensor, nn

NORM_GROUPS = 16
HEAD_WIDTH = 64

Layer = TypeVar("Layer", nn.Conv2d, nn.Linear)


def conv(inputs: int, outputs: int, kernel: int = 3, *, stride: int = 1, groups: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, kernel, stride, padding=kernel // 2, groups=groups)


def zeroed(layer: Layer) -> Layer:
    """Start a residual branch at zero, so that a fresh block is the identity."""
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


def channels_last(features: Tensor) -> Tensor:
    """The memory layout in which convolutions run fastest; later layers keep it."""
    return features.contiguous(memory_format=torch.channels_last)


def _unit_rms(rows: Tensor) -> Tensor:
    """`F.rms_norm`, in two passes over the rows rather than its four."""
    mean_square = torch.linalg.vector_norm(rows.float(), dim=-1, keepdim=True) ** 2 / rows.shape[-1]
    return (rows * (mean_square + 1e-6).rsqrt()).to(rows.dtype)


class Residual(ResnetBlock2D):
    """diffusers' residual block, with the time embedding optional."""

    def __init__(
        self, inputs: int, outputs: int, time_width: int | None = None, *, up: bool = False, down: bool = False
    ) -> None:
        super().__init__(
            in_channels=inputs,
            out_channels=outputs,
            temb_channels=time_width,
            time_embedding_norm="scale_shift" if time_width else "default",
            groups=NORM_GROUPS,
            eps=1e-5,
            up=up,
            down=down,
        )
        zeroed(self.conv2)

    def forward(self, features: Tensor, time: Tensor | None = None) -> Tensor:
        return super().forward(features, time)


class Attention(nn.Module):
    """Pre-norm residual attention from a feature map to itself, or to `context` tokens.

    Queries and keys are normalised, which keeps training stable at high learning rates.
    """

    SHARPNESS = 1.6  # normalised logits are bounded, so they get more gain than the usual 1 / sqrt(width)

    def __init__(self, width: int, context_width: int | None = None, *, heads: int | None = None) -> None:
        super().__init__()
        self.heads = heads or max(1, width // HEAD_WIDTH)
        self.norm = nn.LayerNorm(width)
        self.to_q = nn.Linear(width, width, bias=False)
        self.to_k = nn.Linear(context_width or width, width, bias=False)
        self.to_v = nn.Linear(context_width or width, width, bias=False)
        self.to_out = zeroed(nn.Linear(width, width))

    def forward(self, features: Tensor, context: Tensor | None = None) -> Tensor:
        """`features` is [batch, width, rows, columns] and `context` [batch, tokens, context_width]."""
        tokens = self.norm(features.flatten(2).mT)
        context = tokens if context is None else context
        query, key, value = (
            projected.unflatten(2, (self.heads, -1))
            for projected in (self.to_q(tokens), self.to_k(context), self.to_v(context))
        )
        query, key, value = (each.transpose(1, 2) for each in (_unit_rms(query), _unit_rms(key), value))
        attended = F.scaled_dot_product_attention(query, key, value, scale=self.SHARPNESS / value.shape[-1] ** 0.5)
        return features + self.to_out(attended.transpose(1, 2).flatten(2)).mT.unflatten(2, features.shape[2:])
