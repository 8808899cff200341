"""Moving photos and maps between a picture and the windows on it."""

import math

import cv2
import numpy as np
from PIL import Image

from .framing import Size, Window


def whole(size: Size) -> Window:
    """A picture's own pixels, as a window."""
    return Window(0, 0, 1, size)


def crop(image: Image.Image, window: Window, *, flat_border: bool = False) -> np.ndarray:
    """An RGB photo through `window`, antialiased, as uint8 [height, width, 3].

    Past the photo's edge its last pixels repeat or, with `flat_border`, there is their median colour.
    """
    spans, padding, box = [], [], []
    for origin, count, limit in zip((window.left, window.top), window.size, image.size, strict=True):
        first = min(max(math.ceil(-origin / window.scale - 1e-3), 0), count - 1)
        last = max(min(math.floor((limit - origin) / window.scale + 1e-3), count), first + 1)
        start = min(max(origin + first * window.scale, 0), limit - min(window.scale, limit))
        spans.append(last - first)
        padding.append((first, count - last))
        box.append((start, min(start + (last - first) * window.scale, limit)))
    (left, right), (top, bottom) = box
    inside = np.asarray(
        image.resize((spans[0], spans[1]), Image.Resampling.BICUBIC, (left, top, right, bottom), reducing_gap=2.0)
    )
    margins = (*padding[1], *padding[0])
    if flat_border:
        colour = np.median(np.concatenate([inside[0], inside[:, 0], inside[:, -1]]), axis=0).tolist()
        return cv2.copyMakeBorder(inside, *margins, cv2.BORDER_CONSTANT, value=colour)
    return cv2.copyMakeBorder(inside, *margins, cv2.BORDER_REPLICATE)


def reproject(
    values: np.ndarray, source: Window, target: Window, how: int = cv2.INTER_LINEAR, *, extend: bool = True
) -> np.ndarray:
    """A map laid out in one window, seen through another. Outside, its edge goes on if `extend`, or it is 0."""
    step = target.scale / source.scale
    x, y = (
        (start - origin) / source.scale + (step - 1) / 2  # OpenCV counts from pixel centres
        for start, origin in ((target.left, source.left), (target.top, source.top))
    )
    border = cv2.BORDER_REPLICATE if extend else cv2.BORDER_CONSTANT
    matrix = np.array([[step, 0, x], [0, step, y]])
    return cv2.warpAffine(values, matrix, target.size, flags=how | cv2.WARP_INVERSE_MAP, borderMode=border)


def read_at(values: np.ndarray, window: Window, points: np.ndarray, how: int = cv2.INTER_LINEAR) -> np.ndarray:
    """A map laid out in `window`, at complex `points` of its picture. Beyond the window it goes on as at its edge."""
    places = ((points - complex(window.left, window.top)) / window.scale - (0.5 + 0.5j)).astype(np.complex64)
    return cv2.remap(values, places.view(np.float32).reshape(*points.shape, 2), None, how, None, cv2.BORDER_REPLICATE)


def seen_along(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """A label map or mask of a source's window, at these `points`. Beyond the window it goes on as at its edge."""
    return read_at(labels.view(np.uint8), whole(labels.shape[::-1]), points, cv2.INTER_NEAREST).view(labels.dtype)


def reproject_labels(labels: np.ndarray, source: Window, target: Window) -> np.ndarray:
    """Like `reproject`, by nearest pixel, with 0 outside."""
    indices, inside = [], []
    for start, origin, count, limit in zip(
        (target.left, target.top), (source.left, source.top), target.size, source.size, strict=True
    ):
        index = np.floor((start - origin + (np.arange(count) + 0.5) * target.scale) / source.scale).astype(int)
        inside.append((index >= 0) & (index < limit))
        indices.append(index.clip(0, limit - 1))
    if target.size[0] < source.size[0]:
        picked = labels.take(indices[1], 0).take(indices[0], 1)
    else:  # copying whole rows is the cheap step, so it is the one done at the larger size
        picked = labels.take(indices[0], 1).take(indices[1], 0)
    picked[~inside[1]] = 0
    picked[:, ~inside[0]] = 0
    return picked
