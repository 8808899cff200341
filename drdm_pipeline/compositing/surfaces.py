"""The skin and cloth of a straightened limb: the photo's where it shows them, and made up elsewhere.

Each comes as uint8 [rows, columns, 3], with a map of how far its pixels are true copies.
"""

from typing import NamedTuple

import cv2
import numpy as np

from ..conditioning.hips import lacks_hips
from ..conditioning.measuring import ROOT, Measure, kind_of
from ..conditioning.outfit import Outfit
from ..conditioning.skin import stock_limb
from ..conditioning.source import Source
from ..people.limbs import STATIONS, at_stations, evened
from ..people.masks import distance_to, ramp, smooth_fill, softened
from ..people.parts import GARMENTS, SKIN, Part
from ..people.rig import LEGS, Piece
from .close_ups import CloseUp, CloseUps
from .folds import as_weave, tube_light, under_light
from .layers import mixed, shaded

# In torsos: how far an edge is tinged by what lay beside it; and how softly what is made up joins the photo.
INSET, SKIN_BLEND, CLOTH_BLEND = 0.012, 0.03, 0.006
SURE, LEAST_SEEN = 0.9, 0.01  # how far a pixel must be a copy to count as seen; and a share of the strip
ROUNDING_OUT = (0.2, 0.5)  # `along`; above this a limb merges with the trunk, and has no shaded edge
COARSE, WEAVE_BLUR = (40, 120), 4.0  # the size at which cloth's colour is worked out, and a sigma there
TINT_BLUR, TINT_REACH, MOST_TINT = 2.0, 18.0, 45.0  # at that size; and levels


class Places(NamedTuple):
    along: np.ndarray  # [rows, 1]
    shares: np.ndarray  # [rows, columns], from 0 at the limb's inner edge to 1 at its outer
    sharpness: float  # pixels to a torso

    def read(self, light: np.ndarray) -> np.ndarray:
        """A map that runs over the `STATIONS`, and from edge to edge."""
        rows = np.broadcast_to(ramp(self.along, (STATIONS[0], STATIONS[-1])) * (len(light) - 1), self.shares.shape)
        return cv2.remap(light, self.shares * (light.shape[1] - 1), rows.astype(np.float32), cv2.INTER_LINEAR)


def _from_photo(close_up: CloseUp, measure: Measure, part: Part, places: Places) -> tuple[np.ndarray, np.ndarray]:
    inner, outer = (at_stations(edge, places.along) for edge in evened(measure.edges, 1).T)
    if part in GARMENTS:  # its inner edge may be only a guess
        inner, rows = inner + 2 * INSET, measure.clothed | (STATIONS < ROOT)
    else:
        inner, rows = inner + INSET, measure.bare & (measure.apart | (part == Part.SHOES)) & (STATIONS > ROOT / 2)
    if not rows.any():
        return np.zeros((*places.shares.shape, 3), np.uint8), np.zeros_like(places.shares)
    points = measure.limb.place(places.along, inner + (outer - INSET - inner) * places.shares)
    shown = (close_up.at(close_up.parsing, points, cv2.INTER_NEAREST) == part) & (at_stations(rows, places.along) > 0.3)
    side = 2 * round((SKIN_BLEND if part in SKIN else CLOTH_BLEND) * places.sharpness) + 3
    inside = cv2.blur(shown.astype(np.float32), (side, side))
    return close_up.at(close_up.pixels, points), ramp(inside, (0.55, 0.99))


def _made_up(pixels: np.ndarray, known: np.ndarray, piece: Piece, places: Places) -> np.ndarray:
    """Cloth that goes on from what is `known`: its colour, its weave in mirrored repeats, and ready-made folds."""
    small, seen = (cv2.resize(each, COARSE, interpolation=cv2.INTER_NEAREST) for each in (pixels, known.view(np.uint8)))
    colour = cv2.resize(softened(smooth_fill(small.astype(np.float32), seen > 0), WEAVE_BLUR), known.shape[::-1])
    if len(whole := np.flatnonzero(known.mean(1) > SURE)):
        steps = (np.arange(len(known)) - whole[0]) % (2 * len(whole))
        weave = as_weave((pixels - colour)[whole] * known[whole, :, None], len(whole) / places.sharpness)
        colour += weave[np.minimum(steps, 2 * len(whole) - 1 - steps)]
    return under_light(colour, places.read(tube_light(piece)))


def cloth_of(
    source: Source, piece: Piece, part: Part, close_ups: CloseUps, places: Places
) -> tuple[np.ndarray, np.ndarray]:
    pixels, copied = _from_photo(close_ups(source), source.limbs.clearer(piece), part, places)
    if (copied > SURE).mean() < LEAST_SEEN or (part == Part.LOWER and lacks_hips(source)):
        pixels[:] = source.colour_of(part)
        return _made_up(pixels, np.ones(copied.shape, bool), piece, places), np.zeros_like(copied)
    return mixed(_made_up(pixels, copied > SURE, piece, places), pixels, copied), copied * (not source.is_other_side)


def _meeting(skin: np.ndarray, pixels: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Ready-made `skin`, tinted near the `known` `pixels` to meet them without a seam."""
    small, own, seen = (
        cv2.resize(each, COARSE, interpolation=cv2.INTER_NEAREST) for each in (skin, pixels, known.view(np.uint8))
    )
    if seen.mean() < LEAST_SEEN:
        return skin
    tint = softened(smooth_fill(own - small.astype(np.float32), seen > 0), TINT_BLUR).clip(-MOST_TINT, MOST_TINT)
    tint *= np.exp(-distance_to(seen > 0) / TINT_REACH)[..., None]
    return cv2.add(skin, cv2.resize(tint, known.shape[::-1]), dtype=cv2.CV_8U)


def skin_of(outfit: Outfit, piece: Piece, close_ups: CloseUps, places: Places) -> tuple[np.ndarray, np.ndarray]:
    """With the shaft of any boot. What is made up is the ready-made limb, in the same colour."""
    kind = kind_of(piece)
    source = outfit.giver_of(kind.skin)
    measure = source.limbs.clearer(piece)
    measure = measure.clear_of_hem if outfit.cuts.keys() & GARMENTS else measure
    pixels, copied = _from_photo(close_ups(source), measure, kind.skin, places)
    seen = copied[::3, ::3] > SURE
    colour = np.median(pixels[::3, ::3][seen], 0) if seen.mean() > 9 * LEAST_SEEN else source.colour_of(kind.skin)
    if piece in LEGS and not (source.shows(Part.LEGS) or outfit.cuts):  # a sock, since the photo shows no skin there
        colour = source.colour_of(Part.SHOES)
    light = 1 + (places.read(stock_limb(piece).light) - 1) * ramp(places.along, ROUNDING_OUT)
    pixels = mixed(_meeting(shaded(colour, light), pixels, copied > SURE), pixels, copied)
    copied *= not source.is_other_side
    if piece not in LEGS:
        return pixels, copied
    source = outfit.giver_of(Part.SHOES)
    boot, opacity = _from_photo(close_ups(source), source.limbs.clearer(piece), Part.SHOES, places)
    return mixed(pixels, boot, opacity), np.maximum(copied, opacity * (not source.is_other_side))
