"""Histograms of the colours in a region, for telling cloth from cloth and from hair."""

import cv2
import numpy as np

BINS = 16
LAB_RANGES = ((0, 510), (64, 192), (64, 192))  # lightness varies with the light, so its bins are wide


def colour_bins(pixels: np.ndarray, bins: int = BINS) -> np.ndarray:
    """uint8 [height, width, 3] to each pixel's place in a histogram, [height, width]."""
    low, high = np.array(LAB_RANGES, np.float32).T
    indices = ((cv2.cvtColor(pixels, cv2.COLOR_RGB2LAB) - low) * (bins / (high - low))).astype(np.intp)
    return np.ravel_multi_index(tuple(indices.transpose(2, 0, 1)), (bins,) * 3, mode="clip")


def histogram(places: np.ndarray, bins: int = BINS) -> np.ndarray:
    """The share of each colour among these `colour_bins`."""
    counts = np.bincount(places, minlength=bins**3).reshape((bins,) * 3)
    for axis in range(3):  # so that a colour on the edge of a bin meets its neighbour
        counts = 2 * counts + np.roll(counts, 1, axis) + np.roll(counts, -1, axis)
    return counts.ravel() / max(counts.sum(), 1)
