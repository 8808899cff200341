"""Coverage: a signed field, [count, points], that is positive where a shell is worn and zero along its edge.

Cutting along a field's zero, pixel by pixel, gives a smooth hem at any height with one fixed mesh.
"""

from functools import reduce

import torch
from torch import Tensor

# Coverage is clamped to this, so that a hem's place is decided by the vertices near it.
COVERAGE_LIMIT = 3.0


def intersection(*fields: Tensor) -> Tensor:
    return reduce(torch.minimum, fields)


def union(*fields: Tensor) -> Tensor:
    return reduce(torch.maximum, fields)


def only_if(worn: Tensor, field: Tensor) -> Tensor:
    """`field` for the people who wear it ([count, 1]), and nothing for the rest."""
    return torch.where(worn, field, -COVERAGE_LIMIT)
