"""Blending pixels, and pasting them from a window into a full-size picture."""

import cv2
import numpy as np
from PIL import Image

from ..people.framing import Window
from ..people.masks import near_borders, softened, spread
from ..people.resampling import reproject


def mixed(under: np.ndarray, over: np.ndarray, opacity: np.ndarray) -> np.ndarray:
    """uint8 [height, width, 3] pictures, with a float32 [height, width] `opacity`."""
    return cv2.blendLinear(under, over, 1 - opacity, opacity)


def with_soft_borders(drawn: np.ndarray, layout: np.ndarray) -> np.ndarray:
    """The networks' picture, blurred where two parts meet: enlarged, its steps would show past their smooth border."""
    body = layout > 0
    borders = softened(near_borders(spread(layout, body), 1), 0.6)
    return mixed(drawn, cv2.GaussianBlur(spread(drawn, body), (0, 0), 1.0), borders)


def outline(mask: np.ndarray, window: Window, canvas: Window, inset: float = 0.0) -> np.ndarray:
    """A window's mask in the canvas, with a smooth, crisp edge; `inset` pulls that in by a part of a window pixel."""
    sharpness = min(max(window.scale / canvas.scale, 1.5), 4.0)
    soft = reproject(softened(mask, 0.9), window, canvas)
    return ((soft - 0.5 - 0.4 * inset) * sharpness + 0.5).clip(0, 1)


def _enlarged(values: np.ndarray, canvas: Window, how: int) -> Image.Image:
    if canvas.scale > 1:
        values = cv2.resize(values, None, fx=canvas.scale, fy=canvas.scale, interpolation=how)
    return Image.fromarray(values)


def _mask(opacity: np.ndarray, canvas: Window) -> Image.Image:
    return _enlarged(cv2.convertScaleAbs(opacity, alpha=255), canvas, cv2.INTER_LINEAR)


def paste(picture: Image.Image, pixels: np.ndarray, opacity: np.ndarray, canvas: Window) -> None:
    """Draw on `picture` in place. `canvas` comes from `Window.over`, so it lines up with the picture's pixels."""
    corner = (int(canvas.left), int(canvas.top))
    picture.paste(_enlarged(pixels, canvas, cv2.INTER_LINEAR), corner, _mask(opacity, canvas))


def full_size_mask(opacity: np.ndarray, canvas: Window, size: tuple[int, int]) -> Image.Image:
    mask = Image.new("L", size)
    mask.paste(_mask(opacity, canvas), (int(canvas.left), int(canvas.top)))
    return mask
