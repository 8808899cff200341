import warnings

import numpy as np
import torch
from torchmetrics.image.kid import KernelInceptionDistance

from drdm_pipeline.evaluation.metrics.inception import InceptionMetric, Precomputed, filled

SUBSET_SIZE = 1000


class Kid(InceptionMetric):
    """Kernel inception distance: the mean over 100 subsets of up to 1,000 pictures. Unlike FID, it is unbiased."""

    def distance(self, predicted: np.ndarray, real: np.ndarray) -> float:
        size = min(SUBSET_SIZE, len(predicted), len(real))
        with warnings.catch_warnings(action="ignore"):  # that it keeps the features in memory
            metric = KernelInceptionDistance(Precomputed(real.shape[1]), subset_size=size, sync_on_compute=False)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            return float(filled(metric, predicted, real).compute()[0])
