"""Painting a ready-made head in the person's own skin colour."""

import numpy as np

from ..conditioning.heads import RADIUS, StockHead
from ..people.framing import Box, Window
from ..people.masks import is_any, shrunk
from ..people.parts import Part
from ..people.resampling import reproject_labels
from .layers import lay_over, outline

LIT_SKIN = 60  # as a percentile of the face


def add_head(
    pixels: np.ndarray, body: np.ndarray, head: StockHead, layout: np.ndarray, window: Window, canvas: Window
) -> np.ndarray:
    """Paint on `pixels` and on the `body`'s opacity, both in `canvas`, in place. Returns the head's own opacity."""
    opacity, (x, y) = np.zeros_like(body), (head.centre.real, head.centre.imag)
    area, region = canvas.section(window.seen_from(canvas).to_picture(Box(x, y, x, y).grown(RADIUS * abs(head.unit))))
    skin = pixels[reproject_labels(shrunk(layout == Part.FACE, 1), window, canvas)]
    if 0 in area.size or not len(skin):
        return opacity
    picture = head.picture(area.seen_from(window))
    in_front = outline(~is_any(layout, (Part.FACE, Part.BACKGROUND)), window, area)  # hair, a collar or a hand
    opacity[region] = picture[..., 3] * (1 - in_front)
    colour = 2 * picture[..., :3] * np.percentile(skin, LIT_SKIN, axis=0)
    lay_over(pixels[region], body[region], colour, opacity[region])
    return opacity
