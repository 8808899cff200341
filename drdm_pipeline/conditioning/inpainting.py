"""Filling a hole in a backdrop or a garment, with square patches from round about.

Patches are chosen on a small copy, from the rim inwards, and laid at the photo's own resolution.
"""

import cv2
import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view

from ..people.masks import distance_to, grown, ramp, smooth_fill

# In the small copy's pixels: a patch's side, and the spacing of those that are laid and of those that are tried.
SIDE, SPACING, SEARCH_STEP = 16, 8, 2
COMPARED = 2  # pixels between those of a patch that are compared
FEATHER = (0.0, 0.3)  # of a patch's side, from its edge
FIT, MOST_SHRINKING = 1.1, 2.5  # a side against the room round a known pixel; and how far it may shrink to suit
ROUNDS = 8
# How much a pixel counts in a match, against one of the photo's own: already patched, or only smoothly filled.
PATCHED_WEIGHT, GUESS_WEIGHT = 0.3, 0.005
# Levels for each pixel that a patch comes from farther down, or across. Most scenes run sideways.
TRAVEL_COST = np.array([0.8, 0.08], np.float32)
WEAR = 0.15  # the share by which a patch costs more for each use, since repeats catch the eye
PLAIN = 1.0  # levels; a rim that differs less than this from its own blur has no texture to copy


def _patches(values: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """[count, pixels, channels] of `values`, [height, width, channels], at `corners`, [count, (row, column)]."""
    windows = sliding_window_view(values, (SIDE, SIDE, values.shape[2]))[:, :, 0, ::COMPARED, ::COMPARED]
    return windows[corners[:, 0], corners[:, 1]].reshape(len(corners), -1, values.shape[2])


def _corners(hole: np.ndarray, step: int, *, touching: bool) -> np.ndarray:
    """[count, (row, column)] of the patches on a grid that touch the `hole`, or of those that do not."""
    touches = cv2.dilate(hole.view(np.uint8), np.ones((SIDE, SIDE), np.uint8), anchor=(0, 0)) > 0
    rows, columns = (np.unique([*range(0, side - SIDE, step), side - SIDE]) for side in hole.shape)
    grid = np.stack(np.meshgrid(rows, columns, indexing="ij"), -1)
    return grid[touches[np.ix_(rows, columns)] == touching]


def _feather(side: int) -> np.ndarray:
    steps = (np.arange(side, dtype=np.float32) + 0.5) / side
    profile = ramp(np.minimum(steps, 1 - steps), FEATHER)
    return np.outer(profile, profile)


def _matches(guess: np.ndarray, hole: np.ndarray, unknown: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """[count, (to, from), (row, column)], those at the rim last. `guess` is the picture, smoothly filled."""
    picture = guess - guess.mean()  # keeps the sums of squares precise
    weights = np.where(unknown, GUESS_WEIGHT, 1).astype(np.float32)[..., None]
    squares = (picture**2).sum(2, keepdims=True)
    offered = torch.from_numpy(_patches(np.dstack([picture, squares]), sources)).flatten(1)
    targets, feather = _corners(hole, SPACING, touching=True), _feather(SIDE)[..., None]
    targets = targets[_patches(distance_to(~hole)[..., None], targets).mean((1, 2)).argsort(kind="stable")]

    matches, wear = [], np.ones(len(sources), np.float32)
    source_rows, source_columns = sources.T.copy()
    for batch in np.array_split(targets, min(ROUNDS, len(targets))):
        wanted, weight = _patches(picture, batch), _patches(weights, batch)
        weight = weight / (3 * weight.sum(1, keepdims=True))
        # The root mean square difference from every source, expanded so that it is one matrix product.
        products = (torch.from_numpy(np.dstack([-2 * wanted * weight, weight])).flatten(1) @ offered.T).numpy()
        costs = np.sqrt(np.maximum(products + (weight * wanted**2).sum((1, 2))[:, None], 0))
        for axis, rate in enumerate(TRAVEL_COST):
            costs += rate * np.abs(batch[:, axis, None] - sources[:, axis], dtype=np.float32)
        for (row, column), cost in zip(batch, costs, strict=True):
            top, left = sources[(cost * wear).argmin()]
            wear[np.maximum(abs(source_rows - top), abs(source_columns - left)) < SPACING // 2] += WEAR
            spot = np.s_[row : row + SIDE, column : column + SIDE]
            opacity = feather * hole[spot][..., None]
            picture[spot] += opacity * (picture[top : top + SIDE, left : left + SIDE] - picture[spot])
            weights[spot] = np.maximum(weights[spot], PATCHED_WEIGHT * feather)
            matches.append(((row, column), (top, left)))
    return np.array(matches[::-1])


def _lay(picture: np.ndarray, photo: np.ndarray, matches: np.ndarray, zoom: np.ndarray) -> None:
    """Copy the matched patches from `photo` to `picture`, which have `zoom` times the small copy's rows and columns."""
    side = max(1, int(SIDE * zoom.min()))
    feather = _feather(side)
    for to, origin in (matches * zoom).astype(int):
        spot, source = (np.s_[row : row + side, column : column + side] for row, column in (to, origin))
        picture[spot] = cv2.blendLinear(picture[spot], photo[source], 1 - feather, feather)


def inpaint(pixels: np.ndarray, hole: np.ndarray, known: np.ndarray, patch_side: float) -> np.ndarray:
    """uint8 [height, width, 3] that holds good on and just round `hole`, with patches from `known`.

    The masks may be at any resolution; `patch_side`, the largest that a patch should be, is in the picture's pixels.
    """
    size = pixels.shape[1::-1]
    if known.any() and not known.all():  # patches must fit between the edges of what is known
        room = np.percentile(distance_to(~known)[known], 90) * size[0] / known.shape[1]
        patch_side = max(min(patch_side, FIT * room), patch_side / MOST_SHRINKING)
    small_size = [max(1, round(side * min(SIDE / patch_side, MOST_SHRINKING))) for side in size]
    small = cv2.resize(pixels, small_size, interpolation=cv2.INTER_AREA).astype(np.float32)
    hole, unknown = (
        cv2.resize(mask.astype(np.float32), small_size, interpolation=cv2.INTER_AREA) > 0 for mask in (hole, ~known)
    )
    if unknown.all() or not hole.any():
        return np.full_like(pixels, np.median(small, (0, 1))) if hole.any() else pixels
    guess = smooth_fill(small, ~unknown)
    filled = cv2.resize(guess.round().clip(0, 255).astype(np.uint8), size)
    rim = grown(unknown, SPACING) & ~unknown
    if min(small_size) < SIDE or np.abs(guess - cv2.blur(guess, (5, 5)))[rim].mean() < PLAIN:
        return filled
    if not len(sources := _corners(unknown, SEARCH_STEP, touching=False)):
        return filled

    _lay(filled, pixels, _matches(guess, hole, unknown, sources), np.divide(pixels.shape[:2], hole.shape))
    # Spread the mismatch at the rim over the hole, so that there is no seam.
    mismatch = small - cv2.resize(filled, small_size, interpolation=cv2.INTER_AREA)
    correction = cv2.GaussianBlur(smooth_fill(mismatch, grown(hole, 2) & ~unknown), (0, 0), 1.0)
    return cv2.add(filled, cv2.resize(correction, size), dtype=cv2.CV_8U)
