"""Filling the hole that a person leaves in a photo."""

import cv2
import numpy as np

from ..people.masks import grown, smooth_fill

SEARCH_SIDE = 64  # patches are chosen on a copy with this longer side
# Scenes behind a standing person mostly run sideways, so patches come from left and right. In widths of the hole.
SHIFTS = (0.3, 0.5, 0.7, 0.9, 1.1, 1.4)
TOLERANCE = 1.5  # levels of mismatch that halve a patch's say, roughly
PLAIN = 2.0  # levels; surroundings that differ less than this from a smooth fill have no texture to copy


def _shifted(values: np.ndarray, shift: float) -> np.ndarray:
    """Each pixel's neighbour `shift` of the width away, or 0 past the edge."""
    matrix = np.array([[1, 0, -round(shift * values.shape[1])], [0, 1, 0]], np.float32)
    return cv2.warpAffine(values, matrix, values.shape[1::-1], flags=cv2.INTER_NEAREST)


def _patch_weights(pixels: np.ndarray, hole: np.ndarray, shifts: list[float]) -> np.ndarray:
    """[height, width, shifts]: how much each shifted copy of the picture should show, judged along the hole's rim."""
    known = (~hole).astype(np.float32)
    rim = grown(hole, 3) * known
    costs = []
    for shift in shifts:
        usable = _shifted(known, shift)
        mismatch = np.abs(_shifted(pixels, shift) - pixels).mean(2)
        total, count = (cv2.blur(each, (15, 7)) for each in (mismatch * rim * usable, rim * usable))
        cost = (total + 0.3) / (count + 0.01)  # with nothing to compare, a poor match
        costs.append(cost + 1000 * (1 - cv2.erode(usable, np.ones((1, 3), np.uint8))))
    stacked = np.stack(costs, -1)
    weights = np.exp(-np.minimum((stacked - stacked.min(2, keepdims=True)) / TOLERANCE, 20)) * (stacked < 1000)
    return weights / np.maximum(weights.sum(2, keepdims=True), 1)


def inpaint(pixels: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """uint8 [height, width, 3] with `hole` filled from its surroundings."""
    if hole.all() or not hole.any():
        return np.full_like(pixels, 255) if hole.any() else pixels
    picture, size = pixels.astype(np.float32), hole.shape[::-1]
    filled = smooth_fill(picture, ~hole)

    small = tuple(max(1, round(side * SEARCH_SIDE / max(size))) for side in size)
    small_picture = cv2.resize(filled, small, interpolation=cv2.INTER_AREA)
    small_hole = cv2.resize(hole.astype(np.float32), small, interpolation=cv2.INTER_AREA) > 0
    if np.abs(small_picture - cv2.blur(small_picture, (5, 5))).mean() > PLAIN / 4:
        width = np.percentile(hole.mean(1)[hole.any(1)], 90)
        shifts = [sign * shift * width for shift in SHIFTS for sign in (-1, 1)]
        weights = _patch_weights(small_picture, small_hole, shifts)
        patched = filled.copy()
        for index, shift in enumerate(shifts):
            weight = cv2.resize(weights[..., index], size)[..., None]
            patched += weight * (_shifted(filled, shift) - filled)
        # Spread the mismatch at the rim over the hole, so that there is no seam.
        filled = patched + smooth_fill(picture - patched, ~hole)
    return np.where(hole[..., None], filled.clip(0, 255).round().astype(np.uint8), pixels)
