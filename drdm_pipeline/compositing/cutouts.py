"""Laying a puppet's pieces on the picture at the photo's own resolution, each with its own outline."""

from typing import NamedTuple

import cv2
import numpy as np

from ..conditioning.cutting import NOBODY
from ..conditioning.motion import Cutouts
from ..conditioning.shot import Shot
from ..conditioning.sightlines import of_piece
from ..conditioning.views import parsing_in
from ..people.framing import Box, Window
from ..people.masks import grown, pixel_centres, ramp, softened, spread
from ..people.parts import Part
from ..people.resampling import crop, reproject
from .detail import refinement_for
from .layers import mixed, outline

RIM = 2.5  # window pixels outside the layout that the photo's own outline can reach
SEAM = (0.55, 0.95)  # of the softened mask, over which a piece fades in from what is drawn beside it
STILL = (0.25, 0.7)  # window pixels of travel
MATTE = (0.55, 0.95)  # of the softened outline; its outermost pixels are half backdrop


class Laid(NamedTuple):
    pixels: np.ndarray  # uint8 [height, width, 3]
    opacity: np.ndarray  # how far the pieces decide each pixel, whether it is body or not
    body: np.ndarray


def as_pairs(points: np.ndarray) -> np.ndarray:
    return np.dstack([points.real, points.imag])


def laid_out(shot: Shot, cutouts: Cutouts, layout: np.ndarray, canvas: Window) -> Laid:
    window, source, body = shot.window, shot.outfit.sources[0], layout != Part.BACKGROUND
    refinement = refinement_for(source, window, canvas)
    fine = source.window.refined(refinement)
    photo = crop(source.person.image, fine)
    matte = ramp(softened(parsing_in(source.person, fine) != Part.BACKGROUND, 0.9), MATTE)
    photo = np.dstack([photo, cv2.convertScaleAbs(matte, alpha=255)])

    pieces = spread(cutouts.pieces, body)
    copied = pieces != NOBODY
    laid, total = np.zeros((*canvas.size[::-1], 4), np.uint8), np.zeros(canvas.size[::-1], np.float32)
    near_body = grown(body, RIM + 1)
    shown = spread(pieces, copied)  # past a seam, so that there is something to fade
    for piece in np.unique(pieces[copied]):
        near, cells = window.section(Box.of_mask((pieces == piece) & near_body).grown(2))
        area, region = canvas.section(near.seen_from(canvas).box)
        if 0 in area.size:
            continue
        positions = reproject(as_pairs(cutouts.points[piece][cells]) * np.float32(refinement) - 0.5, near, area)
        moved = cv2.remap(photo, positions, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
        weight = outline(shown[cells] == piece, near, area)
        total[region] += weight
        laid[region] = mixed(laid[region], moved, weight / np.maximum(total[region], 1e-6))
    opacity = reproject(ramp(softened(copied, 0.7), SEAM) * grown(body, RIM), window, canvas) * (total > 0)
    return Laid(np.ascontiguousarray(laid[..., :3]), opacity, laid[..., 3] / np.float32(255))


def unmoved(shot: Shot, cutouts: Cutouts, frame: Window) -> np.ndarray:
    """In the shot's window: 1 on and round the pieces that lie where they do in the photo, seen through `frame`."""
    source, in_photo = shot.outfit.sources[0], shot.window.seen_through(frame)
    place = in_photo.seen_from(source.window)
    in_place = pixel_centres(cutouts.pieces.shape) * np.float32(place.scale) + np.array(
        [place.left, place.top], np.float32
    )
    travel = np.linalg.norm(as_pairs(of_piece(cutouts.points, cutouts.pieces)) - in_place, axis=2)
    still = (1 - ramp(travel, STILL)) * (cutouts.pieces != NOBODY)
    if not still.any():
        return still
    # The photo's outline and the layout's differ by rounding, so only what lies farther out counts as left behind.
    old = parsing_in(source.person, in_photo) != Part.BACKGROUND
    left = old & ~grown(still > 0, 1.5)
    return softened(spread(still, (still > 0) | grown(left, 1.5)), 0.7)
