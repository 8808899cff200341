"""Disentangled guidance: pose and appearance are amplified separately.

With `u` the prediction given nothing, `p` given the pose, and `f` given pose, photo and parsing, the result is
`u + pose_scale * (p - u) + source_scale * (f - p)`.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn

from .conditioning.inputs import Conditioning, encode
from .models.denoiser import Features
from .people.parts import NUM_PARTS, Part

Scale = float | Tensor  # one number, or a map [batch, 1, height, width]
Denoise = Callable[[Tensor, Tensor, Features], Tensor]  # a UNet, of the noisy image and the timestep


class Branch(NamedTuple):
    weight: Scale
    has_pose: bool
    has_source: bool


def branches(*, pose_scale: float, source_scale: Scale) -> list[Branch]:
    """The formula with each prediction's terms collected, leaving out those of weight zero."""
    every = (
        Branch(1 - pose_scale, has_pose=False, has_source=False),
        Branch(pose_scale - source_scale, has_pose=True, has_source=False),
        Branch(source_scale, has_pose=True, has_source=True),
    )
    return [branch for branch in every if torch.as_tensor(branch.weight).any()]


def guided(
    unet: Denoise,
    pose_encoder: nn.Module,
    conditioning: Conditioning,
    parts: list[Tensor],
    blank_parts: Callable[[], list[Tensor]],
    *,
    pose_scale: float,
    source_scale: Scale,
) -> Callable[[Tensor, Tensor], Tensor]:
    """Encode once, and return the guided `predict(noisy, timestep)`, which runs all branches as one batch.

    `blank_parts` gives the BSDB's features of no photo, as a batch of one; it is called only if a branch needs them.
    """
    active = branches(pose_scale=pose_scale, source_scale=source_scale)
    batch = len(conditioning.keypoints)
    blank = parts if all(branch.has_source for branch in active) else blank_parts()
    stacked_parts = [
        torch.cat([given if branch.has_source else none.expand_as(given) for branch in active])
        for given, none in zip(parts, blank, strict=True)
    ]
    flags = conditioning.exact.new_tensor([(branch.has_pose, branch.has_source) for branch in active])
    repeated = Conditioning(*(torch.cat([value] * len(active)) for value in conditioning))
    features = encode(repeated.dropped(*flags.repeat_interleave(batch, 0).T), stacked_parts, pose_encoder)

    def predict(noisy: Tensor, timestep: Tensor) -> Tensor:
        predictions = unet(torch.cat([noisy] * len(active)), timestep, features).split(batch)
        return torch.stack([branch.weight * each for branch, each in zip(active, predictions, strict=True)]).sum(0)

    return predict


def scale_by_part(scales: Mapping[str, float], default: float, layout: Tensor) -> Tensor:
    """A scale for each pixel, [batch, 1, height, width], from the target's `layout`. Parts not named get `default`."""
    by_part = [default] * NUM_PARTS
    for name, scale in scales.items():
        by_part[Part.named(name)] = scale
    # Measured from the default, so that a part left alone gets exactly that.
    return default + (layout * (layout.new_tensor(by_part) - default)[:, None, None]).sum(1, keepdim=True)
