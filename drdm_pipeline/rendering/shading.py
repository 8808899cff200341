"""Lighting a surface and setting it before its backdrop."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from .dice import Dice
from .extras import Extras
from .rotations import unit
from .surface import SUPERSAMPLING, Surface
from .textures import is_garment

KEY_LIGHT = (0, 0.4, 1)  # a little above the camera
EXPOSURE = 1.08
SHININESS = 10
HARD_LIGHT_SHARE = 0.25
HEM_WIDTH, HEM_DARKENING = 0.07, 0.15

# Fractions of the picture's height, so that every size looks alike.
OCCLUSION_BLUR = 1 / 64
SHADOW_BLUR = 1 / 32
SHADOW_OFFSET = 3 / 64


@dataclass(frozen=True)
class Lighting:
    """The light that both views share: `direction` is [count, 3], and the rest [count, 1]."""

    direction: Tensor
    contrast: Tensor
    gloss: Tensor
    backdrop_shadow: Tensor

    @classmethod
    def draw(cls, dice: Dice, extras: Extras) -> "Lighting":
        return cls(
            direction=unit(dice.constant(KEY_LIGHT) + dice.normal(0.45, channels=3)),
            contrast=extras.instead(HARD_LIGHT_SHARE, extras.uniform(0.5, 0.8), dice.uniform(0.15, 0.55)),
            gloss=dice.uniform(0, 0.09),
            backdrop_shadow=dice.uniform(-0.35, 0.15).relu(),  # most studios light it away
        )

    def photograph(self, dice: Dice, colour: Tensor, surface: Surface, backdrop: Tensor) -> Tensor:
        """The finished picture, [count, 3, height, width] uint8.

        `colour` is unlit, [fragments, 3]; `backdrop` is [count, 3, *surface.fragments.shape].
        """
        fragments = surface.fragments
        person = fragments.to_image(self._shade(dice, colour, surface))
        silhouette = fragments.to_image(torch.ones_like(colour[:, :1]))
        depth = fragments.to_image(surface.depth[:, None])

        # Whatever lies behind its surroundings, such as a neck under hair, gets less light.
        surroundings = _blur(depth, OCCLUSION_BLUR) / _blur(silhouette, OCCLUSION_BLUR).clamp_min(1e-3)
        occlusion = (1.2 * (surroundings - depth)).clamp(0, 1) * dice.for_images().uniform(0.1, 0.5)
        shadow = _blur(silhouette, SHADOW_BLUR).roll(round(SHADOW_OFFSET * fragments.shape[0]), dims=3)
        shadow = shadow * self.backdrop_shadow[..., None, None]

        image = torch.lerp(backdrop * (1 - shadow), person * (1 - occlusion), silhouette)
        return (F.avg_pool2d(image, SUPERSAMPLING).clamp(0, 1) * 255).round().byte()

    def _shade(self, dice: Dice, colour: Tensor, surface: Surface) -> Tensor:
        person = surface.fragments.picture
        direction = unit(self.direction + dice.normal(0.12, channels=3))  # it shifts a little between views
        inside_out = surface.normal[:, 2:] < -0.2  # the far inside of a skirt, or of long hair
        facing = (surface.normal * direction[person]).sum(1, keepdim=True)
        diffuse = torch.where(inside_out, -facing, facing).relu()

        garment = is_garment(surface.layer)[:, None]
        brightness = EXPOSURE - self.contrast[person] * (1 - diffuse)
        highlight = self.gloss[person] * diffuse**SHININESS
        sheen = 0.05 * (diffuse - 0.7) * garment  # added, so that black cloth shows its shape too
        hem = garment & (surface.coverage[:, None] < HEM_WIDTH)
        return (colour * brightness + (highlight + sheen)) * (1 - HEM_DARKENING * hem)


def _blur(image: Tensor, fraction_of_height: float) -> Tensor:
    """A cheap wide blur: shrink, average neighbours and enlarge again."""
    height, width = image.shape[2:]
    small = F.avg_pool2d(image, max(1, round(fraction_of_height * height)), ceil_mode=True)
    small = F.avg_pool2d(small, 3, stride=1, padding=1, count_include_pad=False)
    return F.interpolate(small, (height, width), mode="bilinear")
