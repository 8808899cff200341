"""A perceptual loss with no learned weights: edges in four directions at three scales, and their local energy.

Squared error is least for a blur of all the places where an edge might be. Energy hardly depends on the place, so
matching it asks for the edge at full contrast; matching the edges themselves keeps noise from passing for detail.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from .alignment import FACE_EMPHASIS, Truth

SCALES = 3
ENERGY_WINDOW = 5  # pixels at each scale
ENERGY_FLOOR = 1e-4  # under the root: about one level of 255
EDGE_SHARE = 0.5  # of the energy's weight
PRINT_EMPHASIS = 2.0
PRINT_ENERGY = 0.1  # cloth with this much counts fully as a print


def _edges(image: Tensor) -> Tensor:
    """[batch, 3, height, width] to [batch, (across, down, two diagonals), 3, height, width]."""
    padded = F.pad(image, (0, 1, 0, 1), mode="replicate")
    right, below, beyond = padded[..., :-1, 1:], padded[..., 1:, :-1], padded[..., 1:, 1:]
    return torch.stack([right - image, below - image, beyond - image, below - right], 1)


def _energy(edges: Tensor) -> Tensor:
    """[batch, directions, height, width]"""
    power = F.avg_pool2d(edges.square().mean(2), ENERGY_WINDOW, 1, ENERGY_WINDOW // 2, count_include_pad=False)
    return (power + ENERGY_FLOOR).sqrt()


def sharpness_loss(prediction: Tensor, truth: Truth, knowable: Tensor) -> Tensor:
    """The mean over the body, with faces and prints counting more.

    `knowable`, [batch, 1, height, width] from 0 to 1, is where the network's inputs show the detail. Asking for it
    elsewhere would be answered with grain.
    """
    target = truth.image
    prints = truth.garments * (_energy(_edges(target)).mean(1, keepdim=True) / PRINT_ENERGY).clamp(max=1)
    weights = knowable * (truth.body + FACE_EMPHASIS * truth.face + PRINT_EMPHASIS * prints)
    errors = []
    for scale in range(SCALES):
        drawn, wanted = (_edges(F.avg_pool2d(image, 2**scale)) for image in (prediction, target))
        error = (_energy(drawn) - _energy(wanted)).abs() + EDGE_SHARE * (drawn - wanted).abs().mean(2)
        errors.append((error * F.avg_pool2d(weights, 2**scale)).mean())
    return torch.stack(errors).mean() / truth.body.mean().clamp_min(1e-3)
