"""The result's frame: its size, its backdrop, and how the networks' picture is put into it."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageChops

from ..conditioning.shot import Shot
from ..formats.photos import mark_generated
from ..people.framing import Box, Window
from ..people.masks import distance_to
from ..people.parts import Part
from ..people.resampling import reproject
from .backdrop import Backdrop
from .cloth import with_cloth_kept
from .detail import with_detail
from .layers import full_size_mask, mixed, outline, paste

CANVAS_PIXELS = 2_500_000  # the person is drawn at up to this many pixels, then enlarged
FEATHER = 6.0  # window pixels over which a whole window fades into the photo


class Picture(NamedTuple):
    image: Image.Image
    invented: Image.Image | None  # white where the pixels come from no photo


@dataclass(eq=False)
class Scene:
    """`photo` is the wearer's photo at the result's size, if their pose is kept."""

    backdrop: Backdrop
    photo: Image.Image | None = None
    transparent: bool = False

    def compose(self, shot: Shot, drawn: np.ndarray, *, with_mask: bool) -> Picture:
        """Put `drawn`, uint8 [height, width, 3] in the shot's window, into the scene."""
        size, window, plan = self.backdrop.image.size, shot.window, shot.plan
        canvas = Window.over(self._extent(shot).clipped(size), CANVAS_PIXELS)
        if plan is None:
            pixels, body = reproject(drawn, window, canvas, cv2.INTER_CUBIC), self._whole_window(window, canvas)
            copied = np.zeros_like(body)
        else:
            pixels = reproject(with_cloth_kept(drawn, shot, plan.layout), window, canvas, cv2.INTER_CUBIC)
            pixels, copied = with_detail(pixels, shot, plan, canvas)
            body = outline(plan.layout != Part.BACKGROUND, window, canvas, inset=0.3)

        if self.photo is None or plan is None:
            image, redrawn = self.backdrop.picture.copy(), body
            paste(image, pixels, (body > 0).astype(np.float32) if self.transparent else body, canvas)
        else:
            image, redrawn = self.photo.copy(), outline(plan.redrawn, window, canvas)
            if self._keeps_backdrop:
                pixels, copied = mixed(self.backdrop.through(canvas), pixels, body), copied * body
            paste(image, pixels, redrawn, canvas)
            if not self._keeps_backdrop:
                kept = (body > 0).astype(np.float32) if self.transparent else body
                image = Image.composite(image, self.backdrop.picture, full_size_mask(kept, canvas, size))
                redrawn = redrawn * body
        if self.transparent:
            image.putalpha(full_size_mask(body, canvas, size))
        if not with_mask:
            return Picture(mark_generated(image), None)

        invented = full_size_mask(redrawn * (1 - copied), canvas, size)
        if self.photo is None or not self._keeps_backdrop:
            uncovered = ImageChops.subtract(self.backdrop.hole(), full_size_mask(body, canvas, size))
            invented = ImageChops.add(invented, uncovered)
        return Picture(mark_generated(image), invented)

    @property
    def _keeps_backdrop(self) -> bool:
        return self.backdrop.image is self.photo

    def _extent(self, shot: Shot) -> Box:
        """The part of the result that is drawn on."""
        if shot.plan is None:
            return shot.window.box
        touched = shot.plan.redrawn if self._keeps_backdrop else shot.plan.layout != Part.BACKGROUND
        return shot.window.to_picture(Box.of_mask(touched).grown(2)) if touched.any() else shot.window.box

    def _whole_window(self, window: Window, canvas: Window) -> np.ndarray:
        """Opaque, but fading out along those edges of the window that lie inside the picture."""
        width, height = self.backdrop.image.size
        box, edges = window.box.grown(window.scale), np.zeros(window.size[::-1], bool)
        edges[:, 0] |= box.left > 0
        edges[0] |= box.top > 0
        edges[:, -1] |= box.right < width
        edges[-1] |= box.bottom < height
        return reproject((distance_to(edges) / FEATHER).clip(0, 1), window, canvas)
