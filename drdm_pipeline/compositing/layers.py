"""Blending pixels, and pasting them from a window into a full-size picture."""

from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageChops

from ..people.framing import Window
from ..people.masks import near_borders, softened, spread
from ..people.resampling import reproject

RIPPLE, CONTOUR_PADDING = 3.0, 9  # window pixels along an outline
SUBPIXEL_BITS = 4
SHADE_POWERS = (0.75, 1.0, 1.1)  # skin reddens in shadow
SHADOW, SHADOW_BLUR, SHADOW_DROP = 0.38, 0.025, 0.018  # its strength; and torsos
SHADOW_REACH = 2 * SHADOW_BLUR + SHADOW_DROP
COARSE = 3  # pixels between the points at which smooth maps are worked out


def mixed(under: np.ndarray, over: np.ndarray, opacity: np.ndarray) -> np.ndarray:
    """uint8 [height, width, 3] pictures, with a float32 [height, width] `opacity`."""
    return cv2.blendLinear(under, over, 1 - opacity, opacity)


def lit(pixels: np.ndarray, light: np.ndarray) -> np.ndarray:
    """uint8 [height, width, 3], times a float32 [height, width] `light`."""
    return cv2.multiply(pixels, cv2.merge([light] * 3), dtype=cv2.CV_8U)


def shaded(skin: np.ndarray, light: np.ndarray) -> np.ndarray:
    """The colour `skin`, in levels, under [height, width] of `light`, as uint8."""
    table = (skin * np.linspace(0, 2, 256)[:, None] ** SHADE_POWERS).clip(0, 255).astype(np.uint8)
    return cv2.applyColorMap(cv2.convertScaleAbs(light, alpha=127.5), table[:, None])


def shadow_of(opacity: np.ndarray, sharpness: float) -> np.ndarray:
    """The light on what lies behind something of this `opacity`. `sharpness` is in pixels to a torso."""
    blurred = softened(opacity[::COARSE, ::COARSE], SHADOW_BLUR * sharpness / COARSE)
    dropped = np.array([[COARSE, 0, 0], [0, COARSE, SHADOW_DROP * sharpness]], np.float32)
    return 1 - SHADOW * cv2.warpAffine(blurred, dropped, opacity.shape[::-1])


class Painted(NamedTuple):
    pixels: np.ndarray  # uint8 [height, width, 3]
    body: np.ndarray  # its opacity
    copied: np.ndarray  # how far each pixel is a true copy from a photo

    def lay_over(
        self,
        region: tuple[slice, slice],
        colour: np.ndarray,
        opacity: np.ndarray,
        is_copy: np.ndarray | float = 0.0,
        *,
        behind: np.ndarray | float = 0.0,
    ) -> None:
        """Paint uint8 `colour` on `region` in place, but `behind` what is there as far as that says."""
        pixels, body, copied = (each[region] for each in self)
        body += opacity * (1 - body)
        weight = opacity * (1 - behind) / np.maximum(body, np.float32(1e-6))
        pixels[:] = mixed(pixels, colour, weight)
        copied += (is_copy - copied) * weight


def with_soft_borders(drawn: np.ndarray, layout: np.ndarray) -> np.ndarray:
    """The networks' picture, blurred where two parts meet: enlarged, its steps would show past their smooth border."""
    body = layout > 0
    borders = softened(near_borders(spread(layout, body), 1), 0.6)
    drawn = spread(drawn, body)
    return mixed(drawn, cv2.GaussianBlur(drawn, (0, 0), 1.0), borders)


def outline(mask: np.ndarray, window: Window, canvas: Window) -> np.ndarray:
    """A window's mask in the canvas, with a smooth, crisp edge."""
    sharpness = min(max(window.scale / canvas.scale, 1.5), 4.0)
    soft = reproject(softened(mask, 0.9), window, canvas)
    return ((soft - 0.5) * sharpness + 0.5).clip(0, 1)


def silhouette(body: np.ndarray, window: Window, canvas: Window) -> np.ndarray:
    """Like `outline`, but smoothed along its length, which takes out ripples and yet keeps thin limbs and gaps."""
    place, opacity = canvas.seen_from(window), np.zeros(canvas.size[::-1], np.uint8)
    # Padded, so that a body which the window cuts off is not rounded there.
    padded = np.pad(body.view(np.uint8), CONTOUR_PADDING, mode="edge")
    curves = []
    for contour in cv2.findContours(padded, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        loop = np.pad(contour[:, 0].astype(np.float32), ((CONTOUR_PADDING,) * 2, (0, 0)), mode="wrap")
        points = cv2.GaussianBlur(loop, (1, 2 * CONTOUR_PADDING + 1), 0, sigmaY=RIPPLE)[
            CONTOUR_PADDING:-CONTOUR_PADDING
        ]
        points = (points + 0.5 - CONTOUR_PADDING - (place.left, place.top)) / place.scale - 0.5
        curves.append((points * 2**SUBPIXEL_BITS).round().astype(np.int32))
    cv2.fillPoly(opacity, curves, 255, cv2.LINE_AA, SUBPIXEL_BITS)
    return softened(opacity, 0.6) / 255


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


def union(mask: Image.Image, other: Image.Image | None) -> Image.Image:
    return mask if other is None else ImageChops.lighter(mask, other)


def full_size_mask(opacity: np.ndarray, canvas: Window, size: tuple[int, int]) -> Image.Image:
    mask = Image.new("L", size)
    mask.paste(_mask(opacity, canvas), (int(canvas.left), int(canvas.top)))
    return mask
