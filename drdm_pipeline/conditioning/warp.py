"""The warp: source pixels moved to where the target shows the same part."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from ..models.grids import resample
from ..people.parts import Part
from .views import View

SURELY_THE_PART = 0.9  # of a resampled mask
BACKDROP_CLEARANCE = 3  # pixels round a person, where a parsing may be wrong
FEWEST_PIXELS = 20  # a smaller part does not tell its own colour
NEIGHBOURHOOD, MEAN_WEIGHT = 8, 0.03


class Motion(NamedTuple):
    flow: Tensor  # [batch, (x, y), height, width]: where each target pixel lies in the source, which spans -1..1
    visible: Tensor  # [batch, 1, height, width]: the chance that the source shows that spot


def part_colours(view: View) -> Tensor:
    """Each part's mean colour, [batch, parts, 3]. Hidden arms and legs take the face's; other hidden parts are grey."""
    area = view.masks.sum((2, 3))[..., None]
    colours = torch.einsum("bchw,bphw->bpc", view.image, view.masks).float() / area.clamp_min(FEWEST_PIXELS)
    limbs = slice(Part.ARMS, Part.LEGS + 1)
    colours[:, limbs] = torch.where(area[:, limbs] < FEWEST_PIXELS, colours[:, Part.FACE, None], colours[:, limbs])
    return colours


def _hole_colours(colour: Tensor, copied: Tensor, wanted: Tensor, means: Tensor) -> Tensor:
    """At each pixel, the colour of what was copied nearby on the same part; far from any, the part's mean."""
    by_part = (torch.cat([colour, copied], 1)[:, None] * wanted[:, :, None]).flatten(1, 2)
    nearby = F.avg_pool2d(F.avg_pool2d(by_part, NEIGHBOURHOOD), 3, 1, 1).unflatten(1, (-1, 4))
    colours = (nearby[:, :, :3] + MEAN_WEIGHT * means[..., None, None]) / (nearby[:, :, 3:] + MEAN_WEIGHT)
    colours = F.interpolate(colours.flatten(1, 2), wanted.shape[2:], mode="bilinear").unflatten(1, (-1, 3))
    return (colours * wanted[:, :, None]).sum(1)


def warp_parts(view: View, motion: Motion, wanted: Tensor) -> Tensor:
    """[batch, (red, green, blue, copied, copied and seen from this side), height, width].

    `wanted` is the target's one-hot parsing. A pixel is copied only if it lands on its own part; the backdrop stays
    put; holes take their part's colour.
    """
    copied = ((resample(view.masks, motion.flow) * wanted)[:, 1:].sum(1, keepdim=True) > SURELY_THE_PART).float()
    near_person = F.max_pool2d(1 - view.masks[:, :1], 2 * BACKDROP_CLEARANCE + 1, 1, BACKDROP_CLEARANCE)
    backdrop = (1 - near_person) * wanted[:, :1]
    colour = resample(view.image, motion.flow) * copied
    fill = _hole_colours(colour, copied, wanted, part_colours(view))
    colour = colour + view.image * backdrop + fill * (1 - copied - backdrop)
    return torch.cat([colour, copied + backdrop, motion.visible * copied + backdrop], 1)
