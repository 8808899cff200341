"""Results kept on disk by digest: what lets a run resume, and keeps pictures out of memory."""

import json
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from PIL import Image

from ..errors import InputError
from ..formats.files import blaming, read_array, writing
from ..formats.photos import read_photo, write_picture

Stored = TypeVar("Stored")


class Cache:
    """Whatever cannot be read counts as missing, and is made again."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with blaming(f"cannot write {folder}"):
            folder.mkdir(parents=True, exist_ok=True)

    def _path(self, key: str, suffix: str) -> Path:
        return self.folder / key[:2] / f"{key}{suffix}"

    def required(self, found: Stored | None) -> Stored:
        """For what this run has already made."""
        if found is None:
            raise InputError(f"{self.folder}: a result has gone: keep the folder, where all processes can reach it")
        return found

    def picture(self, key: str) -> Image.Image | None:
        try:
            return read_photo(self._path(key, ".png"))
        except InputError:
            return None

    def keep_picture(self, key: str, image: Image.Image) -> None:
        write_picture(image, self._path(key, ".png"))

    def scores(self, key: str) -> dict[str, Any]:
        try:
            return dict(json.loads(self._path(key, ".json").read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    def keep_scores(self, key: str, scores: dict[str, Any]) -> None:
        with writing(self._path(key, ".json")) as draft:
            draft.write_text(json.dumps(scores))

    def features(self, key: str) -> np.ndarray | None:
        try:
            return read_array(self._path(key, ".npy")).copy()  # a mapped file would stay open
        except (InputError, OSError):
            return None

    def keep_features(self, key: str, features: np.ndarray) -> None:
        with writing(self._path(key, ".npy")) as draft:
            np.save(draft, features)
