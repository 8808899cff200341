"""Parsing maps in and out."""

import numpy as np
from PIL import Image

from ..errors import InputError
from ..people.parts import NUM_PARTS, PART_COLOURS
from ..people.pose import Pose
from .files import FilePath, blaming, read_array, suffix_of
from .label_sets import LABEL_SETS as LABEL_SETS
from .label_sets import SKIN_LABEL
from .photos import check_size, decode_picture
from .skin import split_skin

LOSSY_SUFFIXES = (".jpg", ".jpeg", ".heic", ".heif", ".avif")


def read_parsing(path: FilePath, labels: str, pose: Pose | None = None) -> np.ndarray:
    """[height, width] of `Part` values (uint8) from a map in the label set `labels`, which a file does not reveal.

    `pose` helps to split DeepFashion-MultiModal's "skin"; its canvas, if it has one, is scaled to the map.
    """
    with blaming(path):
        meanings = LABEL_SETS.get(str(labels).lower().replace("_", "-"))
        if meanings is None:
            raise InputError(f"unknown label set {labels!r}: choose from {', '.join(LABEL_SETS)}")
        is_array = suffix_of(path) == ".npy"
        indices = _from_array(read_array(path), len(meanings), labels) if is_array else _from_picture(path)
        low, high = indices.min(), indices.max()
        if low < 0 or high >= len(meanings):
            stray = low if low < 0 else high
            raise InputError(f"it holds label {stray:g}, but {labels} labels run from 0 to {len(meanings) - 1}")
    parsing = np.array(meanings, dtype=np.uint8)[indices.astype(np.uint8, copy=False)]
    skin = parsing == SKIN_LABEL
    if skin.any():
        parsing[skin] = split_skin(parsing, skin, pose)
    return parsing


def parsing_picture(parsing: np.ndarray) -> Image.Image:
    """A palette image whose indices are the parts. As a PNG it reads back with the labels "drdm"."""
    if parsing.ndim != 2 or parsing.dtype.kind not in "iu" or parsing.min() < 0 or parsing.max() >= NUM_PARTS:
        raise InputError(f"a parsing is [height, width] of whole numbers from 0 to {NUM_PARTS - 1}")
    picture = Image.fromarray(parsing.astype(np.uint8))
    picture.putpalette([level for colour in PART_COLOURS for level in colour])
    return picture


def _from_picture(path: FilePath) -> np.ndarray:
    if suffix_of(path) in LOSSY_SUFFIXES:
        raise InputError("lossy compression mixes labels up: save the map as a palette or grey PNG")
    picture = decode_picture(path)
    pixels = np.asarray(picture)
    if pixels.ndim == 2:
        return pixels.astype(np.uint8) if picture.mode == "1" else pixels
    # OpenCV and some editors save grey as three equal channels.
    if picture.mode in ("LA", "PA") or (pixels[..., :3] == pixels[..., :1]).all():
        return pixels[..., 0]
    raise InputError("this is a colour picture, whose labels are lost: use the parser's palette or grey PNG")


def _from_array(array: np.ndarray, label_count: int, labels: str) -> np.ndarray:
    if array.ndim == 3 and 1 in (array.shape[0], array.shape[2]):
        array = array[..., 0] if array.shape[2] == 1 else array[0]
    if array.ndim not in (2, 3) or array.shape[2:] not in ((), (label_count,)):
        expected = f"[height, width] of labels or [height, width, {label_count}] of {labels} logits"
        raise InputError(f"expected {expected}, not an array of {array.shape}")
    check_size((array.shape[1], array.shape[0]))
    if not np.isfinite([array.min(), array.max()]).all():
        raise InputError("it holds NaN or infinite values")
    if array.ndim == 3:
        return array.argmax(axis=2)
    if array.dtype.kind == "f" and (array % 1).any():
        raise InputError("labels must be whole numbers: resize a map with nearest-neighbour sampling")
    return array
