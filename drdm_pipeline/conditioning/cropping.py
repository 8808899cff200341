"""Carrying on a body that the photo's lower edge cuts off, for a pose that shows more of it. Lengths are in torsos."""

from typing import NamedTuple

import numpy as np

from ..people.masks import hull, is_any, to_and_fro
from ..people.parts import GARMENTS, Part
from ..people.puppet import Flow
from ..people.rig import Piece, Rig
from ..people.zones import HIP_LINE, SEAT, TRUNK_RADIUS, BodyZones
from .cutting import EDGE, Figure

BAND = 0.06  # that is repeated; more would make the outline wave
DRAPING = 0.3  # rows read for each that is drawn: stretched, a top's creases pass for its drape
MOST_CHANGE = 0.15  # the share of the band's columns whose part may change, or a hem would be repeated
MOSTLY = 0.75  # of the body at the photo's edge
PAST_EDGE, HEM_CURVE = 0.08, 0.35  # the least by which a top goes on; and how its hem rises, for each torso squared
TROUSER_RADIUS, THINNEST = 0.15, 0.07
FLARE = 0.25  # the slope at which hips widen below a narrow top
BELOW_WAIST = (*GARMENTS, Part.LEGS)


class Extension(NamedTuple):
    """Maps are [height, width], in the target's window."""

    flows: list[Flow]
    repeated: np.ndarray  # where they go to and fro over the photo's last rows
    below_hem: np.ndarray  # of a top that fills the photo to its edge


def past_edge(points: np.ndarray, figure: Figure) -> np.ndarray:
    """Which complex `points` of the figure's window lie below its photo."""
    return points.imag > figure.lower_edge


def outside_photo(points: np.ndarray, figure: Figure) -> np.ndarray:
    """Which lie past any edge of its photo, or of the window, where a flow would smear the last pixels."""
    return figure.rig.picture.clipped(figure.rig.zones.size).excludes(points)


def folded(points: np.ndarray, figure: Figure, pace: float = DRAPING) -> np.ndarray:
    """`points`, with those below the photo going to and fro over its last rows, at that `pace`."""
    past = (points.imag - figure.lower_edge + EDGE).clip(0)
    return (points - 1j * (past + to_and_fro(pace * past, BAND * figure.rig.torso))).astype(np.complex64)


def below_hem(unseen: np.ndarray, zones: BodyZones, highest: float = HIP_LINE) -> np.ndarray:
    """Where a garment that goes on into the mask `unseen` has ended: soon, but not above the `highest` depth."""
    middle = ~unseen & (np.abs(zones.across) < TRUNK_RADIUS)
    hem = max(zones.depth[middle].max(initial=0) + PAST_EDGE, highest)
    return unseen & (zones.depth > hem - HEM_CURVE * zones.across**2)


def _row(figure: Figure, above_edge: float) -> np.ndarray:
    return figure.parsing[max(int(figure.lower_edge - EDGE - above_edge * figure.rig.torso), 0)]


def _ends_in_top(figure: Figure) -> bool:
    parts = _row(figure, 0)
    return bool((parts == Part.UPPER).sum() > MOSTLY * is_any(parts, BELOW_WAIST).sum())


def _ends_in_even_thighs(figure: Figure) -> bool:
    first, last = _row(figure, BAND), _row(figure, 0)
    on_legs = is_any(first, BELOW_WAIST)
    is_below_hips = figure.lower_edge - EDGE - BAND * figure.rig.torso > figure.rig.hips.imag
    return is_below_hips and (first != last)[on_legs].sum() < MOST_CHANGE * on_legs.sum()


def extended(flows: list[Flow], figure: Figure, target: Rig) -> Extension:
    """The pieces' `flows`, with a top carried on to its hem, or with thighs carried on in a half-length pose."""
    unseen = past_edge(flows[Piece.TRUNK].points, figure)
    nowhere = np.zeros_like(unseen)
    if not (unseen.any() and figure.is_half_length):
        return Extension(flows, nowhere, nowhere)

    def carried(pace: float) -> list[Flow]:
        body = [flow._replace(points=folded(flow.points, figure, pace)) for flow in flows[: Piece.TRUNK + 1]]
        return body + flows[len(body) :]

    if _ends_in_top(figure):
        return Extension(carried(DRAPING), unseen, below_hem(unseen, target.zones))
    if _ends_in_even_thighs(figure) and not target.zones.shows_knees:
        return Extension(carried(1), unseen, nowhere)
    return Extension(flows, nowhere, nowhere)


def plain_trousers(top: np.ndarray, zones: BodyZones) -> np.ndarray:
    """The outline of a pair that no photo shows, which comes out from under the mask `top`."""
    legs = zones.legs(TROUSER_RADIUS)
    outline = legs | hull(legs & (zones.depth < SEAT) | zones.core)
    if not top.any():
        return outline
    hem = zones.depth[top].max()
    along_hem = zones.across[top & (zones.depth > hem - 2 * BAND)]
    beside = np.maximum(along_hem.min() - zones.across, zones.across - along_hem.max())
    return outline & ((beside < FLARE * (zones.depth - hem)) | zones.legs(THINNEST))
