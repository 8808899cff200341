"""A dress is one part, but the annotator often cuts it in two at a belt or seam, and wavers on a skirt."""

import numpy as np

from ..people.masks import each_piece, grown, joined_to, opened
from ..people.parts import Part
from ..people.zones import THIGH_RADIUS, WAIST, BodyZones
from .colours import colour_bins, likeness

SAME_CLOTH, ONE_GARMENT = 0.6, 0.68  # overlaps of two colour histograms; a top and a skirt often match loosely
SLEEVE_RADIUS, LOPSIDED, THREAD, BESIDE = 0.12, 0.08, 0.03, 0.25  # torsos
STEEP, SHINS = 0.75, 2.2  # a border's height against its piece's; and a depth


def is_skirt(parsing: np.ndarray, zones: BodyZones) -> bool:
    """Trousers part between the thighs, or go on down each shin; a skirt is one piece that ends across the legs."""
    if not zones.shows_knees:
        return False
    cloth = (parsing == Part.LOWER) | (parsing == Part.UPPER)
    rows = cloth[(zones.depth.mean(1) > 1.3) & (parsing == Part.LOWER).any(1)]
    if len(rows) < 0.1 * zones.torso:
        return False
    runs, widths = (np.diff(rows.astype(np.int8), axis=1, prepend=0) == 1).sum(1), rows.sum(1)
    tapers = np.median(widths) < 0.85 * widths[0] and (parsing == Part.LEGS).sum() < 0.1 * zones.torso**2
    parts_lower_down = (runs == 2).mean() > 0.3  # wide legs touch above the knee
    return bool((runs[: round(0.25 * zones.torso)] == 1).mean() > 0.7 and not (tapers or parts_lower_down))


def _patches_of_lower(colours: np.ndarray, parsing: np.ndarray, zones: BodyZones) -> np.ndarray:
    """What is called `UPPER` on a skirt or trousers, though it is of their cloth and does not hang from the top."""
    upper, lower, sleeves = parsing == Part.UPPER, parsing == Part.LOWER, zones.arms(SLEEVE_RADIUS)
    solid = opened(upper, THREAD * zones.torso) & (~sleeves | (zones.depth < WAIST))
    top = upper & grown(joined_to(solid, zones.depth < WAIST), THREAD * zones.torso + 2)
    loose = joined_to(upper & ~top & ~sleeves & (zones.depth > WAIST), grown(lower, 1) & zones.legs(THIGH_RADIUS))
    for piece in each_piece(loose):
        loose[piece] = likeness(colours, piece, lower) > max(likeness(colours, piece, top), SAME_CLOTH)
    return loose


def _patches_of_upper(colours: np.ndarray, parsing: np.ndarray, zones: BodyZones) -> np.ndarray:
    """What is called `LOWER` on a dress or coat: to one side, above the shins, with a border down through one cloth."""
    upper, lower = parsing == Part.UPPER, parsing == Part.LOWER
    patches = lower & ~joined_to(lower, zones.depth > SHINS)
    for piece in each_piece(patches):
        beside, border = upper & grown(piece, BESIDE * zones.torso), zones.depth[upper & grown(piece, 1)]
        is_steep = len(border) > 0 and np.ptp(border) > STEEP * np.ptp(zones.depth[piece])
        patches[piece] = (
            is_steep and abs(zones.across[piece].mean()) > LOPSIDED and likeness(colours, piece, beside) > SAME_CLOTH
        )
    return patches


def with_whole_garments(pixels: np.ndarray, parsing: np.ndarray, zones: BodyZones) -> np.ndarray:
    """`parsing` with each garment as one part. A skirt counts as `UPPER` if it is of the same cloth as the top."""
    upper, lower = parsing == Part.UPPER, parsing == Part.LOWER
    if not (upper.any() and lower.any()):
        return parsing
    colours = colour_bins(pixels)
    if is_skirt(parsing, zones) and likeness(colours, upper, lower) > ONE_GARMENT:
        return np.where(lower, np.uint8(Part.UPPER), parsing)
    if not zones.shows_knees:  # too little of the lower shows to tell
        return parsing
    parsing = np.where(_patches_of_lower(colours, parsing, zones), np.uint8(Part.LOWER), parsing)
    return np.where(_patches_of_upper(colours, parsing, zones), np.uint8(Part.UPPER), parsing)
