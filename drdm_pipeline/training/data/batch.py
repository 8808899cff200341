"""A batch of pairs, the same from every source."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor


class Batch(NamedTuple):
    """Along the second axis of the first three, the source comes before the target."""

    image: Tensor  # [batch, 2, 3, height, width], uint8
    parsing: Tensor  # [batch, 2, height, width], uint8
    keypoints: Tensor  # [batch, 2, 18, (x, y, seen)]
    flow: Tensor  # [batch, (x, y), height, width], float16: where each target pixel lies in the source
    visible: Tensor  # [batch, height, width], bool: the source shows that spot
    has_flow: Tensor  # [batch], bool; where it is false, `flow` and `visible` mean nothing

    @classmethod
    def joined(cls, batches: Sequence["Batch"]) -> "Batch":
        return batches[0] if len(batches) == 1 else cls(*map(torch.cat, zip(*batches, strict=True)))

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(tensor.to(device, non_blocking=tensor.is_pinned()) for tensor in self))
