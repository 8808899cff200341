"""One annotator judges every model's pictures: the bundled one, whichever pipeline is being scored."""

from functools import cache

import torch
from torch import nn

from ...errors import NoPersonError
from ...people.person import Person
from ...pipeline import DRDMPipeline
from .base import PairMetric, Picture
from .weights import fetching


@cache
def _judge(device: torch.device) -> DRDMPipeline:
    with fetching("the annotator's DINOv2"):
        judge = DRDMPipeline.from_pretrained().to(device)
    judge.int8_backbone = False  # so that a score does not depend on the processor
    return judge


class JudgedMetric(PairMetric):
    def load_network(self) -> nn.Module:
        return nn.ModuleList([_judge(self.device).annotator, _judge(self.device).image_encoder])

    def person_in(self, picture: Picture) -> Person | None:
        def find() -> Person | None:
            try:
                return _judge(self.device).annotate(picture.image)
            except NoPersonError:
                return None

        return picture.derived("person", find)
