"""The strokes of a skeleton picture, sorted by hue into dots and pieces of limbs.

OpenPose's 18 colours lie 20 degrees apart on the hue circle. Blending with black, as antialiasing, resizing and JPEG
all do, darkens a colour and keeps its hue, so hue says whose stroke a pixel is and brightness says dot or limb.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from .colour import to_srgb

NUM_HUES = 18
LIMB_BRIGHTNESS = 0.6
BLANK, COLOURLESS = 254, 255

PROBE_SIDE = 512
BLACK_LEVEL = 40
MIN_BLACK_SHARE = 0.5
# Of the lit pixels; the rest leaves room for the white dots of a face.
MIN_VIVID_SHARE = 0.35
VIVID_SATURATION = 0.75
MIN_SATURATION = 0.45

# Strokes are resized towards this half-width, as far as the limit on the side allows.
WORKING_RADIUS = 4
MAX_WORKING_SIDE = 2048
MAX_ENLARGEMENT = 4
# Brightness, relative to the limbs'. A dot's is 1 / LIMB_BRIGHTNESS.
INK_BRIGHTNESS, DOT_BRIGHTNESS = 0.3, 1.25
# How deep a bright patch is, in limb radii, and how surely that makes it a dot: a sliver, a finger's line, a whole dot.
DOT_DEPTHS, DOT_STRENGTHS = (0.3, 0.5, 0.75), (0.01, 0.05, 1)
# Only a patch's core places a dot, because a line of the same colour may leave it.
DOT_CORE = 0.6
# Limits for each hue, which bound the time that tracing takes. Two hands alone bring 42 blue dots.
MAX_DOTS, MAX_LIMB_PIECES = 96, 16
# Strokes have no area: little of a skeleton lies this many limb radii from black, and much of a photo does.
BLOT_DEPTH, MAX_BLOT_SHARE = 2.5, 0.1


@dataclass(frozen=True)
class Ink:
    """`hues` is [height, width] of 0..17, `BLANK` or `COLOURLESS`; `bright` marks the pixels that outshine the limbs.

    `radius` is half a limb's width. A point here is at `(point + 0.5) / scale - 0.5 + origin` in the picture.
    """

    hues: np.ndarray
    bright: np.ndarray
    radius: float
    origin: np.ndarray
    scale: np.ndarray

    def in_picture(self, points: np.ndarray) -> np.ndarray:
        return (points + 0.5) / self.scale - 0.5 + self.origin

    def dots(self, hue: int) -> np.ndarray:
        """[dots, (x, y, strength)], strongest first."""
        dots = []
        for corner, patch in self._patches((self.hues == hue) & self.bright, MAX_DOTS):
            depth = _depth(patch)
            deepest = depth.max()
            if deepest < DOT_DEPTHS[0] * self.radius:
                continue
            core = np.argwhere(depth > DOT_CORE * deepest)[:, ::-1]
            strength = np.interp(deepest / self.radius, DOT_DEPTHS, DOT_STRENGTHS)
            dots.append((*(corner + core.mean(axis=0)), strength))
        return np.array(sorted(dots, key=lambda dot: -dot[2])).reshape(-1, 3)

    def limb_ends(self, hue: int) -> np.ndarray:
        """[ends, (x, y)]: where a joint would be at either end of each dim stroke, if a dot covered the tip."""
        ends = []
        for corner, patch in self._patches((self.hues == hue) & ~self.bright, MAX_LIMB_PIECES):
            pixels = np.argwhere(patch)[:, ::-1] + corner
            if len(pixels) < 2 * self.radius**2:
                continue
            centre = pixels.mean(axis=0)
            direction = np.linalg.eigh(np.cov(pixels.T))[1][:, -1]
            along = (pixels - centre) @ direction
            ends += [centre + direction * reach for reach in (along.min() - self.radius, along.max() + self.radius)]
        return np.array(ends).reshape(-1, 2)

    def _patches(self, mask: np.ndarray, limit: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The largest connected pieces of `mask`, each as its top left corner and its own small mask."""
        left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
        if not width:
            return
        _, labels, stats, _ = cv2.connectedComponentsWithStats(
            mask[top : top + height, left : left + width].astype(np.uint8)
        )
        for label in 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA], kind="stable")[:limit]:
            x, y, width, height, _ = stats[label]
            yield np.array([left + x, top + y]), labels[y : y + height, x : x + width] == label


def find_ink(picture: Image.Image) -> Ink | None:
    """None unless the picture is vivid strokes on black, or on nothing. Most photos cost only a small sample."""
    if not _is_vivid_on_black(picture):
        return None
    pixels = np.asarray(to_srgb(picture, backdrop="black"))
    unlit = cv2.inRange(pixels, np.zeros(3), np.full(3, float(BLACK_LEVEL)))
    left, top, width, height = cv2.boundingRect(cv2.bitwise_not(unlit))
    if not width:
        return None
    strokes, extent = pixels[top : top + height, left : left + width], np.array([width, height])

    largest_scale = MAX_WORKING_SIDE / extent.max()
    trial_scale = min(1, largest_scale)
    radius, level = _limb_radius_and_level(_resized(strokes, trial_scale))
    radius /= trial_scale
    scale = min(WORKING_RADIUS / radius, largest_scale, MAX_ENLARGEMENT)
    strokes = _resized(strokes, scale)

    hue, saturation, value = cv2.split(cv2.cvtColor(strokes, cv2.COLOR_RGB2HSV))
    # OpenCV counts hue in steps of two degrees.
    hues = (hue + 5) // 10 % NUM_HUES
    hues[saturation < 255 * MIN_SATURATION] = COLOURLESS
    hues[value < level * INK_BRIGHTNESS] = BLANK
    bright = value > level * DOT_BRIGHTNESS
    radius = max(radius * scale, 1)
    inked = hues != BLANK
    if np.count_nonzero(_depth(inked) > BLOT_DEPTH * radius) >= MAX_BLOT_SHARE * np.count_nonzero(inked):
        return None
    return Ink(hues, bright, radius, np.array([left, top]), hues.shape[::-1] / extent)


def _is_vivid_on_black(picture: Image.Image) -> bool:
    # Sampling, unlike averaging, keeps the colours of thin strokes and reads only the pixels it returns.
    size = (min(picture.width, PROBE_SIDE), min(picture.height, PROBE_SIDE))
    probe = to_srgb(picture.resize(size, Image.Resampling.NEAREST), backdrop="black")
    _, saturation, value = cv2.split(cv2.cvtColor(np.asarray(probe), cv2.COLOR_RGB2HSV))
    lit = value > BLACK_LEVEL
    if not 0 < lit.mean() <= 1 - MIN_BLACK_SHARE:
        return False
    return bool((saturation[lit] >= 255 * VIVID_SATURATION).mean() >= MIN_VIVID_SHARE)


def _limb_radius_and_level(strokes: np.ndarray) -> tuple[float, float]:
    """Half the width of a typical stroke, and the brightness along its middle."""
    value = cv2.extractChannel(cv2.cvtColor(strokes, cv2.COLOR_RGB2HSV), 2)
    lit = value[value >= min(BLACK_LEVEL, value.max())]
    depth = _depth(value >= np.median(lit) / 2)
    ridge = (depth > 0) & (depth >= cv2.dilate(depth, np.ones((3, 3), np.uint8)) - 0.5)
    # The upper part of the widths, because fingers and face dots are thinner than limbs.
    radius = np.percentile(depth[ridge], 75)
    # Thin strokes fall below the usual level, and some editors paint above it. Dots and fingers lift the median.
    low, middle = np.percentile(value[ridge & (depth >= radius)], (30, 50))
    return float(radius), float(np.clip(255 * LIMB_BRIGHTNESS, low, middle))


def _depth(mask: np.ndarray) -> np.ndarray:
    """Each pixel's distance from the outside of `mask`."""
    return cv2.distanceTransform(np.pad(mask, 1).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)[1:-1, 1:-1]


def _resized(pixels: np.ndarray, scale: float) -> np.ndarray:
    size = [max(1, round(side * scale)) for side in pixels.shape[1::-1]]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
