"""The features that FID and KID compare."""

import numpy as np
import torch
from torch import nn
from torchmetrics import Metric

from .base import Picture, SetMetric
from .weights import fetching


class InceptionMetric(SetMetric):
    def load_network(self) -> nn.Module:
        with fetching("Inception v3"):
            from torch_fidelity.feature_extractor_inceptionv3 import FeatureExtractorInceptionV3

            return FeatureExtractorInceptionV3("inception-v3-compat", ["2048"])

    def embed(self, picture: Picture) -> np.ndarray:
        pixels = torch.from_numpy(picture.pixels).permute(2, 0, 1)[None].to(self.device)
        return picture.derived("inception", lambda: self.network(pixels)[0][0].cpu().numpy())


class Precomputed(nn.Identity):
    """Takes the network's place in torchmetrics, which is given features that are already known."""

    def __init__(self, num_features: int) -> None:
        super().__init__()
        self.num_features = num_features


def filled(metric: Metric, predicted: np.ndarray, real: np.ndarray) -> Metric:
    for features, is_real in ((predicted, False), (real, True)):
        metric.update(torch.from_numpy(features).double(), real=is_real)
    return metric
