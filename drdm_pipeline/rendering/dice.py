"""Seeded random draws, one for each person in a batch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import torch
import torch.nn.functional as F
from torch import Tensor


@dataclass(frozen=True)
class Dice:
    """The renderer's only source of randomness.

    Draws are [count, channels], so that they broadcast against a [vertices] tensor.
    Those of `for_images()` are [count, channels, 1, 1].
    """

    count: int
    generator: torch.Generator
    trailing: tuple[int, ...] = ()

    @classmethod
    def seeded(cls, count: int, seed: int, device: torch.device | str = "cpu") -> "Dice":
        return cls(count, torch.Generator(device).manual_seed(seed))

    @property
    def device(self) -> torch.device:
        return self.generator.device

    def for_images(self) -> Self:
        return replace(self, trailing=(1, 1))

    def constant(self, values: Sequence[float]) -> Tensor:
        """`values` as channels that broadcast against a draw."""
        return torch.tensor(values, dtype=torch.float32, device=self.device).view(-1, *self.trailing)

    def uniform(self, low: float = 0.0, high: float = 1.0, channels: int = 1) -> Tensor:
        draws = torch.empty(self.count, channels, *self.trailing, device=self.device)
        return draws.uniform_(low, high, generator=self.generator)

    def normal(self, sigma: float, channels: int = 1) -> Tensor:
        draws = torch.empty(self.count, channels, *self.trailing, device=self.device)
        return draws.normal_(0, sigma, generator=self.generator)

    def chance(self, probability: float) -> Tensor:
        return self.uniform() < probability

    def either(self, probability: float, first: Tensor | float, second: Tensor | float) -> Tensor:
        """`first` with this probability, otherwise `second`."""
        return torch.where(self.chance(probability), first, second)

    def choose(self, odds: Sequence[float]) -> Tensor:
        """An index into `odds`, which need not sum to one."""
        picks = torch.multinomial(self.constant(odds).flatten(), self.count, True, generator=self.generator)
        return picks.view(self.count, 1, *self.trailing)

    def index(self, length: int) -> Tensor:
        """[count] indices below `length`, all equally likely."""
        return torch.randint(length, (self.count,), generator=self.generator, device=self.device)

    def noise(self, cells: tuple[int, int], shape: tuple[int, int], channels: int = 1) -> Tensor:
        """Smooth noise [count, channels, *shape] with (rows, columns) `cells` independent values.

        The draws do not depend on `shape`, so a seed gives the same person at every size.
        """
        coarse = torch.randn(self.count, channels, *cells, generator=self.generator, device=self.device)
        return F.interpolate(coarse, shape, mode="bicubic")
