"""An annotated photo."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from ..errors import InputError
from .parts import NUM_PARTS
from .pose import Pose


@dataclass(frozen=True, eq=False)
class Person:
    """An RGB photo, its `parsing` ([height, width] of `Part` values) and the `pose` in its pixels.

    `name` is what error messages call the photo. `bags`, if they carry any, is a mask of those, like `parsing`.
    """

    image: Image.Image
    parsing: np.ndarray
    pose: Pose
    name: str = "the photo"
    bags: np.ndarray | None = None

    def __post_init__(self) -> None:
        parsing = np.asarray(self.parsing)
        if parsing.shape != self.image.size[::-1]:
            raise InputError(f"{self.name}: the parsing's shape is {parsing.shape}, not {self.image.size[::-1]}")
        if parsing.dtype.kind not in "iu" or parsing.min() < 0 or parsing.max() >= NUM_PARTS:
            raise InputError(f"{self.name}: the parsing must hold whole numbers from 0 to {NUM_PARTS - 1}")
        object.__setattr__(self, "parsing", np.ascontiguousarray(parsing, dtype=np.uint8))
        if self.bags is not None:
            bags = np.asarray(self.bags, bool)
            if bags.shape != parsing.shape:
                raise InputError(f"{self.name}: the mask of bags has the shape {bags.shape}, not {parsing.shape}")
            object.__setattr__(self, "bags", bags if bags.any() else None)
