"""Altering a donor's top or skirt to fit another body.

`donor` and `layout` are [height, width] of `Part` values in one pose, without arms. Lengths are in torsos.
"""

import cv2
import numpy as np

from ..people.anatomy import direction
from ..people.masks import grown, is_any, ramp, spread
from ..people.parts import GARMENTS, Part
from ..people.resampling import seen_along
from ..people.zones import SEAT, TRUNK_RADIUS, WAIST, BodyZones
from .necklines import to_neckline, to_shoulders

BAND, SUPPLENESS = 0.05, 2.5  # the height at which widths are measured; and a sigma, in such bands
DEPTHS = np.arange(-0.3, 2.6, BAND)
THROAT, FITTED = (-0.25, -0.05), {Part.UPPER: (0.5, SEAT), Part.LOWER: (WAIST - 0.2, SEAT - 0.15)}  # depths
# How far a garment is taken in; and let out, to fill the old one's outline or to cover one that stays.
TAKING_IN, FILLING, COVERING = {Part.UPPER: 0.04, Part.LOWER: 0.15}, 0.07, 0.25
EASE, MOST_COLLAR_SHIFT = 0.015, 0.08
ARMHOLE, COLLAR_REACH = (0.5, 0.1), (0.36, 0.12)  # depths, and across: where the girth and the collar let go
MOST_LENGTHENING, OVERLAP, STRETCHED = 0.2, 0.03, 0.8
OTHER_GARMENT = {Part.UPPER: Part.LOWER, Part.LOWER: Part.UPPER}


def _between(first: float, last: float) -> np.ndarray:
    return (first < DEPTHS) & (last > DEPTHS)


def _reach(mask: np.ndarray, zones: BodyZones) -> np.ndarray:
    """[depths, 2]: how far `mask` reaches to either side of the spine; NaN where it is absent."""
    bands = np.rint((zones.depth[mask] - DEPTHS[0]) / BAND).astype(np.intp)
    inside, reach = (bands >= 0) & (bands < len(DEPTHS)), np.full((len(DEPTHS), 2), np.nan)
    np.fmax.at(reach, bands[inside], zones.across[mask][inside, None] * (-1, 1))
    return reach


def _to_neck(donor: np.ndarray, layout: np.ndarray, zones: BodyZones) -> np.ndarray:
    """How far across each pixel moves, for a collar to go from the donor's neck to the wearer's."""
    new, old = (_reach(each == Part.FACE, zones)[_between(*THROAT)] for each in (donor, layout))
    offsets = np.diff(old - new) / 2
    offsets = offsets[np.isfinite(offsets)]
    shift = np.median(offsets).clip(-MOST_COLLAR_SHIFT, MOST_COLLAR_SHIFT) if len(offsets) else 0.0
    return shift * ramp(zones.depth, (FITTED[Part.UPPER][0], THROAT[1])) * ramp(np.abs(zones.across), COLLAR_REACH)


def _to_girth(donor: np.ndarray, layout: np.ndarray, part: Part, zones: BodyZones) -> np.ndarray:
    """How far across each pixel moves, for the garment to follow the trunk."""
    new, old = (_reach(is_any(each, GARMENTS), zones) for each in (donor, layout))
    present = np.isfinite(old + _reach(donor == part, zones)).all(1)
    if not (fitted := present & _between(*FITTED[part])).any():
        return np.zeros(layout.shape, np.float32)
    outwards = spread((old - new).clip(-TAKING_IN[part], FILLING)[:, None], fitted[:, None])[:, 0]
    if part == Part.UPPER:
        staying = _reach(layout == Part.LOWER, zones)
        near = grown(np.isfinite(staying), SUPPLENESS + 2) & present[:, None]  # smoothing would undo it at the waist
        needed = np.minimum(spread(staying, np.isfinite(staying)), old) + EASE - new
        outwards = np.where(near, np.maximum(outwards, needed.clip(None, COVERING)), outwards)
        outwards *= 1 - ramp(DEPTHS, ARMHOLE)[:, None]  # its shoulders stay where the sleeves join them
    shifts = cv2.GaussianBlur(outwards * (-1, 1), (1, 0), 0, sigmaY=SUPPLENESS, borderType=cv2.BORDER_REPLICATE)
    first, last = (np.interp(zones.depth, DEPTHS, side) for side in shifts.T)
    left, right = np.median(old[fitted], 0).clip(TRUNK_RADIUS / 2)
    return first + (last - first) * ramp(zones.across, (-left, right))


def _to_waist(donor: np.ndarray, layout: np.ndarray, part: Part, zones: BodyZones) -> np.ndarray:
    """How far down each pixel moves, for the garment to meet the other one if it falls only a little short."""
    middle, sign = np.abs(zones.across) < 0.7 * TRUNK_RADIUS, 1 if part == Part.UPPER else -1
    seams = [middle & (each == part) & grown(each == OTHER_GARMENT[part], 2) for each in (donor, layout)]
    if not all(seam.any() for seam in seams):
        return np.zeros(layout.shape, np.float32)
    new, old = np.percentile(sign * zones.depth[seams[0]], 20), np.percentile(sign * zones.depth[seams[1]], 90)
    gap = old - new + OVERLAP if -OVERLAP < old - new < MOST_LENGTHENING else 0
    return ramp(sign * zones.depth, (old - STRETCHED, old)) * (sign * gap)


def tailored(points: np.ndarray, parsing: np.ndarray, layout: np.ndarray, part: Part, zones: BodyZones) -> np.ndarray:
    """The flow `points` into a donor's `parsing`, altered so that their `part` fits the body in `layout`."""
    down = complex(*direction(zones.hips - zones.neck)) * zones.torso
    alterations = [
        lambda donor: 1j * _to_waist(donor, layout, part, zones),
        lambda donor: _to_girth(donor, layout, part, zones),
    ]
    if part == Part.UPPER:
        alterations += [
            lambda donor: _to_neck(donor, layout, zones),
            lambda donor: 1j * to_shoulders(donor, layout, zones),
            lambda donor: to_neckline(donor, layout, zones, down),
        ]
    for alteration in alterations:
        shifts = alteration(seen_along(points, parsing)) * (-1j * down)
        for_each_row, for_each_column = np.gradient(points)
        points = (points - for_each_column * shifts.real - for_each_row * shifts.imag).astype(np.complex64)
    return points
