"""Shapes on label maps and boolean masks, all [height, width]."""

from collections.abc import Iterable

import cv2
import numpy as np


def pixel_centres(shape: tuple[int, ...]) -> np.ndarray:
    """float32 [height, width, (x, y)]"""
    return np.dstack(np.meshgrid(*(np.arange(count, dtype=np.float32) + 0.5 for count in shape[::-1])))


def is_any(labels: np.ndarray, wanted: Iterable[int]) -> np.ndarray:
    table = np.zeros(256, bool)
    table[list(wanted)] = True
    return table[labels]


def distance_to(mask: np.ndarray) -> np.ndarray:
    """Each pixel's distance from the nearest one in `mask`."""
    return cv2.distanceTransform((~mask).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)


def grown(mask: np.ndarray, radius: float) -> np.ndarray:
    return distance_to(mask) <= radius


def shrunk(mask: np.ndarray, radius: float) -> np.ndarray:
    return ~grown(~mask, radius)


def softened(mask: np.ndarray, sigma: float) -> np.ndarray:
    """A mask or weight map blurred, as float32."""
    return cv2.GaussianBlur(mask.astype(np.float32), (0, 0), sigma)


def spread(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """`values` [height, width, ...] with each pixel outside `known` taking the nearest known one's."""
    if not known.any():
        return values
    _, nearest = cv2.distanceTransformWithLabels(
        (~known).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5, labelType=cv2.DIST_LABEL_PIXEL
    )
    return values[known][nearest - 1]  # OpenCV numbers the known pixels in reading order


def pieces(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The connected pieces of `mask`, numbered from 1, and each number's area (0 for the rest of the picture)."""
    _, numbers, statistics, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8), connectivity=8)
    areas = statistics[:, cv2.CC_STAT_AREA]
    areas[0] = 0
    return numbers, areas


def largest_piece(mask: np.ndarray) -> np.ndarray:
    numbers, areas = pieces(mask)
    return mask & (numbers == areas.argmax())


def specks(mask: np.ndarray, area: float) -> np.ndarray:
    """The pieces of `mask` that are smaller than `area`."""
    numbers, areas = pieces(mask)
    return mask & (areas < area)[numbers]
