"""A dress is one part, but the annotator often cuts it in two at a belt or seam."""

import numpy as np

from ..people.joints import LEG_CHAINS
from ..people.parts import Part
from ..people.zones import BodyZones
from .colours import colour_bins, histogram

SAME_CLOTH = 0.6  # overlap of two colour histograms


def is_skirt(parsing: np.ndarray, zones: BodyZones) -> bool:
    """Trousers part between the thighs, or go on down each shin; a skirt is one piece that ends across the legs."""
    if not any(zones.pose.seen[knee] for _, knee, _ in LEG_CHAINS):
        return False
    cloth = (parsing == Part.LOWER) | (parsing == Part.UPPER)
    rows = cloth[(zones.depth.mean(1) > 1.3) & (parsing == Part.LOWER).any(1)]
    if len(rows) < 0.1 * zones.torso:
        return False
    runs, widths = (np.diff(rows.astype(np.int8), axis=1, prepend=0) == 1).sum(1), rows.sum(1)
    tapers = np.median(widths) < 0.85 * widths[0] and (parsing == Part.LEGS).sum() < 0.1 * zones.torso**2
    parts_lower_down = (runs == 2).mean() > 0.3  # wide legs touch above the knee
    return bool((runs[: round(0.25 * zones.torso)] == 1).mean() > 0.7 and not (tapers or parts_lower_down))


def with_whole_dress(pixels: np.ndarray, parsing: np.ndarray, zones: BodyZones) -> np.ndarray:
    """`parsing` with a skirt counted as `UPPER` if it is of the same cloth as the top."""
    upper, lower = parsing == Part.UPPER, parsing == Part.LOWER
    if not (upper.any() and lower.any() and is_skirt(parsing, zones)):
        return parsing
    places = colour_bins(pixels)
    overlap = np.minimum(histogram(places[upper]), histogram(places[lower])).sum()
    return np.where(lower, np.uint8(Part.UPPER), parsing) if overlap > SAME_CLOTH else parsing
