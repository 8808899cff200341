import numpy as np
from skimage.metrics import structural_similarity

from drdm_pipeline.evaluation.metrics.base import PairMetric, Picture, Scores


class Ssim(PairMetric):
    """Structural similarity in RGB, with the protocol's Gaussian window. It rewards blur and blank backdrops."""

    higher_is_better = True

    def score(self, prediction: Picture, reference: Picture) -> Scores:
        # A flat picture has no range of its own, which would make its score 0 / 0.
        span = 255 if self.protocol.ssim_range == "255" else int(np.ptp(prediction.pixels)) or 255
        value = structural_similarity(
            prediction.pixels,
            reference.pixels,
            gaussian_weights=True,
            sigma=self.protocol.ssim_sigma,
            use_sample_covariance=False,
            channel_axis=2,
            data_range=span,
        )
        return {self.name: float(value)}
