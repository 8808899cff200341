"""What the metrics share. `evaluate.load` copies a metric's file elsewhere, so they import this by its full name."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, TypeVar

import datasets
import evaluate
import numpy as np
import torch
from PIL import Image
from torch import nn

from ...errors import InputError
from ...formats.photos import read_photo
from ..fingerprints import weights_digest
from ..protocols import protocol_named

Scores = dict[str, float]
Derived = TypeVar("Derived")


class Picture:
    """An RGB picture at the protocol's size, which remembers what networks found in it."""

    def __init__(self, image: Image.Image) -> None:
        self.image, self.pixels = image, np.array(image)
        self._found: dict[str, Any] = {}

    def derived(self, name: str, find: Callable[[], Derived]) -> Derived:
        if name not in self._found:
            with torch.no_grad():
                self._found[name] = find()
        return self._found[name]


class ImageMetric(evaluate.Metric, ABC):
    """The `config_name` is a protocol's. Predictions and references are PIL images or paths, of any size."""

    higher_is_better = False

    def __init__(self, config_name: str | None = None, device: str = "cpu", **options: Any) -> None:
        self.protocol, self.device = protocol_named(config_name), torch.device(device)
        super().__init__(self.protocol.name, **options)
        self.network = self.load_network().to(self.device).eval().requires_grad_(False)

    def load_network(self) -> nn.Module:
        """Raises `NoWeightsError` if its weights cannot be had."""
        return nn.Identity()

    @cached_property
    def fingerprint(self) -> str | None:
        return weights_digest(self.network) if self.network.state_dict() else None

    def _info(self) -> evaluate.MetricInfo:
        features = datasets.Features({"predictions": datasets.Image(), "references": datasets.Image()})
        return evaluate.MetricInfo(description=self.__doc__, citation="", features=features)

    def _picture(self, image: Image.Image) -> Picture:
        return Picture(self.protocol.framed(read_photo(image)))


class PairMetric(ImageMetric):
    @abstractmethod
    def score(self, prediction: Picture, reference: Picture) -> Scores:
        """Whether a score is there may depend on the reference, but never on the prediction."""

    def _compute(self, predictions: Sequence[Image.Image], references: Sequence[Image.Image]) -> dict[str, Any]:
        rows = [self.score(*map(self._picture, pair)) for pair in zip(predictions, references, strict=True)]
        names = dict.fromkeys(name for row in rows for name in row)
        return {name: float(np.mean([row[name] for row in rows if name in row])) for name in names} | {"per_pair": rows}


class SetMetric(ImageMetric):
    """Compares two sets of pictures, which need not be paired."""

    FEWEST = 2

    @abstractmethod
    def embed(self, picture: Picture) -> np.ndarray:
        """[features]"""

    @abstractmethod
    def distance(self, predicted: np.ndarray, real: np.ndarray) -> float:
        """Both are [pictures, features]."""

    def _compute(self, predictions: Sequence[Image.Image], references: Sequence[Image.Image]) -> Scores:
        if len(predictions) < self.FEWEST:
            raise InputError(f"{self.name} needs at least {self.FEWEST} pictures")
        sets = (np.stack([self.embed(self._picture(image)) for image in each]) for each in (predictions, references))
        return {self.name: self.distance(*sets)}
