import torch.nn.functional as F
from torch import Tensor, nn
from transformers import Dinov2Model

from drdm_pipeline.conditioning.views import image_tensor
from drdm_pipeline.evaluation.metrics.base import PairMetric, Picture, Scores
from drdm_pipeline.evaluation.metrics.weights import fetching
from drdm_pipeline.models.annotator import IMAGENET_MEAN, IMAGENET_STD

NETWORK = "facebook/dinov2-small"
SHAPE = (224, 154)


class Dino(PairMetric):
    """The mean cosine between DINOv2-small's features of the same patch in both pictures, at 224x154."""

    higher_is_better = True

    def load_network(self) -> nn.Module:
        with fetching(NETWORK):
            return Dinov2Model.from_pretrained(NETWORK, use_safetensors=True).float()

    def score(self, prediction: Picture, reference: Picture) -> Scores:
        return {self.name: float(F.cosine_similarity(self._patches(prediction), self._patches(reference)).mean())}

    def _patches(self, picture: Picture) -> Tensor:
        def find() -> Tensor:
            image = F.interpolate(image_tensor(picture.pixels, self.device), SHAPE, mode="bicubic", antialias=True)
            mean, std = (image.new_tensor(values)[:, None, None] for values in (IMAGENET_MEAN, IMAGENET_STD))
            return self.network(pixel_values=(image / 2 + 0.5 - mean) / std).last_hidden_state[0, 1:]

        return picture.derived(self.name, find)
