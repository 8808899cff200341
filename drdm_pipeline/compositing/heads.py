"""Painting a ready-made head in the person's own skin colour."""

import numpy as np

from ..conditioning.colours import LIT
from ..conditioning.heads import RADIUS, StockHead
from ..people.framing import Box, Window
from ..people.masks import is_any, shrunk
from ..people.parts import Part
from ..people.resampling import reproject_labels
from .layers import Painted, outline


def add_head(figure: Painted, head: StockHead, layout: np.ndarray, window: Window, canvas: Window) -> None:
    """Paint on `figure`, which is in `canvas`."""
    found = canvas.section_at(window.to_picture(Box.around(head.centre, RADIUS * abs(head.unit))))
    skin = figure.pixels[reproject_labels(shrunk(layout == Part.FACE, 1), window, canvas)]
    if not (found and len(skin)):
        return
    area, region = found
    picture = head.picture(area.seen_from(window))
    in_front = outline(~is_any(layout, (Part.FACE, Part.BACKGROUND)), window, area)  # hair, a collar or a hand
    colour = 2 * picture[..., :3] * np.percentile(skin, LIT, axis=0)
    figure.lay_over(region, colour.clip(0, 255).astype(np.uint8), picture[..., 3] * (1 - in_front))
