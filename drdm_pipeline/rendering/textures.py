"""Each person's skin, hair and fabrics, and the colour that they give a surface."""

from dataclasses import dataclass
from enum import IntEnum

import torch
from torch import Tensor

from .body import MIDPLANE_Z, Layer
from .dice import Dice
from .fabrics import Canvas, draw_denim, draw_fabric
from .surface import Surface

PALE_SKIN, DARK_SKIN = (1.0, 0.83, 0.74), (0.36, 0.21, 0.15)
BLACK_HAIR, BLOND_HAIR, AUBURN_TINT = (0.06, 0.05, 0.05), (0.8, 0.65, 0.45), (0.12, 0.02, 0)
DENIM_SHARE = 0.3


class Material(IntEnum):
    SKIN = 0
    HAIR = 1
    TOP = 2
    JACKET = 3
    BOTTOM = 4
    SHOES = 5


LAYER_MATERIALS = {
    Layer.SKIN: Material.SKIN,
    Layer.EYES: Material.SKIN,
    Layer.SCALP: Material.HAIR,
    Layer.LONG_HAIR: Material.HAIR,
    Layer.TOP: Material.TOP,
    Layer.JACKET: Material.JACKET,
    Layer.TROUSERS: Material.BOTTOM,
    Layer.SKIRT: Material.BOTTOM,
    Layer.SHOES: Material.SHOES,
}


def is_garment(layer: Tensor) -> Tensor:
    return layer >= Layer.TOP


@dataclass(frozen=True)
class Textures:
    """`atlas` is [count, materials, (front, back), 3, height, width] over `canvas`; `hair_colour` is [count, 3]."""

    canvas: Canvas
    atlas: Tensor
    hair_colour: Tensor

    @classmethod
    def draw(cls, dice: Dice, canvas: Canvas, photos: Tensor, one_piece: Tensor) -> "Textures":
        dice = dice.for_images()
        atlas = torch.empty(dice.count, len(Material), 2, 3, *canvas.shape, device=dice.device)

        skin_tone = torch.lerp(dice.constant(PALE_SKIN), dice.constant(DARK_SKIN), dice.uniform() ** 1.7)
        skin_tone = skin_tone + dice.normal(0.015, channels=3)
        mottling = dice.noise((60, 44), canvas.shape) * dice.uniform(0, 0.025)
        atlas[:, Material.SKIN] = (skin_tone * (1 + mottling))[:, None]

        hair_colour = torch.lerp(dice.constant(BLACK_HAIR), dice.constant(BLOND_HAIR), dice.uniform() ** 2.2)
        hair_colour = hair_colour + dice.normal(0.012, channels=3) + dice.chance(0.2) * dice.constant(AUBURN_TINT)
        strands = dice.noise((22, 250), canvas.shape) * dice.uniform(0.08, 0.3)
        highlights = dice.noise((30, 50), canvas.shape) * dice.uniform(0.03, 0.2)
        atlas[:, Material.HAIR] = (hair_colour * (1 + strands + highlights))[:, None]

        atlas[:, Material.TOP] = top = draw_fabric(dice, canvas, photos, plain_odds=0.5)
        atlas[:, Material.JACKET] = draw_fabric(dice, canvas, photos, plain_odds=1.2)
        atlas[:, Material.SHOES] = draw_fabric(dice, canvas, photos, plain_odds=1.5)
        bottom = draw_fabric(dice, canvas, photos, plain_odds=1.2)
        bottom.lerp_(draw_denim(dice, canvas), dice.chance(DENIM_SHARE)[:, None].float())
        atlas[:, Material.BOTTOM] = bottom.lerp_(top, one_piece.view(-1, 1, 1, 1, 1).float())
        return cls(canvas, atlas, hair_colour.flatten(1))

    def colour(self, surface: Surface) -> Tensor:
        """Unlit RGB, [fragments, 3]."""
        rest, layer = surface.rest, surface.layer
        material = layer.new_tensor([LAYER_MATERIALS[each] for each in Layer])[layer]
        # Projected straight on, a print would smear along the body's sides. Unrolling them feeds it more cloth.
        unrolled = 0.5 * (1 - surface.rest_normal_z.abs()) * (2 * rest.x).tanh() * is_garment(layer)
        row, column = self.canvas.nearest_texel(rest.x + unrolled, rest.y)
        on_back = (rest.z < MIDPLANE_Z).long()
        return self.atlas[surface.fragments.picture, material, on_back, :, row, column]
