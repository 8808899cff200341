"""What the person stands in front of."""

import math
from functools import cached_property

import numpy as np
from PIL import Image

from ..conditioning.dressing import WISPS
from ..conditioning.inpainting import inpaint
from ..conditioning.views import parsing_in, person_box
from ..people.anatomy import torso_length
from ..people.framing import Window
from ..people.masks import grown, softened
from ..people.parts import Part
from ..people.person import Person
from ..people.resampling import crop, reproject
from .layers import full_size_mask, mixed, paste

FILL_PIXELS, MASK_PIXELS = 1_000_000, 120_000
PATCH_SIDE = 0.1  # of the side of a square as large as the surroundings
CLEARANCE = 0.022  # of the person's height; it takes in soft edges and slips of the parsing
PORTRAIT = 2.0  # torsos that a person counts as tall, however little of them shows


class Backdrop:
    """A picture with its person, if it has one, painted out."""

    def __init__(self, image: Image.Image, person: Person | None = None) -> None:
        self.image, self.person = image, person

    @cached_property
    def _patch(self) -> tuple[np.ndarray, np.ndarray, Window] | None:
        """The fill, its opacity, and the window that they are in."""
        if self.person is None:
            return None
        box = person_box(self.person)
        sides = box.grown(0.08 * box.height)
        sides = sides._replace(left=sides.left - box.width, right=sides.right + box.width)
        sharp, window = (Window.over(sides.clipped(self.image.size), most) for most in (FILL_PIXELS, MASK_PIXELS))
        torso = torso_length(self.person.pose)
        clearance = max(CLEARANCE * max(box.height, PORTRAIT * torso) / window.scale, 2)
        parsing = parsing_in(self.person, window)
        body = parsing > 0
        body[-1] |= body[-min(2, len(body))]  # the last row and column may overhang the photo
        body[:, -1] |= body[:, -min(2, body.shape[1])]
        hole = grown(body, clearance) | grown(parsing == Part.HAIR, WISPS * torso / window.scale)
        opacity = (2 * softened(hole, clearance / 4) - 0.5).clip(0, 1)
        fill = inpaint(crop(self.image, sharp), hole, ~hole, PATCH_SIDE * math.sqrt(math.prod(sharp.size)))
        return fill, reproject(opacity, window, sharp), sharp

    def hole_in(self, window: Window) -> np.ndarray:
        """float32 [height, width]: where the backdrop is painted rather than the photo's own."""
        if self._patch is None:
            return np.zeros(window.size[::-1], np.float32)
        return reproject(self._patch[1], self._patch[2], window)

    def through(self, window: Window) -> np.ndarray:
        """uint8 [height, width, 3]"""
        pixels = crop(self.image, window)
        if self._patch is None:
            return pixels
        return mixed(pixels, reproject(self._patch[0], self._patch[2], window), self.hole_in(window))

    @cached_property
    def picture(self) -> Image.Image:
        """At full size. Copy it before drawing on it."""
        picture = self.image.copy()
        if self._patch is not None:
            paste(picture, *self._patch)
        return picture

    def hole(self) -> Image.Image:
        if self._patch is None:
            return Image.new("L", self.image.size)
        return full_size_mask(*self._patch[1:], self.image.size)
