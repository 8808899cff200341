"""Training the annotator's head. Its backbone stays frozen."""

from functools import partial
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from ..models.cpu_kernels import fast_products
from ..models.grids import PATCH, cell_centres, joint_heatmaps
from ..pipeline import DRDMPipeline
from ..rendering.dice import Dice
from .augment import degraded, recoloured, reframed, unit_range
from .data.batch import Batch
from .objective import Losses, Objective, painted, weighted_mean

PARSING_WEIGHT, HEATMAP_WEIGHT = 4.0, 0.3
HEATMAP_SIGMA = 3.0  # pixels
FEATURE_DROPOUT = 0.15  # of the backbone's channels, so that the head leans on none that only renders have


class Example(NamedTuple):
    image: Tensor
    features: Tensor
    parsing: Tensor
    keypoints: Tensor


class Annotating(Objective):
    """Learns from the source of each pair."""

    def __init__(self, pipe: DRDMPipeline) -> None:
        super().__init__()
        self.annotator = pipe.annotator
        height, width = pipe.annotator.config.sample_size
        self.size = width, height
        self._features = partial(pipe.annotator.backbone_features, pipe.image_encoder)

    def example(self, batch: Batch, dice: Dice) -> Example:
        dice = dice.for_images()
        image = recoloured(batch.image[:, :1], dice)[:, 0]
        image, parsing, keypoints = reframed(image, batch.parsing[:, 0], batch.keypoints[:, 0], dice)
        image = degraded(image, dice)
        with fast_products(image.device):
            features = self._features(image)
        kept = dice.uniform(channels=features.shape[1]) > FEATURE_DROPOUT
        return Example(image, features * kept / (1 - FEATURE_DROPOUT), parsing, keypoints)

    def forward(self, example: Example) -> Losses:
        output = self.annotator(example.features, example.image)
        points, seen = example.keypoints[..., :2], example.keypoints[..., 2]
        cells = cell_centres(self.size[1], self.size[0], PATCH, points.device).flatten(0, 1)
        wanted = (-(cells - points[:, :, None]).square().sum(-1) / (2 * HEATMAP_SIGMA**2)).softmax(2)
        surprise = -(output.heatmaps.flatten(2).log_softmax(2) * wanted).sum(2)
        return {
            "parsing": PARSING_WEIGHT * F.cross_entropy(output.parsing, example.parsing.long()),
            "joints": HEATMAP_WEIGHT * weighted_mean(surprise, seen),
            "presence": F.binary_cross_entropy_with_logits(output.seen_logits(), seen),
        }

    def sheet(self, batch: Batch, generator: torch.Generator) -> list[Tensor]:
        """The photo, the annotator's parsing with its joints in black, and the true ones."""
        image = unit_range(batch.image[:, 0])
        output = self.annotator(self._features(image), image)
        rows = [image]
        for parsing, keypoints in (
            (output.parsing.argmax(1), output.keypoints()),
            (batch.parsing[:, 0], batch.keypoints[:, 0]),
        ):
            dots = joint_heatmaps(keypoints, *parsing.shape[1:]).amax(1, keepdim=True) > 0.9
            rows.append(painted(parsing).masked_fill(dots, -1))
        return rows
