"""Which fabric each shell is cut from, and the plain colours that some are dyed."""

from dataclasses import dataclass
from enum import IntEnum

import torch
from torch import Tensor

from .body import SHELLS, Layer
from .extras import Extras
from .props import Prop
from .swatches import draw_colour
from .wardrobe import Outfit

SUIT_SHARE = 0.12  # of those in a jacket
DARK_OUTFIT_SHARE = 0.3
DARK_GARMENT_SHARE = 0.75  # in such an outfit
LEATHER = (0.45, 0.26, 0.14)
DYE_STRENGTH = (0.85, 1.0)  # short of 1, the weave shows through


class Material(IntEnum):
    SKIN = 0
    HAIR = 1
    TOP = 2
    JACKET = 3
    BOTTOM = 4
    SHOES = 5


# Accessories borrow a garment's fabric, since drawing one is a large part of the renderer's time.
SHELL_MATERIALS = {
    Layer.SKIN: Material.SKIN,
    Layer.EYES: Material.SKIN,
    Layer.SCALP: Material.HAIR,
    Layer.LONG_HAIR: Material.HAIR,
    Layer.TOP: Material.TOP,
    Layer.JACKET: Material.JACKET,
    Layer.TROUSERS: Material.BOTTOM,
    Layer.SKIRT: Material.BOTTOM,
    Layer.SHOES: Material.SHOES,
    Prop.TAILS: Material.TOP,
    Prop.COLLAR: Material.TOP,
    Prop.HAT: Material.SHOES,
    Prop.BUN: Material.HAIR,
    Prop.SHOULDER_BAG: Material.SHOES,
    Prop.HAND_BAG: Material.SHOES,
}


def draw_black(extras: Extras) -> Tensor:
    return extras.uniform(0.02, 0.14) + extras.normal(0.012, channels=3)


def draw_leather(extras: Extras) -> Tensor:
    brown = extras.constant(LEATHER) * extras.uniform(0.4, 1.7)
    return extras.either(0.4, draw_black(extras), extras.either(0.5, brown, draw_colour(extras)))


@dataclass(frozen=True)
class Dyes:
    """`material` is [count, shells]; `dye` is [count, shells, (red, green, blue, strength)]."""

    material: Tensor
    dye: Tensor

    @classmethod
    def draw(cls, extras: Extras, outfit: Outfit) -> "Dyes":
        material = torch.tensor([SHELL_MATERIALS[shell] for shell in SHELLS], device=extras.device)
        material = material.repeat(extras.count, 1)
        dye = torch.zeros(extras.count, len(SHELLS), 4, device=extras.device)

        def dip(shell: int, chosen: Tensor, colour: Tensor) -> None:
            dye[:, shell] = torch.where(chosen, torch.cat([colour, extras.uniform(*DYE_STRENGTH)], 1), dye[:, shell])

        def match(shell: int, other: int, chosen: Tensor) -> None:
            material[:, shell] = torch.where(chosen[:, 0], material[:, other], material[:, shell])
            dye[:, shell] = torch.where(chosen, dye[:, other], dye[:, shell])

        # Black on black is common in the street, and leaves only the cut to tell the garments apart.
        dark = extras.granted(DARK_OUTFIT_SHARE)
        for garment in (Layer.TOP, Layer.JACKET, Layer.SKIRT):
            dip(garment, dark & extras.chance(DARK_GARMENT_SHARE), draw_black(extras))
        one_piece, jacketed, everyone = outfit.top.one_piece, outfit.jacket.worn, torch.ones_like(dark)
        match(Layer.SKIRT, Layer.JACKET, jacketed & ~outfit.tails.worn & extras.granted(SUIT_SHARE))
        match(Layer.SKIRT, Layer.TOP, one_piece & extras.varied)
        match(Layer.TROUSERS, Layer.SKIRT, everyone)
        dip(Layer.TROUSERS, outfit.tights, extras.either(0.8, draw_black(extras), draw_colour(extras)))

        for shell in (Prop.TAILS, Prop.COLLAR):
            match(shell, Layer.TOP, everyone)
        match(Prop.TAILS, Layer.JACKET, jacketed)
        match(Prop.COLLAR, Layer.JACKET, jacketed & extras.chance(0.7))
        match(Prop.COLLAR, Layer.SHOES, outfit.collar.scarf)
        for leather in (Layer.SHOES, Prop.HAT, Prop.SHOULDER_BAG, Prop.HAND_BAG):
            dip(leather, extras.granted(0.65), draw_leather(extras))
        return cls(material, dye)
