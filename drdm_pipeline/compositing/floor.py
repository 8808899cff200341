"""A floor for someone who now stands full length in a scene that showed them from the waist up, and has none."""

from functools import cache

import cv2
import numpy as np
from PIL import Image

from ..people.framing import Box, Window
from ..people.masks import ramp
from ..people.resampling import crop
from .ground import Ground

HORIZON, SOFT_EDGE = 0.2, 0.03  # of the body's height: above its soles, and over which the floor fades in
MOST_PIXELS = 250_000
PLAIN = 4.0  # levels; a backdrop that varies less is a studio's, where the wall runs into the floor
PAVING, SCENE_SHARE = (150, 146, 140), 0.45  # its own colour, and how far it takes the scene's
FAR_LIGHT = 0.8  # where it meets the scene
GRIT, MOTTLE = 0.035, 0.035
GRAIN_SHAPE = (160, 512)


@cache
def _grain() -> np.ndarray:
    """Light on asphalt, flattened by the view and out of focus towards the top."""
    noise = np.random.default_rng(0).standard_normal((2, *GRAIN_SHAPE), np.float32)
    grit, mottle = cv2.GaussianBlur(noise[0], (0, 0), 1.0, sigmaY=0.5), cv2.GaussianBlur(noise[1], (0, 0), 30, sigmaY=4)
    nearness = np.linspace(0, 1, GRAIN_SHAPE[0], dtype=np.float32)[:, None]
    light = FAR_LIGHT + (1 - FAR_LIGHT) * ramp(nearness, (0, 0.5))
    return light * (1 + GRIT * nearness * grit / grit.std() + MOTTLE * mottle / mottle.std())


def floor_under(body: Box, backdrop: Image.Image) -> Ground | None:
    """`body` is a box round all of them, in the `backdrop`'s pixels. None if a floor is out of view or not needed."""
    horizon, softness = body.bottom - HORIZON * body.height, SOFT_EDGE * body.height
    box = Box(0, horizon - softness, *backdrop.size).clipped(backdrop.size)
    if box.height < 1:
        return None
    canvas = Window.over(box, MOST_PIXELS)
    scene = crop(backdrop, canvas)[::4, ::4]
    if scene.std((0, 1)).max() < PLAIN:
        return None
    colour = np.add(PAVING, SCENE_SHARE * (scene.mean((0, 1)) - PAVING))
    pixels = cv2.resize(_grain(), canvas.size)[..., None] * colour.astype(np.float32)
    opacity = ramp(canvas.centres.imag, (horizon - softness, horizon + softness))
    return Ground(pixels.clip(0, 255).astype(np.uint8), opacity, canvas)
