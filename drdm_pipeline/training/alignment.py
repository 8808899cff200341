"""The aligner's losses. Masks are one-hot [batch, parts, height, width]; flows and images have the same size."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from ..conditioning.views import View
from ..models.aligner import Alignment
from ..models.grids import PATCH, resample
from ..people.parts import GARMENTS, Part
from .objective import Losses, weighted_mean

FLOW_WEIGHT, VISIBILITY_WEIGHT = 4.0, 0.2
PHOTOMETRIC_WEIGHT, LANDING_WEIGHT, SMOOTHNESS_WEIGHT = 1.0, 0.5, 0.5
HIDDEN_SHARE = 0.3  # of the flow's weight, for spots that the source does not show
FLOW_REACH = 1.3  # flows that end farther outside the source teach nothing
FACE_EMPHASIS = 2.0


class Truth(NamedTuple):
    """The target, as in `Batch` but with the image in -1..1."""

    image: Tensor
    parsing: Tensor
    masks: Tensor
    flow: Tensor
    visible: Tensor  # [batch, 1, height, width]
    has_flow: Tensor  # [batch, 1, 1, 1]

    @property
    def body(self) -> Tensor:
        return 1 - self.masks[:, Part.BACKGROUND, None]

    @property
    def face(self) -> Tensor:
        return self.masks[:, Part.FACE, None]

    @property
    def garments(self) -> Tensor:
        return self.masks[:, list(GARMENTS)].sum(1, keepdim=True)


def _distance(first: Tensor, second: Tensor) -> Tensor:
    """Charbonnier's: the length over channels, smooth at zero."""
    return ((first - second).square().sum(1, keepdim=True) + 1e-5).sqrt()


def alignment_losses(alignment: Alignment, source: View, truth: Truth, *, with_photos: bool) -> Losses:
    """`with_photos` adds the losses for pairs that have no true flow."""
    flow, visibility = alignment.follow(truth.parsing)
    known = truth.body * truth.has_flow
    weights = known * (HIDDEN_SHARE + (1 - HIDDEN_SHARE) * truth.visible) * (1 + FACE_EMPHASIS * truth.face)
    weights = weights * (truth.flow.abs() < FLOW_REACH).all(1, keepdim=True)
    surprise = F.binary_cross_entropy_with_logits(visibility, truth.visible, reduction="none")
    losses = {
        "layout": F.cross_entropy(alignment.layout_logits, truth.parsing.long()),
        "flow": FLOW_WEIGHT * weighted_mean(_distance(flow, truth.flow), weights),
        "visibility": VISIBILITY_WEIGHT * weighted_mean(surprise, known),
    }
    return losses | _losses_without_flow(flow, visibility, source, truth) if with_photos else losses


def _losses_without_flow(flow: Tensor, visibility: Tensor, source: View, truth: Truth) -> Losses:
    """The flow should land on the same part and the same colour, and bend little within a part."""
    shown = source.masks.amax((2, 3), keepdim=True)
    weights = (truth.masks * shown)[:, 1:].sum(1, keepdim=True) * (1 - truth.has_flow)

    # Read from coarse copies, whose gradients reach farther than one pixel.
    colours, masks = (resample(F.avg_pool2d(maps, PATCH), flow) for maps in (source.image, source.masks))
    wanted = F.interpolate(F.avg_pool2d(truth.image, PATCH), scale_factor=float(PATCH), mode="bilinear")
    missed = 1 - (masks * truth.masks).sum(1, keepdim=True)
    # Detached, or calling everything hidden would be the cheapest way to lower the loss.
    seen = weights * visibility.detach().sigmoid()

    coarse_flow, coarse_parsing, coarse_weights = (
        maps[..., ::PATCH, ::PATCH] for maps in (flow, truth.parsing[:, None], weights)
    )
    bends = []
    for axis in (2, 3):
        one_part = (coarse_parsing.unfold(axis, 3, 1).diff() == 0).all(-1)
        bend = coarse_flow.diff(n=2, dim=axis).abs().sum(1, keepdim=True)
        bends.append(weighted_mean(bend, one_part * coarse_weights.narrow(axis, 1, bend.shape[axis])))
    return {
        "photometric": PHOTOMETRIC_WEIGHT * weighted_mean(_distance(colours, wanted), seen),
        "landing": LANDING_WEIGHT * weighted_mean(missed, weights),
        "smoothness": SMOOTHNESS_WEIGHT * torch.stack(bends).sum(),
    }
