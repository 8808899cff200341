"""Exact labels for a pair of views: parsing, flow and visibility."""

import torch
import torch.nn.functional as F
from torch import Tensor

from ..people.parts import Part
from .props import Prop
from .surface import SUPERSAMPLING, Surface

# Labels cannot be averaged, so a pixel takes its first sample's. That one lies this far before the pixel's centre.
FIRST_SAMPLE_OFFSET = 0.5 - 0.5 / SUPERSAMPLING
# A point at most this far behind what the other view shows there is taken to be that same surface.
DEPTH_TOLERANCE = 0.3


def find_parsing(surface: Surface, shell_parts: Tensor) -> Tensor:
    """`Part` values, [count, height, width] uint8."""
    return _label_image(surface, surface.parts(shell_parts).byte()[:, None], background=Part.BACKGROUND)[:, 0]


def find_bags(surface: Surface) -> Tensor:
    """[count, height, width] bool."""
    on_bag = (surface.layer == Prop.SHOULDER_BAG) | (surface.layer == Prop.HAND_BAG)
    return _label_image(surface, on_bag[:, None], background=False)[:, 0]


def find_flow(surface: Surface, other_surface: Surface, other_screen: Tensor) -> tuple[Tensor, Tensor]:
    """Where each pixel of a view lies in the other, and whether the other shows it there.

    `other_screen` [count, vertices, 3] is the mesh as the other view projects it. Returns the flow,
    [count, (x, y), height, width] in `grid_sample` coordinates, and the visibility, [count, height, width].
    """
    there = _label_image(surface, surface.fragments.interpolate(other_screen), background=0)
    on_person = _label_image(surface, torch.ones_like(surface.layer, dtype=torch.bool)[:, None], background=False)
    height, width = there.shape[2:]
    flow = (there[:, :2] + FIRST_SAMPLE_OFFSET) / there.new_tensor([width / 2, height / 2])[:, None, None] - 1

    other_depth = _label_image(other_surface, other_surface.depth[:, None], background=torch.inf)
    shown_depth = F.grid_sample(other_depth, flow.permute(0, 2, 3, 1), mode="nearest", align_corners=False)
    unhidden = there[:, 2] > shown_depth[:, 0] - DEPTH_TOLERANCE
    in_frame = (flow.abs() < 1).all(1)
    return flow, on_person[:, 0] & unhidden & in_frame


def _label_image(surface: Surface, values: Tensor, background: float) -> Tensor:
    """[fragments, channels] to [count, channels, height, width], at the finished picture's size."""
    return surface.fragments.to_image(values, background)[..., ::SUPERSAMPLING, ::SUPERSAMPLING]
