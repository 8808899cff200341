"""Colours and photos of real garments, for fabrics and backdrops to draw from."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from .dice import Dice

MOSAIC_FILE = Path(__file__).with_name("assets") / "fabrics.jpg"
PHOTO_HEIGHT, PHOTO_WIDTH = 112, 80


def load_photos(device: torch.device | str = "cpu") -> Tensor:
    """The mosaic's garment crops, [photos, 3, 112, 80] uint8."""
    with Image.open(MOSAIC_FILE) as file:
        mosaic = torch.from_numpy(np.array(file)).to(device)
    tiles = mosaic.unfold(0, PHOTO_HEIGHT, PHOTO_HEIGHT).unfold(1, PHOTO_WIDTH, PHOTO_WIDTH)
    return tiles.flatten(0, 1)


def draw_photo(dice: Dice, photos: Tensor) -> Tensor:
    """[count, 3, 112, 80] in [0, 1]."""
    return photos[dice.index(len(photos))] / 255


def draw_colour(dice: Dice) -> Tensor:
    """An RGB draw. Like real clothes, nearly half are black, white or grey, and the rest are muted."""
    black, white, grey = dice.uniform(0.03, 0.22), dice.uniform(0.8, 0.97), dice.uniform(0.25, 0.8)
    neutral = dice.either(0.5, black, dice.either(0.6, white, grey)) + dice.normal(0.015, channels=3)
    hue = dice.uniform(channels=3) * dice.uniform(0.4, 1)
    saturation = dice.chance(0.55) * dice.uniform(0.3, 1)
    return torch.lerp(neutral, hue, saturation)
