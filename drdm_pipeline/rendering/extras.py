"""The draws that add to a plain studio portrait: accessories, coats, sport, streets and so on."""

from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

import torch
from torch import Tensor

from .dice import Dice

STREAM = 0x5BD1E995  # any constant: it parts the extras' seed from the person's

Record = TypeVar("Record")


@dataclass(frozen=True)
class Extras(Dice):
    """Dice with a stream of their own, so that a new extra never changes whom a seed shows.

    Only those who are `varied`, [count, 1], get any.
    """

    varied: Tensor = field(kw_only=True)

    @classmethod
    def for_share(cls, share: float, count: int, seed: int, device: torch.device | str = "cpu") -> Self:
        dice = Dice.seeded(count, seed ^ STREAM, device)
        return cls(count, dice.generator, varied=dice.chance(share))

    def granted(self, probability: float) -> Tensor:
        """Who gets an extra that this share of the varied people have."""
        return self.chance(probability) & self.varied.view(-1, 1, *self.trailing)

    def instead(self, probability: float, extra: Tensor | float, plain: Tensor | float) -> Tensor:
        return torch.where(self.granted(probability), extra, plain)


def revised(record: Record, chosen: Tensor, **values: Tensor | float) -> Record:
    """A dataclass of draws, with these `values` for the `chosen` people."""
    changes: dict[str, Any] = {name: torch.where(chosen, new, getattr(record, name)) for name, new in values.items()}
    return replace(record, **changes)  # type: ignore[type-var]
