"""People as the networks see them."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..models.grids import part_masks
from ..people.framing import Box, Window, within
from ..people.person import Person
from ..people.pose import Pose
from ..people.resampling import crop, reproject_labels, whole


class View(NamedTuple):
    image: Tensor  # [batch, 3, height, width] in -1..1
    masks: Tensor  # [batch, parts, height, width], one-hot
    keypoints: Tensor  # [batch, 18, (x, y, seen)] in pixels

    def cutouts(self) -> Tensor:
        """Each part's masked pixels and its mask, [batch, parts, 4, height, width]."""
        masks = self.masks[:, :, None]
        return torch.cat([self.image[:, None] * masks, masks], 2)


def image_tensor(pixels: np.ndarray, device: torch.device) -> Tensor:
    """uint8 [height, width, 3] to [1, 3, height, width] in -1..1."""
    return torch.tensor(pixels, device=device).permute(2, 0, 1)[None] / 127.5 - 1


def as_levels(image: Tensor) -> np.ndarray:
    """The reverse of `image_tensor`, as float32. Any channels past the third are dropped."""
    return (image[0, :3].permute(1, 2, 0).cpu().numpy() + 1) * 127.5


def masks_tensor(parsing: np.ndarray, device: torch.device) -> Tensor:
    return part_masks(torch.tensor(parsing, device=device)[None])


def keypoints_tensor(pose: Pose, window: Window, device: torch.device) -> Tensor:
    """[1, 18, (x, y, seen)] in the window's pixels. As in training, a joint outside the window is not seen."""
    viewed = window.view(pose)
    seen = within(viewed, Box(0, 0, *window.size))[:, None]
    return torch.tensor(np.column_stack([viewed.points * seen, seen]), dtype=torch.float32, device=device)[None]


def person_box(person: Person) -> Box:
    """Where the person is in their photo, to within a few pixels."""
    step = max(1, max(person.image.size) // 512)
    body = person.parsing[::step, ::step] > 0
    if not body.any():
        return Box(0, 0, *person.image.size)
    return Box(*(edge * step for edge in Box.of_mask(body)))


def parsing_in(person: Person, window: Window) -> np.ndarray:
    return reproject_labels(person.parsing, whole(person.image.size), window)


def view_of(person: Person, window: Window, device: torch.device) -> View:
    """One person through `window`, as a batch of one."""
    return View(
        image_tensor(crop(person.image, window, flat_border=True), device),
        masks_tensor(parsing_in(person, window), device),
        keypoints_tensor(person.pose, window, device),
    )
