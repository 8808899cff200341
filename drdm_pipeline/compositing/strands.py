"""The networks draw hair as a smooth mass, and too pale, so what no photo shows gets strands and its own colour."""

from functools import cache

import cv2
import numpy as np

from ..conditioning.colours import LIT
from ..conditioning.outfit import Outfit
from ..conditioning.source import Source
from ..people.framing import Box, Window
from ..people.masks import largest_piece, pixel_centres, shrunk, softened
from ..people.parts import Part
from ..people.resampling import crop, reproject
from .layers import Painted, outline

SIDE = 256  # of the picture of strands, which goes once across the hair
LENGTHS = (0.35, 0.7), (0.2, 1.0)  # of short and long hair, and of that picture on each, in torsos
LAYERS = ((0.7, 16.0, 0.7), (2.0, 26.0, 0.55), (7.0, 32.0, 0.5))  # strands, wisps and locks: width, length and strength
SWAY = 0.025  # of the hair's width
LOCK = 0.035  # torsos; the photo's hair is measured for contrast at finer scales than this
GAIN, STRONGEST, MOST_TINT = 0.95, 0.17, 0.45
SHEEN = 15.0  # levels; light shows on even black hair
LEAST_HAIR = 30  # pixels


@cache
def _strands() -> np.ndarray:
    """[SIDE, SIDE] of unit variance, and the same in every picture so that a sequence does not flicker."""
    random = np.random.default_rng(0)

    def noise(width: float, length: float) -> np.ndarray:
        blurred = cv2.GaussianBlur(random.standard_normal((SIDE, SIDE), np.float32), (0, 0), width, sigmaY=length)
        return (blurred - blurred.mean()) / blurred.std()

    straight = np.sum([strength * noise(width, length) for width, length, strength in LAYERS], 0)
    x, y = pixel_centres((SIDE, SIDE)).transpose(2, 0, 1)
    return cv2.remap(straight, x + SWAY * SIDE * noise(25, 22), y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def _contrast(source: Source) -> float:
    """Of the source's own hair, in log brightness."""
    hair = shrunk(source.parsing == Part.HAIR, 1.5)
    if hair.sum() < LEAST_HAIR:
        return 0.0
    light = np.log(cv2.cvtColor(crop(source.person.image, source.window), cv2.COLOR_RGB2GRAY) + np.float32(SHEEN))
    sigma = LOCK * source.zones.torso
    detail = light - softened(light * hair, sigma) / np.maximum(softened(hair, sigma), 1e-3)
    return min(GAIN * float(np.abs(detail[hair]).mean()), STRONGEST)


def _tint(drawn: np.ndarray, outfit: Outfit) -> np.ndarray:
    """The logarithm of the gains that give these [count, 3] pixels the colour of the outfit's hair."""
    givers = [pair for pair in zip(outfit.sources, outfit.shares[:, Part.HAIR], strict=True) if pair[1]]
    if not (len(drawn) and all(shrunk(source.parsing == Part.HAIR, 1).sum() > LEAST_HAIR for source, _ in givers)):
        return np.zeros(3, np.float32)
    colour = sum(share * source.colour_of(Part.HAIR) for source, share in givers)
    gains = (colour + SHEEN) / (np.percentile(drawn[::5], LIT, axis=0) + SHEEN)
    return np.log(gains).clip(-MOST_TINT, MOST_TINT).astype(np.float32)


def _combing(hair: np.ndarray, torso: float) -> np.ndarray:
    """[height, width, (x, y)]: each pixel's place in the picture of strands, which follow the hair's outline down."""
    rows = np.flatnonzero(hair.any(1))
    first, last = hair[rows].argmax(1), hair.shape[1] - hair[rows, ::-1].argmax(1)
    # Below its widest, hair hangs straight, however its ends are cut.
    edges: np.ndarray = np.stack([np.minimum.accumulate(first), np.maximum.accumulate(last)], 1).astype(np.float32)
    edges = cv2.GaussianBlur(edges, (1, 0), 0, sigmaY=0.05 * torso, borderType=cv2.BORDER_REPLICATE)
    length = torso * np.interp(len(rows) / torso, *LENGTHS)
    x, y = pixel_centres(hair.shape).transpose(2, 0, 1)
    left, right = (np.interp(y[:, :1], rows, edge) for edge in edges.T)
    return (SIDE * np.dstack([(x - left) / (right - left), (y - rows[0]) / length])).astype(np.float32)


def add_strands(
    figure: Painted, layout: np.ndarray, torso: float, outfit: Outfit, window: Window, canvas: Window
) -> None:
    """Change `figure`, in `canvas`, where `layout` has hair that is not copied."""
    pixels, _, copied = figure
    hair = largest_piece(layout == Part.HAIR)
    if hair.sum() < LEAST_HAIR or not (found := canvas.section_at(window.to_picture(Box.of_mask(hair)))):
        return
    area, region = found
    drawn = outline(hair, window, area) * (1 - copied[region])
    if drawn.sum() * (area.scale / window.scale) ** 2 < LEAST_HAIR:
        return
    strands = softened(_strands(), max(0.4 * SIDE / area.size[0], 0.3))
    places = reproject(_combing(hair, torso), window, area)
    light = cv2.remap(strands, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    light = light[..., None] * _contrast(outfit.giver_of(Part.HAIR)) + _tint(pixels[region][drawn > 0.5], outfit)
    pixels[region] = ((pixels[region] + SHEEN) * np.exp(light * drawn[..., None]) - SHEEN + 0.5).clip(0, 255)
