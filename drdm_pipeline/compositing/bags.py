"""Giving a person their bags back. Points are complex numbers."""

from typing import NamedTuple

import cv2
import numpy as np

from ..conditioning.carrying import Bag, anchor
from ..conditioning.shot import Shot
from ..people.anatomy import from_behind, size_ratio
from ..people.framing import Window
from ..people.masks import is_any
from ..people.parts import Part
from ..people.resampling import reproject
from ..people.zones import BodyZones
from .layers import outline

CANVAS_PIXELS = 600_000
STILL = 0.015  # torsos
HANDLE_WIDTH, SHORTEST_HANDLE = 0.022, 0.06  # torsos
HANDLE_SPREAD = 0.2  # of the bag's width, on each side of its middle


class PlacedBag(NamedTuple):
    pixels: np.ndarray
    opacity: np.ndarray
    canvas: Window
    has_moved: bool


def _with_handles(picture: np.ndarray, grip: complex, torso: float) -> np.ndarray:
    """Thin handles are not cut out with a bag, so they are drawn, in its colour."""
    bag = picture[..., 3] > 127
    rows, columns = np.nonzero(bag)
    if not len(rows) or np.abs(columns + 1j * rows - grip).min() < SHORTEST_HANDLE * torso:
        return picture
    handles = np.zeros(bag.shape, np.uint8)
    for share in (0.5 - HANDLE_SPREAD, 0.5 + HANDLE_SPREAD):
        column = int(np.quantile(columns, share, method="nearest"))
        ends = (round(grip.real), round(grip.imag)), (column, int(bag[:, column].argmax()) + 1)
        cv2.line(handles, *ends, 255, max(1, round(HANDLE_WIDTH * torso)), cv2.LINE_AA)
    colour = np.where(bag[..., None], picture[..., :3], np.percentile(picture[bag, :3], 30, axis=0).astype(np.uint8))
    return np.dstack([colour, np.maximum(picture[..., 3], handles)])


def placed_bag(bag: Bag, frame: Window, shot: Shot) -> PlacedBag | None:
    """`bag` in the result, or None if it falls outside. `frame` is that result, as a window on the photo."""
    place, own_pose = bag.window.seen_from(frame), frame.view(bag.owner)
    before, after = (BodyZones(pose, frame.size) for pose in (own_pose, shot.pose or own_pose))
    start, end, zoom = anchor(before, bag.arm), anchor(after, bag.arm), size_ratio(after.pose, before.pose)
    turns_round = from_behind(before.pose) != from_behind(after.pose)
    has_moved = turns_round or abs(end - start) + abs(zoom - 1) * before.torso > STILL * before.torso
    swing = end - anchor(after, None) - zoom * (start - anchor(before, None))
    leaves_body = turns_round or abs(swing) > STILL * after.torso

    picture, grip = bag.picture, (start - complex(place.left, place.top)) / place.scale
    if leaves_body and bag.arm:
        picture = _with_handles(picture, grip, before.torso / place.scale)
    elif not leaves_body and shot.pose is not None:
        picture = np.dstack([picture[..., :3], np.maximum(picture[..., 3], bag.surround * np.uint8(255))])
    if turns_round:
        picture, grip = cv2.flip(picture, 1), complex(place.size[0] - grip.real, grip.imag)
    if has_moved:
        corner = end - grip * place.scale * zoom
        place = Window(corner.real, corner.imag, place.scale * zoom, place.size)
    box = place.box.clipped(frame.size)
    if min(box.width, box.height) < 1:
        return None
    canvas = Window.over(box, CANVAS_PIXELS)
    if canvas.scale > 1.5 * place.scale:
        picture = cv2.GaussianBlur(picture, (0, 0), 0.4 * canvas.scale / place.scale)
    picture = reproject(picture, place, canvas, extend=False)
    opacity = picture[..., 3] / np.float32(255)
    if leaves_body and shot.plan:
        layout = shot.plan.layout
        in_front = layout != Part.BACKGROUND if turns_round else is_any(layout, (Part.ARMS, Part.FACE, Part.HAIR))
        opacity *= 1 - outline(in_front, shot.window, canvas)
    return PlacedBag(picture[..., :3].copy(), opacity, canvas, has_moved)
