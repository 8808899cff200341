"""Painting a ready-made head in the person's own skin colour."""

import numpy as np

from ..conditioning.heads import RADIUS, StockHead
from ..conditioning.skin import LIT_SKIN
from ..people.framing import Box, Window
from ..people.masks import is_any, shrunk
from ..people.parts import Part
from ..people.resampling import reproject_labels
from .layers import Painted, outline


def add_head(figure: Painted, head: StockHead, layout: np.ndarray, window: Window, canvas: Window) -> None:
    """Paint on `figure`, which is in `canvas`."""
    x, y = head.centre.real, head.centre.imag
    area, region = canvas.section(window.seen_from(canvas).to_picture(Box(x, y, x, y).grown(RADIUS * abs(head.unit))))
    skin = figure.pixels[reproject_labels(shrunk(layout == Part.FACE, 1), window, canvas)]
    if 0 in area.size or not len(skin):
        return
    picture = head.picture(area.seen_from(window))
    in_front = outline(~is_any(layout, (Part.FACE, Part.BACKGROUND)), window, area)  # hair, a collar or a hand
    colour = 2 * picture[..., :3] * np.percentile(skin, LIT_SKIN, axis=0)
    figure.lay_over(region, colour.clip(0, 255).astype(np.uint8), picture[..., 3] * (1 - in_front))
