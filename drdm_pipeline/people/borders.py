"""Enlarging a parsing so that its borders follow the photo's own edges."""

import cv2
import numpy as np

from .framing import Window
from .masks import near_borders, shrunk, softened
from .parts import Part
from .resampling import reproject, reproject_labels

REACH = 1.1  # how far a border may move, as a sigma in the parsing's pixels
NOISE = 12.0**2  # the least variance of a part's colour, in levels squared
POSITION_WEIGHT = 3.0  # of the parsing's say against the colours'
# A pixel that mixes cloth and something else goes to the cloth, so that a swap leaves no line of the old colour.
MIXED_PIXEL_BIAS = {Part.UPPER: 3.0, Part.LOWER: 1.5}
CHANNEL_MEAN = np.full(3, 1 / 3, np.float32)  # as a product; NumPy reduces a short last axis slowly


def _statistics(pixels: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """[height, width, (red, green, blue, variance)] of the part near each pixel, taken from well inside it."""
    weight = (shrunk(mask, 1.5) + 0.01 * mask).astype(np.float32)
    moments = np.dstack([pixels, pixels**2 @ CHANNEL_MEAN]) * weight[..., None]
    moments = softened(moments, 2.0) / np.maximum(softened(weight, 2.0), 1e-6)[..., None]
    moments[..., 3] += NOISE - moments[..., :3] ** 2 @ CHANNEL_MEAN
    return moments


def snapped(labels: np.ndarray, window: Window, pixels: np.ndarray, canvas: Window) -> np.ndarray:
    """`labels`, in `window`, at the resolution of `pixels`, which is the photo in `canvas`."""
    near_border = near_borders(labels, 2)
    result = reproject_labels(labels, window, canvas)
    spots = np.flatnonzero(reproject_labels(near_border, window, canvas))
    if not len(spots):
        return result
    colours = pixels.reshape(-1, 3).take(spots, 0).astype(np.float32)
    rows, columns = np.divmod(spots, canvas.size[0])
    fine = canvas.seen_from(window)
    where = np.column_stack([fine.left + (columns + 0.5) * fine.scale, fine.top + (rows + 0.5) * fine.scale]) - 0.5
    where = where.astype(np.float32)
    coarse = reproject(cv2.blur(pixels, (max(1, round(1 / fine.scale)),) * 2), canvas, window).astype(np.float32)

    best = np.full(len(rows), -np.inf, np.float32)
    for label in np.unique(labels):
        mask = labels == label
        chance = _read(softened(mask, REACH), where)[:, 0]
        near = np.flatnonzero(chance > 0.03)
        local = _read(_statistics(coarse, mask), where.take(near, 0))
        variance = np.maximum(local[:, 3], NOISE)
        # Heavy tails, so that a pixel unlike both sides is left to the parsing.
        mismatch = (colours.take(near, 0) - local[:, :3]) ** 2 @ CHANNEL_MEAN
        likelihood = -4 * np.log1p(mismatch / variance) - np.log(variance)
        score = POSITION_WEIGHT * np.log(chance[near]) + likelihood + MIXED_PIXEL_BIAS.get(label, 0)
        wins = near[score > best[near]]
        best[near] = np.maximum(best[near], score)
        result.put(spots[wins], label)
    return result


def _read(values: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Bilinear samples [points, channels]. OpenCV limits a map's sides, so the points are folded into rows."""
    width = 1024
    folded = np.pad(points, ((0, width - len(points) % width), (0, 0))).reshape(-1, width, 2)
    samples = cv2.remap(values, folded, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return samples.reshape(len(folded) * width, -1)[: len(points)]
