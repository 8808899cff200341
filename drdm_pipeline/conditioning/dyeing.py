"""Giving a part a plain colour or a fabric, while it keeps its folds."""

import cv2
import numpy as np
from PIL import Image

from ..formats.photos import read_photo
from ..people.anatomy import torso_length
from ..people.framing import Window
from ..people.masks import distance_to, grown, softened
from ..people.parts import Part
from ..people.person import Person
from ..people.resampling import crop
from .donors import Colour, Swatch
from .views import parsing_in

MOST_REFINEMENT = 4.0  # the dyed copy has at most this many times the window's pixels each way
PLAIN, PATTERNED = 0.10, 0.30  # median contrast of a garment whose light and dark are all folds, and all print
DEEPEST_FOLD = 0.3  # log brightness; a stronger contrast is a print, which the dye hides
EDGE_SHADE = 0.25
SHEEN = 40.0  # levels; light shows on even the darkest cloth


def _local_mean(values: np.ndarray, weights: np.ndarray, sigma: float) -> np.ndarray:
    side = 2 * round(2 * sigma) + 1
    blurred = [cv2.stackBlur(each.astype(np.float32), (side, side)) for each in (values * weights, weights)]
    return blurred[0] / np.maximum(blurred[1], 1e-4)


def _shading(pixels: np.ndarray, mask: np.ndarray, torso: float) -> np.ndarray:
    """[height, width] about 1: the light on the part, without its print."""
    brightness = np.log(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32) + SHEEN)
    contrast = brightness - _local_mean(brightness, mask, 0.12 * torso)
    contrast -= np.median(contrast[mask])
    folds = np.interp(np.percentile(np.abs(contrast[mask]), 75), (PLAIN, PATTERNED), (1, 0))
    printed = softened(grown(mask & (np.abs(contrast) > DEEPEST_FOLD), 0.015 * torso), 1)
    roundness = 1 - EDGE_SHADE * (np.exp(-distance_to(~mask) / (0.08 * torso)) - 0.4)
    return np.exp(contrast * folds * (1 - printed) * mask) * roundness


def _cloth(dye: Colour | Swatch, size: tuple[int, int], torso: float) -> np.ndarray:
    if isinstance(dye, Colour):
        return np.array(dye.rgb, np.float32)
    swatch = read_photo(dye.image)
    width = max(1, round(dye.scale * torso))
    height = min(max(1, round(width * swatch.height / swatch.width)), size[1])
    box = (0, 0, swatch.width, min(swatch.height, height * swatch.width / width))
    tile = np.asarray(swatch.resize((width, height), Image.Resampling.BICUBIC, box, reducing_gap=2.0))
    # Mirrored repeats have no seams.
    return np.pad(tile, ((0, size[1]), (0, size[0]), (0, 0)), "symmetric")[: size[1], : size[0]].astype(np.float32)


def dyed(person: Person, window: Window, part: Part, dye: Colour | Swatch) -> tuple[Person, Window]:
    """A copy of `person`, cropped to `window`, with `part` dyed; and the same window on that copy."""
    refinement = max(1, min(round(window.scale), int(MOST_REFINEMENT)))
    close = window.refined(refinement)
    pixels, parsing, pose = crop(person.image, close), parsing_in(person, close), close.view(person.pose)
    mask, torso = parsing == part, max(torso_length(pose), 8.0)
    cloth = (_cloth(dye, close.size, torso) + SHEEN) * _shading(pixels, mask, torso)[..., None] - SHEEN
    # The dye runs a little past the part, so that resampling at its border picks up none of the old colour.
    pixels = np.where(grown(mask, 2 * refinement)[..., None], cloth.clip(0, 255).astype(np.uint8), pixels)
    return Person(Image.fromarray(pixels), parsing, pose, person.name), Window(0, 0, refinement, window.size)
