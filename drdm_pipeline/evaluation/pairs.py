"""The pairs to score, and their photos, which are read only when asked for."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from PIL import Image

from ..errors import InputError
from ..formats.photos import read_photo
from ..people.pose import Pose
from ..training.data.deepfashion import pose_on, without_padding
from ..training.data.layouts import list_photos
from ..training.data.listing import TEST, Listing, Pair
from ..training.data.splits import outfits_of
from .fingerprints import digest, file_digest

PHOTOS_KEPT = 8  # pairs are taken outfit by outfit, so this many spare most second readings


class Photos:
    """Photos by their listed names."""

    def __init__(self, listing: Listing) -> None:
        self._listed, self.is_deepfashion = listing.photos, listing.origin == "deepfashion"
        self.read = lru_cache(PHOTOS_KEPT)(self._read)
        self.digest = lru_cache(PHOTOS_KEPT)(self._digest)

    def __iter__(self) -> Iterator[str]:
        return iter(self._listed)

    def path(self, name: str) -> Path:
        content = self._listed[name].fetch()
        if not isinstance(content, Path):
            raise InputError("a dataset in the Hub's format cannot be scored: list its pairs in a pairs.csv")
        return content

    def given_pose(self, name: str) -> Pose | None:
        """DeepFashion's own keypoints."""
        pose = self._listed[name].pose
        return pose and pose_on(self.read(name), pose)

    def _read(self, name: str) -> Image.Image:
        photo = read_photo(self.path(name))
        return without_padding(photo) if self.is_deepfashion else photo

    def _digest(self, name: str) -> str:
        pose = self._listed[name].pose
        return digest(file_digest(self.path(name)), pose and pose.keypoints.tolist(), self.is_deepfashion)


class PairSet:
    """The pairs in a `pairs.csv` or a folder of outfits, or one split of DeepFashion."""

    def __init__(self, path: str | Path, *, split: str = TEST, limit: int | None = None) -> None:
        self.path = Path(path)
        listing = list_photos(self.path)
        self.photos = Photos(listing)
        self.pairs: list[Pair] = [pair for pair in listing.pairs if pair.split in (None, split)][:limit]
        if not self.pairs:
            raise InputError(f"{path}: has no {split} pairs")
        if all(pair.source == pair.target for pair in self.pairs):
            raise InputError(f"{path}: has no two photos of one outfit: list pairs in a pairs.csv")
        self.outfits = outfits_of(self.pairs)

    def files(self) -> list[Path]:
        return [self.path, *map(self.photos.path, self.photos)]
