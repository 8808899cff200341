from torch import nn

from drdm_pipeline.conditioning.views import image_tensor
from drdm_pipeline.evaluation.metrics.base import PairMetric, Picture, Scores
from drdm_pipeline.evaluation.metrics.weights import fetching


class Lpips(PairMetric):
    """Learned perceptual distance, version 0.1 on AlexNet."""

    def load_network(self) -> nn.Module:
        with fetching("AlexNet"):
            from torchmetrics.image.lpip import LearnedPerceptualImagePatchSimilarity

            # The network alone: the metric round it keeps every score, and would wait for other processes.
            return LearnedPerceptualImagePatchSimilarity(net_type="alex").net

    def score(self, prediction: Picture, reference: Picture) -> Scores:
        images = (image_tensor(picture.pixels, self.device) for picture in (prediction, reference))
        return {self.name: float(self.network(*images))}
