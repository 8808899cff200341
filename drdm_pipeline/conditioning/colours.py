"""The colours in a region: its usual one, and histograms for telling cloth from cloth and from hair."""

import cv2
import numpy as np

from ..people.masks import is_any, shrunk
from ..people.parts import SKIN, Part

BINS = 16
LAB_RANGES = ((0, 510), (64, 192), (64, 192))  # lightness varies with the light, so its bins are wide
LIT = 60  # the percentile that ready-made parts take their colour from
LEAST_SKIN, LEAST_CLOTH = 0.03, 0.006  # square torsos
DENIM = (50.0, 60.0, 82.0)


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


def likeness(places: np.ndarray, first: np.ndarray, second: np.ndarray) -> float:
    """How far the colours in two masks overlap, from 0 to 1."""
    return float(np.minimum(histogram(places[first]), histogram(places[second])).sum())


def usual_colour(pixels: np.ndarray, parsing: np.ndarray, part: Part, torso: float) -> np.ndarray:
    """Of `part` where it is lit. Skin of which little shows takes the rest of the skin's, and trousers are blue."""
    own = shrunk(parsing == part, 1)
    if part in SKIN and own.sum() < LEAST_SKIN * torso**2:
        own = shrunk(is_any(parsing, SKIN), 1)
    if part == Part.LOWER and own.sum() < LEAST_CLOTH * torso**2:
        return np.array(DENIM)
    return np.percentile(pixels[own], LIT, axis=0) if own.any() else np.full(3, 128.0)
