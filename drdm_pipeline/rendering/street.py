"""A street behind the person: buildings, ground and passers-by, out of focus. All of it is background."""

import torch
import torch.nn.functional as F
from torch import Tensor

from ..models.grids import identity_flow
from .extras import Extras
from .surface import SUPERSAMPLING, Surface
from .swatches import draw_colour

STREET_SHARE = 0.45
BLOCK_CELLS = ((1, 4), (3, 7), (7, 12))  # (rows, columns): house fronts, then doors and cars, then windows
GROUND_CELLS = ((8, 3), (60, 24))
PASSERS_BY = 3
PASSER_BY_SHARE = 0.45  # for each of those places
# Of the picture's height. Well short of the person's own, or who is the subject would be a matter of luck.
PASSER_BY_SIZE = (0.12, 0.38)
DEFOCUS_ROWS = 64  # the sharpness of a wholly defocused street


def with_street(backdrop: Tensor, extras: Extras, colour: Tensor, surface: Surface, whole: Tensor) -> Tensor:
    """`backdrop` [count, 3, height, width], replaced in place for some.

    The passers-by are this batch's own people: `surface` in its unlit `colour`, where it shows them `whole`.
    """
    dice = extras.for_images()
    height, width = shape = backdrop.shape[2] // SUPERSAMPLING, backdrop.shape[3] // SUPERSAMPLING
    grid = identity_flow(height, width, dice.device)
    horizon = dice.uniform(-0.5, 0.4)
    kerb = horizon + dice.normal(0.15) * grid[0]
    scene = torch.where(grid[1] > kerb, _ground(dice, shape), _buildings(dice, shape))

    people = surface.fragments.to_image(F.pad(colour, (0, 1), value=1.0))[..., ::SUPERSAMPLING, ::SUPERSAMPLING]
    people = F.avg_pool2d(people, 2) * whole[..., None, None]
    whole_first = whole[:, 0].argsort(descending=True, stable=True)
    for _ in range(PASSERS_BY):
        chosen = whole_first[dice.index(dice.count) % whole.sum().clamp_min(1)]
        size = dice.uniform(*PASSER_BY_SIZE)
        centre = torch.cat([dice.uniform(-1, 1), horizon - 0.3 * size], 1)
        places = ((grid - centre) / size).permute(0, 2, 3, 1)
        layer = F.grid_sample(people[chosen], places, align_corners=False)
        layer = layer * dice.chance(PASSER_BY_SHARE)
        scene = scene * (1 - layer[:, 3:]) + layer[:, :3] * dice.uniform(0.5, 1)

    coarse = F.adaptive_avg_pool2d(scene, (DEFOCUS_ROWS, max(1, DEFOCUS_ROWS * width // height)))
    scene.lerp_(F.interpolate(coarse, shape, mode="bilinear"), dice.uniform(0, 2).clamp(max=1))
    street = F.interpolate(scene, backdrop.shape[2:])
    return backdrop.lerp_(street, dice.granted(STREET_SHARE).float())


def _buildings(dice: Extras, shape: tuple[int, int]) -> Tensor:
    scene = draw_colour(dice).expand(-1, -1, *shape)
    for cells in BLOCK_CELLS:
        grey, tint, presence = dice.noise(cells, cells, channels=5).split([1, 3, 1], 1)
        blocks = torch.cat([0.45 + 0.25 * grey + tint * dice.uniform(0, 0.12), presence > dice.uniform(-0.5, 1.2)], 1)
        blocks = F.interpolate(blocks, shape)
        scene = torch.lerp(scene, blocks[:, :3], blocks[:, 3:])
    foliage = draw_colour(dice) * (0.6 + 0.3 * dice.noise((70, 48), shape))
    return torch.where(dice.noise((5, 4), shape) > dice.uniform(0, 2), foliage, scene)


def _ground(dice: Extras, shape: tuple[int, int]) -> Tensor:
    paving = dice.uniform(0.2, 0.85) + dice.normal(0.03, channels=3)
    patches, grit = (dice.noise(cells, shape) for cells in GROUND_CELLS)
    shadows = (patches > dice.uniform(0.3, 2)) * dice.uniform(0.2, 0.7)
    return paving * (1 + 0.06 * patches + grit * dice.uniform(0, 0.12)) * (1 - shadows)
