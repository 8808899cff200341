"""What can be scored: a pipeline, a folder of another model's pictures, and the two floors."""

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import torch
from PIL import Image

from ..formats.photos import read_photo
from ..people.person import Person
from ..people.pose import Pose
from ..pipeline import DRDMPipeline
from ..sampling import set_steps
from ..training.data.listing import Pair
from ..training.seeds import seed_of
from .fingerprints import digest, file_digest, weights_digest
from .folders import OutputFolder
from .pairs import PHOTOS_KEPT, Photos
from .protocols import Protocol

COPY_SOURCE, BLANK_BACKDROP = "copy_source", "blank_backdrop"


@dataclass
class System(ABC):
    name: str
    baseline: str | None = field(default=COPY_SOURCE, kw_only=True)  # what it is compared with, pair by pair

    @abstractmethod
    def draw(self, pair: Pair) -> Image.Image:
        """The source's person in the target's pose."""

    def settings(self) -> dict[str, Any]:
        """What the report says of it."""
        return {}

    def identity(self, pair: Pair) -> object:
        """All that its picture depends on, besides the pair's photos."""
        return type(self).__name__, self.settings()


@dataclass
class CopySource(System):
    photos: Photos

    def draw(self, pair: Pair) -> Image.Image:
        return self.photos.read(pair.source)


@dataclass
class BlankBackdrop(System):
    """The colour of the source's top left corner."""

    photos: Photos
    protocol: Protocol

    def draw(self, pair: Pair) -> Image.Image:
        source = self.protocol.framed(self.photos.read(pair.source))
        return Image.new("RGB", source.size, source.getpixel((0, 0)))


def floors(photos: Photos, protocol: Protocol) -> list[System]:
    return [
        CopySource(COPY_SOURCE, photos, baseline=None),
        BlankBackdrop(BLANK_BACKDROP, photos, protocol, baseline=None),
    ]


@dataclass
class FolderSystem(System):
    outputs: OutputFolder

    def draw(self, pair: Pair) -> Image.Image:
        return read_photo(self.outputs.path(pair))

    def settings(self) -> dict[str, Any]:
        return {"outputs": str(self.outputs.folder)}

    def identity(self, pair: Pair) -> object:
        return file_digest(self.outputs.path(pair))


class Model:
    """A pipeline with its own annotations of recent photos, which all its settings share."""

    def __init__(self, pipe: DRDMPipeline, photos: Photos) -> None:
        self.pipe, self.photos = pipe, photos
        self.person = lru_cache(PHOTOS_KEPT)(self._person)

    @cached_property
    def fingerprint(self) -> str:
        components = self.pipe.components.values()
        configs = [
            {key: value for key, value in dict(each.config).items() if not key.startswith("_")}
            if isinstance(each.config, dict)
            else each.config.to_diff_dict()
            for each in components
        ]
        kinds = [type(each).__name__ for each in (*components, self.pipe.pose_detector)]
        weights = weights_digest(*(each for each in components if isinstance(each, torch.nn.Module)))
        return digest(kinds, configs, weights, self.pipe.config.retouch, self.pipe.int8_backbone)

    def pose(self, name: str) -> Pose | Person:
        return self.photos.given_pose(name) or self.person(name)

    def _person(self, name: str) -> Person:
        # Given the path, errors name the file; DeepFashion's photos must lose their padding first.
        found = self.pipe.annotate(self.photos.read(name) if self.photos.is_deepfashion else self.photos.path(name))
        return replace(found, pose=self.photos.given_pose(name) or found.pose, name=name)


@dataclass(frozen=True)
class Settings:
    steps: int
    guidance: float
    pose_guidance: float
    seed: int = 0

    @classmethod
    def default(cls, pipe: DRDMPipeline, **given: Any) -> "Settings":
        """The pipeline's own, but for those `given` and not None."""
        config = pipe.config
        own = cls(config.default_steps, config.default_guidance_scale, config.default_pose_guidance_scale)
        return replace(own, **{name: value for name, value in given.items() if value is not None})


@dataclass
class PipelineSystem(System):
    """Is given the source photo, and of the target only its pose and size."""

    model: Model
    sampling: Settings

    def __post_init__(self) -> None:
        set_steps(self.pipe.scheduler, self.sampling.steps, self.pipe.device)  # or every pair would fail in turn

    @property
    def pipe(self) -> DRDMPipeline:
        return self.model.pipe

    def draw(self, pair: Pair) -> Image.Image:
        photos, sampling = self.model.photos, self.sampling
        width, height = photos.read(pair.target).size
        # By content, so that a pair gets the same noise in any order, subset or process.
        seed = seed_of(sampling.seed, photos.digest(pair.source), photos.digest(pair.target))
        return self.pipe(
            self.model.person(pair.source),
            self.model.pose(pair.target),
            width=width,
            height=height,
            num_inference_steps=sampling.steps,
            guidance_scale=sampling.guidance,
            pose_guidance_scale=sampling.pose_guidance,
            generator=torch.Generator().manual_seed(seed),
            return_dict=False,
        )[0][0]

    def settings(self) -> dict[str, Any]:
        return {"weights": self.model.fingerprint, **asdict(self.sampling)}
