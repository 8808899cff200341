"""Each person's skin, hair and fabrics, and the colour that they give a surface."""

from dataclasses import dataclass

import torch
from torch import Tensor

from .body import MIDPLANE_Z, Layer
from .dice import Dice
from .dyes import Dyes, Material
from .extras import Extras
from .fabrics import Canvas, draw_denim, draw_fabric
from .props import Prop
from .surface import Surface
from .swatches import draw_colour
from .wardrobe import Outfit

PALE_SKIN, DARK_SKIN = (1.0, 0.83, 0.74), (0.36, 0.21, 0.15)
BLACK_HAIR, BLOND_HAIR, AUBURN_TINT = (0.06, 0.05, 0.05), (0.8, 0.65, 0.45), (0.12, 0.02, 0)
DENIM_SHARE = 0.3
DEEPEST_SKIN = (0.2, 0.12, 0.09)
ANY_SKIN_SHARE = 0.5  # drawn evenly from the palest to the deepest; the rest lean pale
GREY_OR_DYED_HAIR_SHARE, TATTOO_SHARE = 0.15, 0.1
TATTOO_X = (1.8, 4.1)  # from the shoulder to the wrist


def is_garment(layer: Tensor) -> Tensor:
    return (layer >= Layer.TOP) & (layer != Prop.BUN)


def _tattoos(extras: Extras, canvas: Canvas) -> Tensor:
    """How much light the skin keeps, [count, 1, height, width]."""
    shoulder, wrist = TATTOO_X
    on_arms = (canvas.x.abs() > shoulder) & (canvas.x.abs() < wrist) & extras.granted(TATTOO_SHARE)
    inked = (extras.noise((110, 80), canvas.shape) > extras.uniform(-0.3, 1)) & (canvas.y > 2)
    return 1 - inked * (on_arms * extras.uniform(0.4, 0.75))


@dataclass(frozen=True)
class Textures:
    """`atlas` is [count, materials, (front, back), 3, height, width] over `canvas`; `hair_colour` is [count, 3]."""

    canvas: Canvas
    atlas: Tensor
    hair_colour: Tensor
    dyes: Dyes

    @classmethod
    def draw(cls, dice: Dice, extras: Extras, canvas: Canvas, photos: Tensor, outfit: Outfit) -> "Textures":
        dyes = Dyes.draw(extras, outfit)
        dice, extras = dice.for_images(), extras.for_images()
        atlas = torch.empty(dice.count, len(Material), 2, 3, *canvas.shape, device=dice.device)

        skin_tone = torch.lerp(dice.constant(PALE_SKIN), dice.constant(DARK_SKIN), dice.uniform() ** 1.7)
        any_tone = torch.lerp(dice.constant(PALE_SKIN), dice.constant(DEEPEST_SKIN), extras.uniform())
        any_tone = any_tone * dice.constant((1, 0.95, 0.88)) ** extras.uniform()  # warmer or cooler
        skin_tone = extras.instead(ANY_SKIN_SHARE, any_tone, skin_tone) + dice.normal(0.015, channels=3)
        mottling = dice.noise((60, 44), canvas.shape) * dice.uniform(0, 0.025)
        atlas[:, Material.SKIN] = (skin_tone * ((1 + mottling) * _tattoos(extras, canvas)))[:, None]

        hair_colour = torch.lerp(dice.constant(BLACK_HAIR), dice.constant(BLOND_HAIR), dice.uniform() ** 2.2)
        hair_colour = hair_colour + dice.normal(0.012, channels=3) + dice.chance(0.2) * dice.constant(AUBURN_TINT)
        grey_or_dyed = extras.either(0.7, extras.uniform(0.35, 0.85), draw_colour(extras))
        hair_colour = extras.instead(GREY_OR_DYED_HAIR_SHARE, grey_or_dyed, hair_colour)
        strands = dice.noise((22, 250), canvas.shape) * dice.uniform(0.08, 0.3)
        highlights = dice.noise((30, 50), canvas.shape) * dice.uniform(0.03, 0.2)
        atlas[:, Material.HAIR] = (hair_colour * (1 + strands + highlights))[:, None]

        atlas[:, Material.TOP] = top = draw_fabric(dice, canvas, photos, plain_odds=0.5)
        atlas[:, Material.JACKET] = draw_fabric(dice, canvas, photos, plain_odds=1.2)
        atlas[:, Material.SHOES] = draw_fabric(dice, canvas, photos, plain_odds=1.5)
        bottom = draw_fabric(dice, canvas, photos, plain_odds=1.2)
        bottom.lerp_(draw_denim(dice, canvas), dice.chance(DENIM_SHARE)[:, None].float())
        atlas[:, Material.BOTTOM] = bottom.lerp_(top, outfit.top.one_piece.view(-1, 1, 1, 1, 1).float())
        return cls(canvas, atlas, hair_colour.flatten(1), dyes)

    def colour(self, surface: Surface) -> Tensor:
        """Unlit RGB, [fragments, 3]."""
        rest, layer = surface.rest, surface.layer
        material = surface.by_shell(self.dyes.material)
        # Projected straight on, a print would smear along the body's sides. Unrolling them feeds it more cloth.
        unrolled = 0.5 * (1 - surface.rest_normal_z.abs()) * (2 * rest.x).tanh() * is_garment(layer)
        row, column = self.canvas.nearest_texel(rest.x + unrolled, rest.y)
        on_back = (rest.z < MIDPLANE_Z).long()
        dye, strength = surface.by_shell(self.dyes.dye).split([3, 1], 1)
        return self.atlas[surface.fragments.picture, material, on_back, :, row, column].lerp_(dye, strength)
