import numpy as np
from skimage.metrics import peak_signal_noise_ratio

from drdm_pipeline.evaluation.metrics.base import PairMetric, Picture, Scores

CEILING = 100.0  # decibels; one exact copy would make a mean infinite


class Psnr(PairMetric):
    """Peak signal-to-noise ratio in decibels, at most 100."""

    higher_is_better = True

    def score(self, prediction: Picture, reference: Picture) -> Scores:
        with np.errstate(divide="ignore"):
            value = peak_signal_noise_ratio(reference.pixels, prediction.pixels, data_range=255)
        return {self.name: min(float(value), CEILING)}
