import numpy as np
from torchmetrics.image.fid import FrechetInceptionDistance

from drdm_pipeline.evaluation.metrics.inception import InceptionMetric, Precomputed, filled


class Fid(InceptionMetric):
    """Fréchet inception distance. It falls as the sets grow, so compare it only at equal sizes."""

    def distance(self, predicted: np.ndarray, real: np.ndarray) -> float:
        metric = FrechetInceptionDistance(Precomputed(real.shape[1]), sync_on_compute=False)
        return float(filled(metric, predicted, real).compute())
