"""Dressing a physique: choose garments and hair, cut them from their shells and stand them off the body."""

from dataclasses import dataclass, replace
from enum import IntEnum

import torch
from torch import Tensor

from ..people.parts import Part
from .accessories import Bag, Bun, Collar, Hat
from .body import SHELLS, BodyMesh, Layer, Physique, RestPoints
from .coverage import COVERAGE_LIMIT, intersection, only_if, union
from .dice import Dice
from .extras import Extras
from .garments import Folds, Jacket, Shoes, Skirt, Tails, Top, Trousers
from .hair import LongHair, Scalp
from .props import Prop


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

SHELL_PARTS = {
    Layer.SKIN: Part.FACE,
    Layer.EYES: Part.FACE,
    Layer.SCALP: Part.HAIR,
    Layer.LONG_HAIR: Part.HAIR,
    Layer.TOP: Part.UPPER,
    Layer.JACKET: Part.UPPER,
    Layer.TROUSERS: Part.LOWER,
    Layer.SKIRT: Part.LOWER,
    Layer.SHOES: Part.SHOES,
    Prop.TAILS: Part.UPPER,
    Prop.COLLAR: Part.UPPER,
    Prop.HAT: Part.HAIR,
    Prop.BUN: Part.HAIR,
    Prop.SHOULDER_BAG: Part.LOWER,
    Prop.HAND_BAG: Part.LOWER,
}
HANGING_HAND_Y = -0.8


@dataclass(frozen=True)
class Figure:
    """Dressed people at rest.

    vertices   [count, vertices, 3]
    pivots     [count, 28, 3]
    coverage   [count, vertices]  positive where the mesh is drawn
    parts      [count, shells]    the `Part` that each shell counts as
    skirted    [count, 1]         cloth spans both legs
    carrying   [count, 1]         the sign of the side whose hand holds a bag, or 0
    """

    vertices: Tensor
    pivots: Tensor
    coverage: Tensor
    parts: Tensor
    skirted: Tensor
    carrying: Tensor


def _whole(worn: Tensor) -> Tensor:
    return only_if(worn, worn * COVERAGE_LIMIT)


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
    tails: Tails
    tights: Tensor  # the trousers are these, under a skirt
    collar: Collar
    hat: Hat
    bun: Bun
    shoulder_bag: Bag
    hand_bag: Bag

    @classmethod
    def draw(cls, dice: Dice, extras: Extras, male: Tensor) -> "Outfit":
        """Plain clothes with accessories. `restyled` goes on from here."""
        style = torch.where(male, Style.TROUSERS, dice.choose(WOMENS_STYLE_ODDS))
        skirted = (style == Style.SKIRT) | (style == Style.DRESS)
        top = Top.draw(dice, one_piece=(style == Style.DRESS) | (style == Style.JUMPSUIT))
        hat, nobody = Hat.draw(extras), torch.zeros_like(male)
        return cls(
            top=top,
            jacket=Jacket.draw(dice),
            trousers=Trousers.draw(dice, worn=~skirted, top=top),
            skirt=Skirt.draw(dice, worn=skirted),
            shoes=Shoes.draw(dice),
            scalp=Scalp.draw(dice),
            long_hair=LongHair.draw(dice, male),
            folds=Folds.draw(dice),
            tails=Tails.draw(extras, coat=nobody, tunic=nobody),
            tights=nobody,
            collar=Collar.draw(extras),
            hat=hat,
            bun=Bun.draw(extras, hat),
            shoulder_bag=Bag.draw_on_strap(extras),
            hand_bag=Bag.draw_in_hand(extras),
        )

    def dress(self, physique: Physique, mesh: BodyMesh) -> Figure:
        coverages, eases = [], []
        for layer, points in mesh.shells.items():
            blank = points.x.new_zeros(len(physique.vertices), len(points.x))
            coverage, ease = self._cut(layer, points)
            coverages.append(blank + coverage)
            eases.append(blank + ease)
        vertices = physique.vertices + torch.cat(eases, 1)[..., None] * mesh.rest_normals
        self._shape(dict(zip(SHELLS, vertices.split([ease.shape[1] for ease in eases], 1), strict=True)), mesh)
        coverage = torch.cat(coverages, 1).clamp(-COVERAGE_LIMIT, COVERAGE_LIMIT)
        skirted, carrying = self.skirt.worn | self.tails.worn, self.hand_bag.worn * self.hand_bag.side
        return Figure(vertices, physique.pivots, coverage, self._parts(), skirted, carrying)

    def _shape(self, vertices: dict[Layer | Prop, Tensor], mesh: BodyMesh) -> None:
        """Move, in place, the shells that do more than stand off the body."""
        points, skirt = mesh.shells, self.skirt
        vertices[Layer.SKIRT] *= skirt.spread(points[Layer.SKIRT])
        over_skirt = torch.maximum(self.tails.flare, skirt.worn * (skirt.flare + skirt.pleat_depth))
        tails = replace(skirt, flare=over_skirt, pleat_depth=skirt.pleat_depth / 2)
        vertices[Prop.TAILS] *= tails.spread(points[Prop.TAILS])
        vertices[Prop.HAT] += self.hat.shift(points[Prop.HAT])
        vertices[Prop.BUN] += self.bun.shift(points[Prop.BUN])
        for prop, bag in ((Prop.SHOULDER_BAG, self.shoulder_bag), (Prop.HAND_BAG, self.hand_bag)):
            vertices[prop] += bag.shift(points[prop], in_hand=prop == Prop.HAND_BAG)
            vertices[prop][..., 0] *= bag.side

    def _parts(self) -> Tensor:
        """All of a dress or jumpsuit is `UPPER`, and a bag counts as the garment that it hangs against."""
        one_piece = self.top.one_piece
        hem_y = self.top.hem_y
        for outer in (self.jacket, self.tails):
            hem_y = torch.where(outer.worn, torch.minimum(hem_y, outer.hem_y), hem_y)
        is_upper = {
            Layer.TROUSERS: one_piece & ~self.tights,
            Layer.SKIRT: one_piece,
            Prop.SHOULDER_BAG: one_piece | (self.shoulder_bag.centre[:, 1:2] > hem_y),
            Prop.HAND_BAG: one_piece | (HANGING_HAND_Y - self.hand_bag.radii[:, 1:2] > hem_y),
        }
        nobody = torch.zeros_like(one_piece)
        return torch.cat([torch.where(is_upper.get(each, nobody), Part.UPPER, SHELL_PARTS[each]) for each in SHELLS], 1)

    def _cut(self, layer: Layer | Prop, points: RestPoints) -> tuple[Tensor | float, Tensor | float]:
        """One shell's coverage and ease, each broadcastable to [count, points]."""
        match layer:
            case Layer.SKIN:
                return self._bare_skin(points), 0.0
            case Layer.EYES:
                return 1.0, 0.0
            case Layer.SCALP:
                coverage = intersection(self.scalp.coverage(points), self.hat.hair_room(points))
                return coverage, self.scalp.ease(points, self.folds)
            case Layer.LONG_HAIR:
                coverage = intersection(self.long_hair.coverage(points, self.scalp), self.hat.hair_room(points))
                return coverage, self.long_hair.ease(points)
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
            case Prop.TAILS:
                ease = self.top.ease(points, self.folds) + self.jacket.standoff * self.jacket.worn
                return self.tails.coverage(points, self.jacket), ease
            case Prop.COLLAR:
                return self.collar.coverage(points), self.collar.ease(points)
            case Prop.HAT:
                return _whole(self.hat.worn), 0.0
            case Prop.BUN:
                return _whole(self.bun.worn), 0.0
            case Prop.SHOULDER_BAG:
                return _whole(self.shoulder_bag.worn), 0.0
            case Prop.HAND_BAG:
                return _whole(self.hand_bag.worn), 0.0

    def _bare_skin(self, points: RestPoints) -> Tensor:
        # Legs show further up a skirt than up trousers, and feet hardly at all inside shoes.
        in_skirt = intersection(self.skirt.coverage(points) - 0.2, SKIRT_WAIST_Y - points.y)
        # Hands hang below the waist, but are in neither.
        in_legwear = union(self.trousers.coverage(points), in_skirt) - 20 * points.arm
        in_shoes = self.shoes.coverage(points) + 0.3
        clothed = union(self.top.coverage(points), in_legwear, in_shoes)
        return union(SKIN_OVERLAP - clothed, points.y - NECK_Y)
