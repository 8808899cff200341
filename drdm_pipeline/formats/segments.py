"""Distances to limbs."""

import numpy as np


def distances_to_segment(points: np.ndarray, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
    """[points] from [points, (x, y)]."""
    span = stop - start
    along = ((points - start) @ span / max(span @ span, 1)).clip(0, 1)
    return np.linalg.norm(points - start - along[:, None] * span, axis=1)
