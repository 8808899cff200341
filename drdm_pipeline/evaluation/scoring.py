"""Drawing and scoring one pair at a time, reusing whatever the cache holds."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial

import numpy as np
import torch
from PIL import Image

from ..errors import InputError
from ..training.data.listing import Pair
from .cache import Cache
from .fingerprints import digest, software_digest
from .metrics.base import ImageMetric, PairMetric, Picture, Scores, SetMetric
from .pairs import PHOTOS_KEPT, Photos
from .protocols import Protocol
from .systems import System


@dataclass
class Outcome:
    """By system: its picture's key in the cache, and its scores. A pair that failed has only a `failure`."""

    pair: Pair
    keys: dict[str, str] = field(default_factory=dict)
    scores: dict[str, Scores] = field(default_factory=dict)
    failure: str | None = None


class PairFailedError(Exception):
    pass


@contextmanager
def _ending_only_this_pair(culprit: str) -> Iterator[None]:
    """Writing to the cache stays outside this, since a full disk is no fault of a pair's."""
    try:
        yield
    except (MemoryError, torch.OutOfMemoryError):
        raise
    except Exception as error:
        reason = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise PairFailedError(f"{culprit}: {' '.join(reason.split())}") from error


class Scorer:
    def __init__(self, photos: Photos, protocol: Protocol, metrics: Sequence[ImageMetric], store: Cache) -> None:
        self._photos, self._protocol, self._store = photos, protocol, store
        self._pair_metrics = [metric for metric in metrics if isinstance(metric, PairMetric)]
        self.set_metrics = [metric for metric in metrics if isinstance(metric, SetMetric)]
        # By pixels, so that the networks look once at a photo that is both a target and a copied source.
        self._recent = lru_cache(2 * PHOTOS_KEPT)(lambda pixels: Picture(Image.frombytes("RGB", protocol.size, pixels)))

    def outcome(self, pair: Pair, systems: Sequence[System]) -> Outcome:
        outcome = Outcome(pair)
        try:
            with _ending_only_this_pair("photos"):
                contents = self._photos.digest(pair.source), self._photos.digest(pair.target)
            reference = cache(partial(self._photo, self._photos, pair.target))
            for system in systems:
                with _ending_only_this_pair(system.name):
                    key = self._key(system.identity(pair), contents)
                outcome.keys[system.name] = key
                outcome.scores[system.name] = self._scores(key, self._drawn(system, pair, key), reference)
        except PairFailedError as error:
            return Outcome(pair, failure=str(error))
        return outcome

    def real_key(self, photos: Photos, name: str) -> str:
        """Keep a real photo's features, for the metrics that compare sets."""
        key = self._key(photos.digest(name))
        self._keep_features(key, cache(partial(self._photo, photos, name)))
        return key

    def features(self, metric: SetMetric, keys: Sequence[str]) -> np.ndarray:
        return np.stack([self._store.required(self._store.features(digest(key, metric.fingerprint))) for key in keys])

    def _key(self, *facts: object) -> str:
        return digest(software_digest(), self._protocol, *facts)

    def _photo(self, photos: Photos, name: str) -> Picture:
        return self._recent(self._protocol.framed(photos.read(name)).tobytes())

    def _drawn(self, system: System, pair: Pair, key: str) -> Picture:
        image = self._store.picture(key)
        if image is None:
            with _ending_only_this_pair(system.name):
                image = self._protocol.framed(system.draw(pair))
            self._store.keep_picture(key, image)
        return self._recent(image.tobytes())

    def _scores(self, key: str, prediction: Picture, reference: Callable[[], Picture]) -> Scores:
        known = self._store.scores(key)
        names = {metric.name: f"{metric.name} {metric.fingerprint}" for metric in self._pair_metrics}
        if missing := [metric for metric in self._pair_metrics if names[metric.name] not in known]:
            for metric in missing:
                with _ending_only_this_pair(metric.name):
                    known[names[metric.name]] = metric.score(prediction, reference())
            self._store.keep_scores(key, known)
        self._keep_features(key, lambda: prediction)
        return {name: value for entry in names.values() for name, value in known[entry].items()}

    def _keep_features(self, key: str, picture: Callable[[], Picture]) -> None:
        for metric in self.set_metrics:
            if self._store.features(entry := digest(key, metric.fingerprint)) is None:
                self._store.keep_features(entry, metric.embed(picture()))
