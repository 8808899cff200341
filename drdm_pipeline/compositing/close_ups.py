"""Reading a source's photo along a flow, at about the resolution of the result."""

import math
from collections.abc import Callable
from functools import cache, cached_property, partial

import cv2
import numpy as np

from ..conditioning.source import Source
from ..conditioning.views import parsing_in, person_box
from ..people.framing import Box, Window
from ..people.masks import pixel_centres, softened, spread
from ..people.person import Person
from ..people.resampling import crop, read_at, reproject, reproject_labels
from .layers import mixed, silhouette

MOST_REFINEMENT = 8.0
UNFILTERED = 1.25  # a photo may shrink by this much without aliasing
MARGIN = 4  # window pixels round the person


class CloseUp:
    """`refinement` is the number of the result's pixels to one of the networks'; `cropped` reads a person's photo."""

    def __init__(self, source: Source, refinement: float, cropped: Callable[[Person, Window], np.ndarray]) -> None:
        self._source, self._cropped = source, cropped
        scale = source.window.scale / min(refinement, MOST_REFINEMENT)
        scale = scale if scale > UNFILTERED else 1
        box = person_box(source.person).grown(MARGIN * source.window.scale).clipped(source.person.image.size)
        size = (max(1, math.ceil(span / scale)) for span in (box.width + 1, box.height + 1))
        self._window = Window(math.floor(box.left), math.floor(box.top), scale, (next(size), next(size)))
        patch = source.patch
        self._patched = patch and self._window.section_at(source.window.to_picture(Box.of_mask(patch.changed).grown(2)))

    @cached_property
    def pixels(self) -> np.ndarray:
        pixels = self._cropped(self._source.person, self._window)
        if (patch := self._source.patch) and self._patched:
            (area, region), window = self._patched, self._source.window
            points = pixel_centres(patch.hidden.shape) + patch.detours
            opacity = reproject((2 * softened(patch.hidden, 0.7)).clip(0, 1), window, area)
            pixels = pixels.copy()
            # Where two detours part, the enlarged flow sweeps across the arm; the second time, that is cloth too.
            for _ in range(2):
                pixels[region] = mixed(pixels[region], self.read(pixels, points, window, area), opacity)
        return pixels

    @cached_property
    def parsing(self) -> np.ndarray:
        parsing = parsing_in(self._source.person, self._window)
        if (patch := self._source.patch) and self._patched:
            (area, region), window, body = self._patched, self._source.window, patch.parsing > 0
            parts = reproject_labels(spread(patch.parsing, body), window, area) * (silhouette(body, window, area) > 0.5)
            np.copyto(parsing[region], parts, where=reproject_labels(patch.changed, window, area))
        return parsing

    def at(self, values: np.ndarray, points: np.ndarray, how: int = cv2.INTER_LINEAR) -> np.ndarray:
        """`values`, laid out like `pixels`, at complex `points` in the source's own window."""
        return read_at(values, self._window.seen_from(self._source.window), points, how)

    def read(self, values: np.ndarray, points: np.ndarray, window: Window, canvas: Window) -> np.ndarray:
        """`values`, laid out like `pixels`, in `canvas`. `points` maps `window` to the source's own window."""
        place = self._window.seen_from(self._source.window)
        positions = (points - np.array([place.left, place.top], np.float32)) / np.float32(place.scale) - 0.5
        return cv2.remap(
            values, reproject(positions, window, canvas), None, cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE
        )


CloseUps = Callable[[Source], CloseUp]


def close_ups_for(window: Window, canvas: Window) -> CloseUps:
    """Each source's, made once, for a shot's `window` that is painted on `canvas`."""
    cropped = cache(lambda person, place: crop(person.image, place))  # one photo serves with its arms and without
    return cache(partial(CloseUp, refinement=window.scale / canvas.scale, cropped=cropped))
