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


def _statistics(pixels: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """[height, width, (red, green, blue, variance)] of the part near each pixel, taken from well inside it."""
    weight = (shrunk(mask, 1.5) + 0.01 * mask).astype(np.float32)
    moments = np.dstack([pixels, (pixels**2).mean(2)]) * weight[..., None]
    moments = softened(moments, 2.0) / np.maximum(softened(weight, 2.0), 1e-6)[..., None]
    moments[..., 3] += NOISE - (moments[..., :3] ** 2).mean(2)
    return moments


def snapped(labels: np.ndarray, window: Window, pixels: np.ndarray, canvas: Window) -> np.ndarray:
    """`labels`, in `window`, at the resolution of `pixels`, which is the photo in `canvas`."""
    near_border = near_borders(labels, 2)
    result = reproject_labels(labels, window, canvas)
    rows, columns = np.nonzero(reproject_labels(near_border.view(np.uint8), window, canvas))
    if not len(rows):
        return result
    colours = pixels[rows, columns].astype(np.float32)
    fine = canvas.seen_from(window)
    where = np.column_stack([fine.left + (columns + 0.5) * fine.scale, fine.top + (rows + 0.5) * fine.scale]) - 0.5
    coarse = reproject(cv2.blur(pixels, (max(1, round(1 / fine.scale)),) * 2), canvas, window).astype(np.float32)

    best = np.full(len(rows), -np.inf, np.float32)
    for label in np.unique(labels):
        mask = labels == label
        chance = _read(softened(mask, REACH), where)[:, 0]
        near = np.flatnonzero(chance > 0.03)
        local = _read(_statistics(coarse, mask), where[near])
        variance = np.maximum(local[:, 3], NOISE)
        # Heavy tails, so that a pixel unlike both sides is left to the parsing.
        likelihood = -4 * np.log1p(((colours[near] - local[:, :3]) ** 2).mean(1) / variance) - np.log(variance)
        score = POSITION_WEIGHT * np.log(chance[near]) + likelihood + MIXED_PIXEL_BIAS.get(label, 0)
        wins = near[score > best[near]]
        best[near] = np.maximum(best[near], score)
        result[rows[wins], columns[wins]] = label
    return result


def _read(values: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Bilinear samples [points, channels]. OpenCV limits a map's sides, so the points are folded into rows."""
    width = 1024
    folded = np.pad(points.astype(np.float32), ((0, width - len(points) % width), (0, 0))).reshape(-1, width, 2)
    samples = cv2.remap(values, folded, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return samples.reshape(len(folded) * width, -1)[: len(points)]
