"""95% intervals of means."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np
from scipy import stats

CONFIDENCE = 0.95
RESAMPLES = 2000


class Estimate(TypedDict):
    mean: float
    low: float | None  # None where the data allow no interval
    high: float | None
    count: int


def point_estimate(value: float, count: int) -> Estimate:
    return Estimate(mean=value, low=None, high=None, count=count)


def bootstrap(values: Sequence[float], outfits: Sequence[str]) -> Estimate:
    """Resamples whole outfits: their pairs share photos, so taking each alone would make the interval too narrow."""
    estimate = point_estimate(float(np.mean(values)), len(values))
    _, groups, sizes = np.unique(outfits, return_inverse=True, return_counts=True)
    if len(sizes) > 1:
        sums, generator = np.bincount(groups, values), np.random.default_rng(0)
        draws = (generator.integers(len(sizes), size=len(sizes)) for _ in range(RESAMPLES))
        means = [sums[drawn].sum() / sizes[drawn].sum() for drawn in draws]
        estimate["low"], estimate["high"] = np.quantile(means, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]).tolist()
    return estimate


def over_seeds(values: np.ndarray) -> Estimate:
    """Of [training seeds, people], where both vary. Student's t, since a bootstrap of a few seeds is too sure."""
    seeds, people = values.shape
    estimate = point_estimate(float(values.mean()), people)
    if min(seeds, people) > 1:
        variance = values.mean(1).var(ddof=1) / seeds + values.mean(0).var(ddof=1) / people
        margin = float(stats.t.ppf((1 + CONFIDENCE) / 2, min(seeds, people) - 1) * np.sqrt(variance))
        estimate["low"], estimate["high"] = estimate["mean"] - margin, estimate["mean"] + margin
    return estimate
