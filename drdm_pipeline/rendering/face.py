"""Facial features, painted pixel by pixel because they are finer than a texel."""

from dataclasses import dataclass

import torch
from torch import Tensor

from .body import Layer, RestPoints
from .dice import Dice
from .surface import Surface

# The face is the skin above and in front of these.
FACE_Y, FACE_Z = 5.5, 1.0

TEETH = (0.9, 0.88, 0.85)
LIP_ABSORPTION = (0.1, 0.42, 0.36)
BLUSH_ABSORPTION = (0, 0.13, 0.1)
IRIS_X, IRIS_Y, IRIS_RADIUS = 0.31, 7.28, 0.074
IRIS_GREY, EYE_WHITE = 0.12, 0.66


@dataclass(frozen=True)
class Face:
    """`hair_colour` is [count, 3], and the rest [count, 1]. Widths and thicknesses are radii."""

    hair_colour: Tensor
    brow_y: Tensor
    brow_thickness: Tensor
    brow_opacity: Tensor
    lash_thickness: Tensor
    lash_darkness: Tensor
    lip_width: Tensor
    lip_thickness: Tensor
    lip_redness: Tensor
    smiling: Tensor
    blush: Tensor
    beard: Tensor

    @classmethod
    def draw(cls, dice: Dice, hair_colour: Tensor, male: Tensor) -> "Face":
        return cls(
            hair_colour=hair_colour,
            brow_y=dice.uniform(7.46, 7.53),
            brow_thickness=dice.uniform(0.025, 0.05),
            brow_opacity=dice.uniform(0.5, 1),
            lash_thickness=dice.uniform(0.05, 0.1),
            lash_darkness=dice.uniform(0.35, 0.85),
            lip_width=dice.uniform(0.2, 0.29),
            lip_thickness=dice.uniform(0.06, 0.11),
            lip_redness=0.5 + 1.2 * dice.uniform() ** 2,
            smiling=dice.uniform() > 0.7,
            blush=dice.uniform(),
            beard=male * dice.uniform() ** 3,
        )

    def paint(self, colour: Tensor, surface: Surface) -> Tensor:
        """`colour` [fragments, 3] with the features on it."""
        rest = surface.rest
        face = ((surface.layer == Layer.SKIN) & (rest.y > FACE_Y) & (rest.z > FACE_Z)).nonzero()[:, 0]
        eyes = (surface.layer == Layer.EYES).nonzero()[:, 0]
        colour = colour.clone()
        colour[face] = self._features(colour[face], rest[face], surface.fragments.picture[face])
        colour[eyes] = _eyeballs(rest[eyes])
        return colour

    def _features(self, skin: Tensor, points: RestPoints, person: Tensor) -> Tensor:
        x, y = points.x.abs()[:, None], points.y[:, None]

        def spot(centre: tuple[float, Tensor | float], radii: tuple[Tensor | float, Tensor | float]) -> Tensor:
            """A soft ellipse and its mirror image, [points, 1]."""
            squared_distance = ((x - centre[0]) / radii[0]) ** 2 + ((y - centre[1]) / radii[1]) ** 2
            return (-(squared_distance**1.5)).exp()

        brow_arch = self.brow_y[person] - 0.9 * (x - 0.38) ** 2
        brows = spot((0.34, brow_arch), (0.2, self.brow_thickness[person])) * self.brow_opacity[person]
        lashes = spot((0.32, 7.31), (0.18, self.lash_thickness[person])) * self.lash_darkness[person]
        lips = spot((0, 6.62), (self.lip_width[person], self.lip_thickness[person])) * self.lip_redness[person]
        teeth = spot((0, 6.63), (0.17, 0.025)) * self.smiling[person]
        cheeks = spot((0.45, 6.95), (0.22, 0.2)) * self.blush[person]
        beard = spot((0, 6.3), (0.6, 0.28)) * self.beard[person]

        hair = self.hair_colour[person]
        skin = torch.lerp(skin, 0.7 * hair, brows) * (1 - lashes) * (1 - lips * skin.new_tensor(LIP_ABSORPTION))
        skin = torch.lerp(skin, skin.new_tensor(TEETH), teeth) * (1 - cheeks * skin.new_tensor(BLUSH_ABSORPTION))
        return torch.lerp(skin, hair, beard)


def _eyeballs(points: RestPoints) -> Tensor:
    """Grey levels, [points, 1]."""
    iris = torch.hypot(points.x.abs() - IRIS_X, points.y - IRIS_Y) < IRIS_RADIUS
    return torch.where(iris, IRIS_GREY, EYE_WHITE)[:, None]
