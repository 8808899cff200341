"""Reading a source's photo along a flow, at about the resolution of the result."""

import math
from functools import cached_property

import cv2
import numpy as np

from ..conditioning.outfit import Source
from ..conditioning.views import parsing_in, person_box
from ..people.framing import Window
from ..people.resampling import crop, reproject

MOST_REFINEMENT = 8.0
UNFILTERED = 1.25  # a photo may shrink by this much without aliasing
MARGIN = 4  # window pixels round the person


class CloseUp:
    """`refinement` is the number of the result's pixels to one of the networks'."""

    def __init__(self, source: Source, refinement: float) -> None:
        self._source = source
        scale = source.window.scale / min(refinement, MOST_REFINEMENT)
        scale = scale if scale > UNFILTERED else 1
        box = person_box(source.person).grown(MARGIN * source.window.scale).clipped(source.person.image.size)
        size = (max(1, math.ceil(span / scale)) for span in (box.width + 1, box.height + 1))
        self._window = Window(math.floor(box.left), math.floor(box.top), scale, (next(size), next(size)))

    @cached_property
    def pixels(self) -> np.ndarray:
        return crop(self._source.person.image, self._window)

    @property
    def parsing(self) -> np.ndarray:
        return parsing_in(self._source.person, self._window)

    def read(self, values: np.ndarray, points: np.ndarray, window: Window, canvas: Window) -> np.ndarray:
        """`values`, laid out like `pixels`, in `canvas`. `points` maps `window` to the source's own window."""
        place = self._window.seen_from(self._source.window)
        positions = (points - np.array([place.left, place.top], np.float32)) / np.float32(place.scale) - 0.5
        return cv2.remap(
            values, reproject(positions, window, canvas), None, cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE
        )
