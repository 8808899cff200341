"""The result's frame: its size, its backdrop, and how the networks' picture is put into it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageChops

from ..conditioning.carrying import Bag
from ..conditioning.shot import Shot
from ..formats.photos import mark_generated
from ..people.framing import Box, Window
from ..people.masks import distance_to, grown
from ..people.parts import Part
from ..people.person import Person
from ..people.resampling import reproject, reproject_labels
from .backdrop import CLEARANCE, MASK_PIXELS, Backdrop
from .bags import PlacedBag, placed_bag
from .close_ups import close_ups_for
from .cutouts import unmoved
from .edits import edited
from .figure import painted
from .floor import floor_under
from .ground import Ground, ground_shadow
from .layers import Painted, full_size_mask, mixed, paste, union
from .retouches import boxes_of

CANVAS_PIXELS = 2_500_000  # the person is drawn at up to this many pixels, then enlarged
FEATHER = 6.0  # window pixels over which a whole window fades into the photo


class Picture(NamedTuple):
    image: Image.Image
    invented: Image.Image | None  # white where the pixels come from no photo


@dataclass(eq=False)
class Scene:
    """`photo` is the wearer's photo at the result's size, if their pose is kept.

    If it is not, and the backdrop is their photo's, `origin` is the wearer and the window on that photo.
    """

    backdrop: Backdrop
    frame: Window  # the result, as a window on the wearer's photo
    photo: Image.Image | None = None
    transparent: bool = False
    origin: tuple[Person, Window] | None = None
    bags: Sequence[Bag] = ()

    def compose(self, shot: Shot, drawn: np.ndarray, *, with_mask: bool) -> Picture:
        """Put `drawn`, uint8 [height, width, 3] in the shot's window, into the scene."""
        size, window, plan = self.backdrop.image.size, shot.window, shot.plan
        canvas = Window.over(self._extent(shot).clipped(size), CANVAS_PIXELS)
        close_ups = close_ups_for(window, canvas)
        if plan is None:
            pixels, body = reproject(drawn, window, canvas, cv2.INTER_CUBIC), self._whole_window(window, canvas)
            copied = np.zeros_like(body)
        else:
            pixels, body, copied = painted(drawn, shot, plan, close_ups, canvas)

        bags = [placed_bag(bag, self.frame, shot) for bag in self.bags]
        moved_bags = [bag for bag, now in zip(self.bags, bags, strict=True) if not now or now.has_moved]
        restored, ground = self._restored(shot, moved_bags), []
        if self.photo is None or plan is None:
            image, redrawn = self.backdrop.picture.copy(), body
            ground = self._lay_ground(image, shot, body, canvas)
            if restored is not None:
                image.paste(self.backdrop.image, mask=restored)
            paste(image, pixels, (body > 0).astype(np.float32) if self.transparent else body, canvas)
        else:
            figure = Painted(pixels, body, copied)
            (pixels, drawn_body, copied), redrawn, body = edited(figure, self.photo, shot, plan, close_ups, canvas)
            image = self.photo.copy()
            if self._keeps_backdrop:
                pixels, copied = mixed(self.backdrop.through(canvas), pixels, drawn_body), copied * drawn_body
            paste(image, pixels, redrawn, canvas)
            if not self._keeps_backdrop:
                kept = (body > 0).astype(np.float32) if self.transparent else body
                image = Image.composite(image, self.backdrop.picture, full_size_mask(kept, canvas, size))
                redrawn = redrawn * body
        carried = self._put_back(image, bags)
        if self.transparent:
            image.putalpha(union(full_size_mask(body, canvas, size), carried))
        if not with_mask:
            return Picture(mark_generated(image), None)

        invented = full_size_mask(redrawn * (1 - copied), canvas, size)
        if self.photo is None or not self._keeps_backdrop:
            repainted = reduce(union, (each.mask(size) for each in ground), self.backdrop.hole())
            uncovered = ImageChops.subtract(repainted, full_size_mask(body, canvas, size))
            if restored is not None:
                uncovered = ImageChops.subtract(uncovered, restored)
            invented = ImageChops.add(invented, uncovered)
        return Picture(mark_generated(image), invented if carried is None else ImageChops.subtract(invented, carried))

    def _lay_ground(self, image: Image.Image, shot: Shot, body: np.ndarray, canvas: Window) -> list[Ground]:
        """Draw on `image` what a `body` in a new pose stands on, and return that."""
        if not (shot.pose and shot.room and shot.plan and shot.plan.retouching):
            return []
        lacks_floor = self.origin and shot.outfit.sources[0].figure.is_half_length
        if floor := floor_under(shot.room, image) if lacks_floor else None:
            paste(image, *floor)
        if shadow := ground_shadow(body, canvas, shot.pose, image):
            paste(image, *shadow)
        return [each for each in (floor, shadow) if each]

    def _put_back(self, image: Image.Image, bags: list[PlacedBag | None]) -> Image.Image | None:
        """Draw `bags` on `image`, and return a mask of them."""
        carried = None
        for bag in filter(None, bags):
            mask = full_size_mask(bag.opacity, bag.canvas, image.size)
            if self.photo is None:
                paste(image, bag.pixels, bag.opacity, bag.canvas)
            else:  # its own pixels, however many
                image.paste(self.photo, mask=mask)
            carried = union(mask, carried)
        return carried

    def _restored(self, shot: Shot, moved_bags: list[Bag]) -> Image.Image | None:
        """A mask of where the backdrop needs no painting out, since that piece of the person has not moved."""
        cutouts = shot.plan and shot.plan.cutouts
        if not (cutouts and self.origin and self.origin[0] is shot.outfit.sources[0].person):
            return None
        still, size = unmoved(shot, cutouts, self.origin[1]), self.backdrop.image.size
        if not still.any():
            return None
        reach = reduce(Box.union, (bag.window.seen_from(self.origin[1]).box for bag in self.bags), shot.window.box)
        canvas = Window.over(reach.grown(CLEARANCE * reach.height).clipped(size), MASK_PIXELS)
        still = reproject(still, shot.window, canvas)
        for bag in moved_bags:
            was_at = reproject_labels(bag.surround, bag.window.seen_from(self.origin[1]), canvas)
            still *= ~grown(was_at, CLEARANCE * shot.window.box.height / canvas.scale)
        return full_size_mask(still, canvas, size)

    @property
    def _keeps_backdrop(self) -> bool:
        return self.backdrop.image is self.photo

    def _extent(self, shot: Shot) -> Box:
        """The part of the result that is drawn on."""
        if shot.plan is None:
            return shot.window.box
        touched = shot.plan.redrawn if self._keeps_backdrop else shot.plan.layout != Part.BACKGROUND
        if not touched.any():
            return shot.window.box
        boxes = boxes_of(shot.plan.retouching) if shot.plan.retouching else []
        return shot.window.to_picture(reduce(Box.union, boxes, Box.of_mask(touched).grown(3)))

    def _whole_window(self, window: Window, canvas: Window) -> np.ndarray:
        """Opaque, but fading out along those edges of the window that lie inside the picture."""
        width, height = self.backdrop.image.size
        box, edges = window.box.grown(window.scale), np.zeros(window.size[::-1], bool)
        edges[:, 0] |= box.left > 0
        edges[0] |= box.top > 0
        edges[:, -1] |= box.right < width
        edges[-1] |= box.bottom < height
        return reproject((distance_to(edges) / FEATHER).clip(0, 1), window, canvas)
