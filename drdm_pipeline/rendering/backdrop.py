"""What stands behind the person: usually studio paper, sometimes clutter."""

import torch
import torch.nn.functional as F
from torch import Tensor

from .dice import Dice
from .swatches import draw_colour, draw_photo

CLUTTERED_SHARE = 0.3
WHITE_PAPER_SHARE = 0.7
# (rows, columns) of each layer's patches: wide bands, tall bands, then smaller and smaller things.
CLUTTER_CELLS = ((5, 2), (2, 7), (9, 6), (24, 16))
GRAIN_PER_CELL = 12


def draw_backdrop(dice: Dice, photos: Tensor, shape: tuple[int, int]) -> Tensor:
    """RGB, [count, 3, height, width], for `shape` (height, width)."""
    dice = dice.for_images()
    return _paper(dice, shape).lerp_(_clutter(dice, photos, shape), dice.chance(CLUTTERED_SHARE).float())


def _paper(dice: Dice, shape: tuple[int, int]) -> Tensor:
    white = dice.uniform(0.85, 1.02) + dice.normal(0.008, channels=3)
    coloured = dice.uniform(0.15, 0.95, channels=3)
    uneven_light = dice.noise((3, 2), shape) * dice.uniform(0, 0.025)
    return dice.either(WHITE_PAPER_SHARE, white, coloured) + uneven_light


def _clutter(dice: Dice, photos: Tensor, shape: tuple[int, int]) -> Tensor:
    """Patches of the colours and cloth that people wear, so that texture alone never tells person from backdrop."""
    scene = draw_colour(dice) + 0.06 * dice.noise((6, 4), shape, channels=3)
    for rows, columns in CLUTTER_CELLS:
        grain = dice.noise((rows * GRAIN_PER_CELL, columns * GRAIN_PER_CELL), shape) * dice.uniform(0, 0.25)
        photo = F.interpolate(draw_photo(dice, photos).contiguous(), shape, mode="bilinear")
        patch = (draw_colour(dice) * (1 + grain)).lerp_(photo, dice.chance(0.5).float())
        sparseness, sharpness = dice.uniform(0, 1.5), dice.uniform(3, 40)
        scene.lerp_(patch, torch.sigmoid((dice.noise((rows, columns), shape) - sparseness) * sharpness))
    return scene
