"""Dressing a physique: choose garments and hair, cut them from their shells and stand them off the body."""

from dataclasses import dataclass
from enum import IntEnum

import torch
from torch import Tensor

from .body import BodyMesh, Layer, Physique, RestPoints
from .coverage import COVERAGE_LIMIT, intersection, union
from .dice import Dice
from .garments import Folds, Jacket, Shoes, Skirt, Top, Trousers
from .hair import LongHair, Scalp


class Style(IntEnum):
    TROUSERS = 0
    SKIRT = 1
    DRESS = 2
    JUMPSUIT = 3


WOMENS_STYLE_ODDS = (0.52, 0.16, 0.24, 0.08)

# What lies this far inside a garment's edge is not drawn, so it can never poke through.
SKIN_OVERLAP = 0.45
TOP_OVERLAP = 0.8
SKIRT_WAIST_Y = 1.8
NECK_Y = 5.6
SKIRT_EASE = 0.05
SHOE_EASE = 0.03


@dataclass(frozen=True)
class Figure:
    """Dressed people at rest.

    vertices   [count, vertices, 3]
    pivots     [count, 28, 3]
    coverage   [count, vertices]  positive where the mesh is drawn
    male       [count, 1]
    one_piece  [count, 1]         true for a dress or a jumpsuit
    """

    vertices: Tensor
    pivots: Tensor
    coverage: Tensor
    male: Tensor
    one_piece: Tensor


@dataclass(frozen=True)
class Outfit:
    top: Top
    jacket: Jacket
    trousers: Trousers
    skirt: Skirt
    shoes: Shoes
    scalp: Scalp
    long_hair: LongHair
    folds: Folds

    @classmethod
    def draw(cls, dice: Dice, male: Tensor) -> "Outfit":
        style = torch.where(male, Style.TROUSERS, dice.choose(WOMENS_STYLE_ODDS))
        skirted = (style == Style.SKIRT) | (style == Style.DRESS)
        top = Top.draw(dice, one_piece=(style == Style.DRESS) | (style == Style.JUMPSUIT))
        return cls(
            top=top,
            jacket=Jacket.draw(dice),
            trousers=Trousers.draw(dice, worn=~skirted, top=top),
            skirt=Skirt.draw(dice, worn=skirted),
            shoes=Shoes.draw(dice),
            scalp=Scalp.draw(dice),
            long_hair=LongHair.draw(dice, male),
            folds=Folds.draw(dice),
        )

    def dress(self, physique: Physique, mesh: BodyMesh) -> Figure:
        coverages, eases = [], []
        for layer, points in mesh.shells.items():
            blank = points.x.new_zeros(len(physique.vertices), len(points.x))
            coverage, ease = self._cut(layer, points)
            coverages.append(blank + coverage)
            eases.append(blank + ease)
        vertices = physique.vertices + torch.cat(eases, 1)[..., None] * mesh.rest_normals
        vertices[:, mesh.layer == Layer.SKIRT] *= self.skirt.spread(mesh.shells[Layer.SKIRT])
        coverage = torch.cat(coverages, 1).clamp(-COVERAGE_LIMIT, COVERAGE_LIMIT)
        return Figure(vertices, physique.pivots, coverage, physique.male, self.top.one_piece)

    def _cut(self, layer: Layer, points: RestPoints) -> tuple[Tensor | float, Tensor | float]:
        """One shell's coverage and ease, each broadcastable to [count, points]."""
        match layer:
            case Layer.SKIN:
                return self._bare_skin(points), 0.0
            case Layer.EYES:
                return 1.0, 0.0
            case Layer.SCALP:
                return self.scalp.coverage(points), self.scalp.ease(points, self.folds)
            case Layer.LONG_HAIR:
                return self.long_hair.coverage(points, self.scalp), self.long_hair.ease(points)
            case Layer.TOP:
                outside_jacket = TOP_OVERLAP - self.jacket.coverage(points)
                return intersection(self.top.coverage(points), outside_jacket), self.top.ease(points, self.folds)
            case Layer.JACKET:
                return self.jacket.coverage(points), self.top.ease(points, self.folds) + self.jacket.standoff
            case Layer.TROUSERS:
                return self.trousers.coverage(points), self.trousers.ease(points, self.folds)
            case Layer.SKIRT:
                return self.skirt.coverage(points), SKIRT_EASE
            case Layer.SHOES:
                return self.shoes.coverage(points), SHOE_EASE

    def _bare_skin(self, points: RestPoints) -> Tensor:
        # Legs show further up a skirt than up trousers, and feet hardly at all inside shoes. Hands are never in it.
        in_skirt = intersection(self.skirt.coverage(points) - 0.2, SKIRT_WAIST_Y - points.y) - 20 * points.arm
        in_shoes = self.shoes.coverage(points) + 0.3
        clothed = union(self.top.coverage(points), self.trousers.coverage(points), in_skirt, in_shoes)
        return union(SKIN_OVERLAP - clothed, points.y - NECK_Y)
