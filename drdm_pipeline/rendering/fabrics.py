"""Fabrics: drawn patterns and garment photos, painted on a canvas that spans the body at rest.

A fabric is [count, (front, back), 3, height, width]. Every `dice` here is one `for_images()`.
"""

from dataclasses import dataclass
from enum import IntEnum

import torch
import torch.nn.functional as F
from torch import Tensor

from .dice import Dice
from .swatches import PHOTO_HEIGHT, draw_colour, draw_photo

CANVAS_HALF_WIDTH, CANVAS_HALF_HEIGHT = 6.5, 9.0
PHOTO_SHARE = 0.5
PHOTO_HEM_ROWS = 36
DENIM_BLUE = (0.22, 0.31, 0.45)


class Pattern(IntEnum):
    PLAIN = 0
    STRIPES = 1
    CHECKS = 2
    DOTS = 3
    FLORAL = 4


PATTERNED_ODDS = (0.1, 0.06, 0.04, 0.24)  # all but `PLAIN`, whose odds depend on the garment


@dataclass(frozen=True)
class Canvas:
    """The place on the body of each texel: `x` is [1, width] and `y` [height, 1]."""

    x: Tensor
    y: Tensor

    @classmethod
    def of_shape(cls, height: int, width: int, device: torch.device) -> "Canvas":
        x = torch.linspace(-CANVAS_HALF_WIDTH, CANVAS_HALF_WIDTH, width, device=device)
        y = torch.linspace(-CANVAS_HALF_HEIGHT, CANVAS_HALF_HEIGHT, height, device=device)
        return cls(x[None], y[:, None])

    @property
    def shape(self) -> tuple[int, int]:
        return self.y.shape[0], self.x.shape[1]

    def nearest_texel(self, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        """The row and column of places on the body."""
        height, width = self.shape
        row = (y + CANVAS_HALF_HEIGHT) * ((height - 1) / (2 * CANVAS_HALF_HEIGHT))
        column = (x + CANVAS_HALF_WIDTH) * ((width - 1) / (2 * CANVAS_HALF_WIDTH))
        return row.round().long().clamp(0, height - 1), column.round().long().clamp(0, width - 1)


def draw_fabric(dice: Dice, canvas: Canvas, photos: Tensor, plain_odds: float) -> Tensor:
    photographed = dice.chance(PHOTO_SHARE)[:, None].float()
    return _drawn(dice, canvas, plain_odds).lerp_(_photographed(dice, canvas, photos), photographed)


def draw_denim(dice: Dice, canvas: Canvas) -> Tensor:
    """[count, 1, 3, height, width]: the same from the front and the back."""
    wash = dice.constant(DENIM_BLUE) * dice.uniform(0.4, 1.8)
    fading, grain = 0.08 * dice.noise((30, 30), canvas.shape), 0.05 * dice.noise((200, 60), canvas.shape)
    return (wash * (1 + fading + grain))[:, None]


def _where_positive(field: Tensor) -> Tensor:
    """A mask with a slightly soft edge."""
    return torch.sigmoid(10 * field)


def _drawn(dice: Dice, canvas: Canvas, plain_odds: float) -> Tensor:
    x, y = canvas.x, canvas.y
    ground, ink, accent = draw_colour(dice), draw_colour(dice), draw_colour(dice)
    frequency = dice.uniform(1.2, 3.1).exp()
    columns, rows = (x * frequency + dice.uniform(0, 6)).sin(), (y * frequency + dice.uniform(0, 6)).sin()
    petals, leaves = _blobs(dice, canvas).split(1, dim=1)
    leaf_mask = _where_positive(leaves - 0.5)

    pattern = dice.choose((plain_odds, *PATTERNED_ODDS))
    sparseness = dice.uniform(-0.2, 0.7)
    column_mask, row_mask = _where_positive(columns - sparseness), _where_positive(rows - sparseness)
    masks = {
        Pattern.STRIPES: dice.either(0.75, row_mask, column_mask),
        Pattern.CHECKS: (column_mask + row_mask) / 2,
        Pattern.DOTS: _where_positive(columns * rows - 0.55),
        Pattern.FLORAL: _where_positive(petals - sparseness),
    }
    inked = torch.zeros_like(petals)
    for kind, mask in masks.items():
        inked.addcmul_(mask, (pattern == kind).float())
    three_coloured = (pattern == Pattern.FLORAL) & dice.chance(0.7)
    cloth = torch.lerp(ground, ink, inked).lerp_(accent, leaf_mask * three_coloured)

    band_y, band_half_height = dice.uniform(-1, 5), dice.uniform(0.03, 0.5)
    band = _where_positive(band_half_height - (y - band_y).abs()) * dice.chance(0.2)
    buttons = _where_positive(8 * (0.07 - x.abs())) * dice.chance(0.2) * _where_positive(rows)
    cloth = cloth.lerp_(accent, band).lerp_(ink, buttons)

    logo_colours = torch.lerp(ink, accent, _where_positive(leaves))
    front = torch.lerp(cloth, logo_colours, _chest_logo(dice, canvas))
    return torch.stack([front, cloth], 1).mul_(_wear(dice, canvas)[:, None])


def _blobs(dice: Dice, canvas: Canvas) -> Tensor:
    """Two independent fields of one scale, [count, 2, height, width]."""
    fineness = dice.uniform()
    coarse, fine, grain = (dice.noise(cells, canvas.shape, channels=2) for cells in ((44, 32), (130, 94), (220, 160)))
    return coarse * (1 - fineness) ** 2 + fine * fineness**2 + 0.25 * grain


def _chest_logo(dice: Dice, canvas: Canvas) -> Tensor:
    """A mask, [count, 1, height, width]: for some people, a rectangle of scribbles."""
    half_width, half_height, centre_y = dice.uniform(0.4, 1.1), dice.uniform(0.25, 1.1), dice.uniform(3, 4.2)
    across = _where_positive(half_width - canvas.x.abs()) * dice.chance(0.3)
    down = _where_positive(half_height - (canvas.y - centre_y).abs())
    density = dice.uniform(-0.3, 1.5)
    return across * down * _where_positive(dice.noise((110, 110), canvas.shape) + density)


def _wear(dice: Dice, canvas: Canvas) -> Tensor:
    """Brightness near 1, [count, 1, height, width], that stands in for folds too small for the mesh."""
    drape = dice.noise((18, 50), canvas.shape) * dice.uniform(0, 0.07)
    creases = dice.noise((70, 22), canvas.shape) * dice.uniform(0, 0.04)
    weave = dice.noise((300, 220), canvas.shape) * dice.uniform(0, 0.05)
    return 1 + drape + creases + weave


def _photographed(dice: Dice, canvas: Canvas, photos: Tensor) -> Tensor:
    """A photo laid over the chest, and mirrored outward from there."""
    exposure = dice.uniform(0.85, 1.3)
    photo = draw_photo(dice, photos) * exposure
    half_width, half_height, centre_y = dice.uniform(1.3, 2.0), dice.uniform(2.0, 2.7), 3.1
    across, down = canvas.x / half_width, (centre_y - canvas.y) / half_height
    whole = _tile(photo, across, down)
    # A real print is usually on the front alone. The strip by the hem shows the cloth without it.
    hem = _tile(photo[:, :, -PHOTO_HEM_ROWS:], across, down * (PHOTO_HEIGHT / PHOTO_HEM_ROWS))
    back = torch.lerp(whole, hem, dice.chance(0.6).float())
    torso = _where_positive(1.6 - canvas.x.abs()) * _where_positive(canvas.y - 0.6)
    return torch.stack([torch.lerp(back, whole, torso), back], 1)


def _tile(photo: Tensor, across: Tensor, down: Tensor) -> Tensor:
    grid = torch.stack(torch.broadcast_tensors(across, down), -1)[:, 0]
    return F.grid_sample(photo, grid, padding_mode="reflection", align_corners=False)
