"""Shapes on label maps and boolean masks, all [height, width]."""

import math
from collections.abc import Iterable, Iterator

import cv2
import numpy as np

LARGEST_KERNEL = 8  # as a radius; past it, a distance transform is quicker than a dilation


def pixel_centres(shape: tuple[int, ...]) -> np.ndarray:
    """float32 [height, width, (x, y)]"""
    return np.dstack(np.meshgrid(*(np.arange(count, dtype=np.float32) + 0.5 for count in shape[::-1])))


def is_any(labels: np.ndarray, wanted: Iterable[int]) -> np.ndarray:
    table = np.zeros(256, bool)
    table[list(wanted)] = True
    return table.take(labels)


def ramp(values: np.ndarray, limits: tuple[float, float]) -> np.ndarray:
    """0 up to the first limit, 1 from the second."""
    return ((values - limits[0]) / (limits[1] - limits[0])).clip(0, 1)


def to_and_fro(distances: np.ndarray, span: float) -> np.ndarray:
    """`distances` folded into 0..`span`, for reading a band in mirrored repeats."""
    return span - np.abs(distances % (2 * span) - span)


def distance_to(mask: np.ndarray) -> np.ndarray:
    """Each pixel's distance from the nearest one in `mask`."""
    return cv2.distanceTransform((~mask).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)


def grown(mask: np.ndarray, radius: float) -> np.ndarray:
    if radius > LARGEST_KERNEL:
        return distance_to(mask) <= radius
    steps = np.arange(-int(radius), int(radius) + 1)
    return cv2.dilate(mask.astype(np.uint8), (np.hypot(steps, steps[:, None]) <= radius).astype(np.uint8)) > 0


def shrunk(mask: np.ndarray, radius: float) -> np.ndarray:
    return ~grown(~mask, radius)


def near_borders(labels: np.ndarray, reach: int) -> np.ndarray:
    """Where a label map has another label within `reach` pixels."""
    kernel = np.ones((2 * reach + 1,) * 2, np.uint8)
    return cv2.dilate(labels, kernel) != cv2.erode(labels, kernel)


def bridged(mask: np.ndarray, radius: float) -> np.ndarray:
    """`mask` with the cracks and notches filled that a disc of `radius` cannot enter."""
    room = min(math.ceil(radius), max(mask.shape)) + 1  # or it would bridge to the picture's edge
    return mask | shrunk(grown(np.pad(mask, room, "edge"), radius), radius)[room:-room, room:-room]


def opened(mask: np.ndarray, radius: float) -> np.ndarray:
    """`mask` without the spurs and scraps that a disc of `radius` cannot enter. Rounding spares a pixel more."""
    return mask & grown(shrunk(mask, radius), radius + 1.5)


def softened(mask: np.ndarray, sigma: float) -> np.ndarray:
    """A mask or weight map blurred, as float32."""
    return cv2.GaussianBlur(mask.astype(np.float32), (0, 0), sigma)


def smoothed(labels: np.ndarray, sigma: float) -> np.ndarray:
    """A label map with its borders rounded off."""
    present = np.flatnonzero(np.bincount(labels.ravel())).astype(labels.dtype)
    return present[softened(labels[..., None] == present, sigma).reshape(*labels.shape, -1).argmax(2)]


def spread(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """`values` [height, width, ...] with each pixel outside `known` taking the nearest known one's."""
    if not known.any():
        return values
    _, nearest = cv2.distanceTransformWithLabels(
        (~known).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5, labelType=cv2.DIST_LABEL_PIXEL
    )
    # OpenCV numbers the known pixels in reading order.
    origins = np.flatnonzero(known).take(nearest.astype(np.intp) - 1)
    return values.reshape(-1, *values.shape[2:]).take(origins, 0)


def smooth_fill(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """float32 [height, width, channels], continued smoothly from the `known` pixels (push-pull interpolation)."""
    weight: np.ndarray = known.astype(np.float32)
    pyramid = [(values * weight[..., None], weight)]
    while max(pyramid[-1][1].shape) > 1:
        total, weight = pyramid[-1]
        pyramid.append((cv2.pyrDown(total), cv2.pyrDown(weight)))
    total, weight = pyramid.pop()
    filled = total / max(float(weight.item()), 1e-12)
    for total, weight in reversed(pyramid):
        coarse = cv2.resize(filled, weight.shape[::-1])
        filled = total + coarse * (1 - weight[..., None])
    return filled


def hull(mask: np.ndarray) -> np.ndarray:
    """The smallest convex shape that holds `mask`."""
    filled = np.zeros(mask.shape, np.uint8)
    if mask.any():
        cv2.fillConvexPoly(filled, cv2.convexHull(cv2.findNonZero(mask.astype(np.uint8))), 1)
    return filled > 0


def pieces(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The connected pieces of `mask`, numbered from 1, and each number's area (0 for the rest of the picture)."""
    _, numbers, statistics, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8), connectivity=8)
    areas = statistics[:, cv2.CC_STAT_AREA]
    areas[0] = 0
    return numbers, areas


def each_piece(mask: np.ndarray) -> Iterator[np.ndarray]:
    numbers, areas = pieces(mask)
    return (numbers == number for number in range(1, len(areas)))


def joined_to(mask: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """The pieces of `mask` that hold any of the `seeds`."""
    numbers, areas = pieces(mask)
    return mask & (np.bincount(numbers[seeds], minlength=len(areas)) > 0)[numbers]


def largest_piece(mask: np.ndarray) -> np.ndarray:
    numbers, areas = pieces(mask)
    return mask & (numbers == areas.argmax())


def specks(mask: np.ndarray, area: float) -> np.ndarray:
    """The pieces of `mask` that are smaller than `area`."""
    numbers, areas = pieces(mask)
    return mask & (areas < area)[numbers]
