"""What the loop needs from the thing that it trains."""

from abc import ABC, abstractmethod
from typing import Any

import torch
from torch import Tensor, nn

from ..people.framing import Size
from ..people.parts import PART_COLOURS
from ..rendering.dice import Dice
from .augment import unit_range
from .data.batch import Batch

Losses = dict[str, Tensor]  # scalars, already weighted


class Objective(nn.Module, ABC):
    """Holds the networks to train, under the pipeline's names for them. `size` is the pictures' (width, height)."""

    size: Size

    @abstractmethod
    def example(self, batch: Batch, dice: Dice) -> Any:
        """Make every random draw of a step, so that `forward` has none and can be compiled."""

    @abstractmethod
    def forward(self, example: Any) -> Losses: ...

    @abstractmethod
    def sheet(self, batch: Batch, generator: torch.Generator) -> list[Tensor]:
        """The rows of a contact sheet, each [batch, 3, height, width] in -1..1."""


def painted(parsing: Tensor) -> Tensor:
    """[batch, height, width] of parts to a row of a contact sheet."""
    return unit_range(torch.tensor(PART_COLOURS, device=parsing.device))[parsing.long()].permute(0, 3, 1, 2)


def weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    """0 where nothing has weight, as in a batch without the labels that a loss needs."""
    return (values * weights).sum() / weights.sum().clamp_min(1)
