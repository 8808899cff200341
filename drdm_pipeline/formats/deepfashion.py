"""The one-pose files of DeepFashion's research code: NTED's text and PATN's heatmaps."""

import numpy as np

from ..errors import InputError
from ..people.joints import NUM_JOINTS
from ..people.pose import Pose

# NTED measures in the padded 256x256 photo; the photos that are used have 40 columns cropped from each side.
CROPPED_CANVAS = (176, 256)
SIDE_PADDING = 40
NTED_MISSING = -1
MIN_HEATMAP_PEAK = 0.1


def pose_from_nted(text: bytes) -> Pose:
    """18 rows of `x y`."""
    expected = f"a pose in a .txt file is {NUM_JOINTS} rows of two numbers, x and y"
    try:
        rows = [line.split() for line in text.decode("utf-8-sig").splitlines() if line.strip()]
        points = np.array(rows, dtype=np.float64)
    except ValueError as error:
        raise InputError(f"{expected}; pose JSON needs a name that ends in .json") from error
    if points.shape != (NUM_JOINTS, 2):
        raise InputError(f"{expected}, not {len(points)} rows of {points.shape[-1]}")
    seen = (points != NTED_MISSING).all(axis=1)
    return Pose(np.column_stack([points - (SIDE_PADDING, 0), seen]), CROPPED_CANVAS)


def pose_from_heatmaps(heatmaps: np.ndarray) -> Pose:
    """The peak of each channel of [height, width, 18]."""
    if heatmaps.ndim != 3 or heatmaps.shape[2] != NUM_JOINTS:
        raise InputError(f"a pose in a .npy file is heatmaps of [height, width, {NUM_JOINTS}], not {heatmaps.shape}")
    height, width, _ = heatmaps.shape
    by_pixel = heatmaps.reshape(-1, NUM_JOINTS)
    peaks = by_pixel.max(axis=0).astype(np.float64)
    if not np.isfinite(peaks).all() or by_pixel.min() < -1:
        raise InputError("these are not joint heatmaps: they hold NaN, infinities or values far below 0, as logits do")
    rows, columns = np.divmod(by_pixel.argmax(axis=0), width)
    confidence = np.where(peaks >= MIN_HEATMAP_PEAK, peaks.clip(max=1), 0)
    return Pose(np.column_stack([columns, rows, confidence]), (width, height))
