"""The annotator often takes fingers, and the ends and wisps of hair, for cloth; and a print for hair."""

import numpy as np

from ..people.joints import ARM_CHAINS
from ..people.masks import distance_to, grown, is_any, joined_to, shrunk, softened
from ..people.parts import GARMENTS, Part
from ..people.zones import BodyZones
from .colours import colour_bins, histogram

BINS = 32
HAIR_REACH, FINGER_REACH = 0.4, 0.15  # torsos from what was found
CHIN, LOWEST_HAIR = -0.2, 0.8  # depths
HAIR_ODDS, FINGER_ODDS = 2.0, 3.0  # by which a colour must be commoner in the part than in the cloth
RARE = 2e-4  # a share of a histogram that says nothing
LEAST_CLOTH = 100  # pixels from which to learn its colours


def _grown_by_colour(
    places: np.ndarray, own: np.ndarray, near: np.ndarray, cloth: np.ndarray, odds: float
) -> np.ndarray:
    """The pixels of `near` that join `own`, and have its colours rather than those of the rest of the `cloth`."""
    if not near.any() or (cloth & ~near).sum() < LEAST_CLOTH:
        return np.zeros_like(own)
    as_own, as_cloth = (histogram(places[mask], BINS) + RARE for mask in (shrunk(own, 1), cloth & ~near))
    ends = near & (softened((as_own > odds * as_cloth)[places] & (cloth | own), 1.0) > 0.5)
    return ends & joined_to(ends | own, own)


def _on_head(parsing: np.ndarray, zones: BodyZones) -> np.ndarray:
    """Scraps of cloth against the hair or face that are no part of a collar, hood or sleeve. A hat counts as hair."""
    clothes = is_any(parsing, GARMENTS)
    worn = joined_to(clothes, (zones.depth > CHIN) | zones.arms())
    return joined_to(clothes & ~worn, grown(is_any(parsing, (Part.HAIR, Part.FACE)), 1.5))


def _print_like_hair(parsing: np.ndarray, zones: BodyZones) -> np.ndarray:
    """Hair on the chest that does not hang from the head."""
    hair = parsing == Part.HAIR
    return hair & ~joined_to(hair, ~zones.trunk | grown(parsing == Part.FACE, 1))


def with_loose_ends(pixels: np.ndarray, parsing: np.ndarray, zones: BodyZones) -> np.ndarray:
    """`parsing` with hair and hands going on over the clothes as far as their colour does."""
    places, result = colour_bins(pixels, BINS), parsing.copy()
    result[_print_like_hair(parsing, zones)] = Part.UPPER
    hair, top = result == Part.HAIR, result == Part.UPPER
    near = top & (distance_to(hair & grown(top, 1.5)) < HAIR_REACH * zones.torso) & (zones.depth < LOWEST_HAIR)
    result[_grown_by_colour(places, hair, near, top, HAIR_ODDS)] = Part.HAIR
    result[_on_head(result, zones)] = Part.HAIR

    arms, clothes = parsing == Part.ARMS, is_any(result, GARMENTS)
    hands = np.logical_or(*(zones.hand(elbow, wrist, 0.2) for _, elbow, wrist in ARM_CHAINS))
    near = clothes & hands & grown(arms, FINGER_REACH * zones.torso)
    result[_grown_by_colour(places, arms, near, clothes & grown(near, 0.3 * zones.torso), FINGER_ODDS)] = Part.ARMS
    return result
