"""Laying a puppet's pieces on the picture at the photo's own resolution, each with its own outline."""

from typing import NamedTuple

import cv2
import numpy as np

from ..conditioning.cutting import NOBODY
from ..conditioning.motion import Cutouts
from ..conditioning.shot import Shot
from ..conditioning.sightlines import of_piece
from ..conditioning.views import parsing_in
from ..people.framing import Window
from ..people.masks import grown, is_any, pixel_centres, ramp, softened, spread
from ..people.parts import Part
from ..people.puppet import largest_step
from ..people.resampling import reproject, reproject_labels
from .close_ups import CloseUp

RIM = 2.5  # window pixels outside the layout that the photo's own outline can reach
SEAM = (0.55, 0.95)  # of the softened mask, over which a piece fades in from what is drawn beside it
LEAP = 2.2  # times the flow's usual step
STILL = (0.25, 0.7)  # window pixels of travel
MATTE = (0.55, 0.95)  # of the softened outline; its outermost pixels are half backdrop


class Laid(NamedTuple):
    pixels: np.ndarray  # uint8 [height, width, 3]
    opacity: np.ndarray  # how far the pieces decide each pixel, whether it is body or not
    body: np.ndarray


def as_pairs(points: np.ndarray) -> np.ndarray:
    return np.dstack([points.real, points.imag])


def _without(close_up: CloseUp, changed: list[Part]) -> np.ndarray:
    """Its pixels, with the other parts going on over the `changed` ones: a piece's edge reaches a little into them."""
    if not changed:
        return close_up.pixels
    old = grown(is_any(close_up.parsing, changed), 1)
    return np.where(old[..., None], spread(close_up.pixels, (close_up.parsing > 0) & ~old), close_up.pixels)


def laid_out(
    cutouts: Cutouts, layout: np.ndarray, changed: list[Part], close_up: CloseUp, window: Window, canvas: Window
) -> Laid:
    body = layout != Part.BACKGROUND
    pieces = spread(cutouts.pieces, body)
    points = of_piece(cutouts.points, spread(pieces, pieces != NOBODY))
    # Between two pieces that have parted, the enlarged flow would sweep across the photo.
    step = largest_step(points)
    copied = (pieces != NOBODY) & (step < LEAP * np.median(step[pieces != NOBODY]))
    opacity = reproject(ramp(softened(copied, 0.7), SEAM) * (grown(body, RIM) & ~cutouts.crowded), window, canvas)

    matte = cv2.convertScaleAbs(ramp(softened(close_up.parsing > 0, 0.9), MATTE), alpha=255)
    laid = close_up.read(cv2.merge([_without(close_up, changed), matte]), as_pairs(points), window, canvas)
    return Laid(cv2.cvtColor(laid, cv2.COLOR_RGBA2RGB), opacity, laid[..., 3] / np.float32(255))


def unmoved(shot: Shot, cutouts: Cutouts, frame: Window) -> np.ndarray:
    """In the shot's window: 1 on and round the pieces that lie where they do in the photo, seen through `frame`."""
    source, in_photo = shot.outfit.sources[0], shot.window.seen_through(frame)
    place = in_photo.seen_from(source.window)
    in_place = pixel_centres(cutouts.pieces.shape) * np.float32(place.scale) + np.array(
        [place.left, place.top], np.float32
    )
    travel = np.linalg.norm(as_pairs(of_piece(cutouts.points, cutouts.pieces)) - in_place, axis=2)
    still = (1 - ramp(travel, STILL)) * (cutouts.pieces != NOBODY)
    if source.patch:  # the photo has an arm there
        still *= ~grown(reproject_labels(source.patch.changed, source.window, in_photo), 2)
    if not still.any():
        return still
    # The photo's outline and the layout's differ by rounding, so only what lies farther out counts as left behind.
    old = parsing_in(source.person, in_photo) != Part.BACKGROUND
    left = old & ~grown(still > 0, 1.5)
    return softened(spread(still, (still > 0) | grown(left, 1.5)), 0.7)
