"""The cut of each garment.

Fields are [count, 1]. `coverage` says where the garment is worn and `ease` how far it stands off the body;
both are [count, points].
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from .body import RestPoints
from .coverage import intersection, only_if, union
from .dice import Dice
from .extras import Extras

SHOULDER = (1.68, 5.25, 0.15)
COLLAR_Y = 6.0
ARMHOLE_Y = 4.45
SLEEVELESS = 0.25
# Hands hang level with the hips. Adding this along the arms keeps a hem from cutting the sleeves.
PAST_ANY_HEM = 10.0


def arm_reach(points: RestPoints) -> Tensor:
    """Distance down the arm: 0 on the torso, about 3 at the elbow and 5 at the wrist."""
    x, y, z = SHOULDER
    from_shoulder = ((points.x.abs() - x) ** 2 + (points.y - y) ** 2 + (points.z - z) ** 2).sqrt()
    return points.arm * (from_shoulder + 0.7)


def above_hem(points: RestPoints, hem_y: Tensor) -> Tensor:
    return points.y - hem_y + PAST_ANY_HEM * points.arm


def beside_opening(points: RestPoints, half_width: Tensor) -> Tensor:
    """Coverage for cloth that is open down the front."""
    closed_behind = 2 * (1 - points.frontness)
    return points.x.abs() - half_width + closed_behind


@dataclass(frozen=True)
class Folds:
    """Two crossed waves that rumple cloth and hair."""

    across: Tensor
    slant: Tensor
    down: Tensor

    @classmethod
    def draw(cls, dice: Dice) -> "Folds":
        return cls(across=dice.uniform(4, 9), slant=dice.uniform(-2, 2), down=dice.uniform(1, 4))

    def at(self, points: RestPoints) -> Tensor:
        x, y, z = points.x, points.y, points.z
        return (x * self.across + y * self.slant + 6 * z).sin() * (y * self.down + 2 * x).sin()


@dataclass(frozen=True)
class Neckline:
    """A superellipse hanging from the collar: `roundness` 2 is a scoop, and near 1 a V."""

    half_width: Tensor
    front_depth: Tensor
    back_depth: Tensor
    roundness: Tensor

    @classmethod
    def draw(cls, dice: Dice) -> "Neckline":
        return cls(
            half_width=dice.uniform(0.72, 1.2),
            front_depth=dice.either(0.45, dice.uniform(0.55, 0.9), dice.uniform(0.9, 1.8)),
            back_depth=dice.either(0.85, dice.uniform(0.2, 0.8), dice.uniform(1, 2.2)),
            roundness=dice.either(0.7, 2.0, 1.15),
        )

    def coverage(self, points: RestPoints) -> Tensor:
        across = points.x.abs() / self.half_width
        down = (COLLAR_Y - points.y).relu() / torch.lerp(self.back_depth, self.front_depth, points.frontness)
        return (across**self.roundness + down**self.roundness) ** (1 / self.roundness) - 1


@dataclass(frozen=True)
class Top:
    """A shirt, or the bodice of a dress or jumpsuit. Everyone wears one."""

    one_piece: Tensor
    hem_y: Tensor
    sleeve_length: Tensor
    strap_edge_x: Tensor
    neckline: Neckline
    looseness: Tensor
    sleeve_width: Tensor

    @classmethod
    def draw(cls, dice: Dice, one_piece: Tensor) -> "Top":
        short, three_quarter, long = dice.uniform(1.2, 2.7), dice.uniform(3.2, 4.3), dice.uniform(4.6, 5.1)
        sleeved = dice.either(0.45, short, dice.either(0.3, three_quarter, long))
        cropped, hip_length, bodice = dice.uniform(2, 3), dice.uniform(-0.4, 1.8), dice.uniform(0.9, 1.0)
        return cls(
            one_piece=one_piece,
            hem_y=torch.where(one_piece, bodice, dice.either(0.15, cropped, hip_length)),
            sleeve_length=dice.either(0.36, SLEEVELESS, sleeved),
            strap_edge_x=dice.uniform(0.95, 1.5),
            neckline=Neckline.draw(dice),
            looseness=dice.uniform() ** 1.3,
            sleeve_width=dice.uniform(0, 0.3),
        )

    def coverage(self, points: RestPoints) -> Tensor:
        inside_armholes = union(self.strap_edge_x - points.x.abs(), ARMHOLE_Y - points.y)
        return intersection(
            above_hem(points, self.hem_y),
            self.sleeve_length - arm_reach(points),
            self.neckline.coverage(points),
            torch.where(self.sleeve_length > SLEEVELESS, torch.inf, inside_armholes),
        )

    def ease(self, points: RestPoints, folds: Folds) -> Tensor:
        torso = 1 - points.arm
        # A loose top hangs straight from the chest, so it stands furthest off at the waist.
        waist = torso * (-(((points.y - 2.1) / 1.4) ** 2)).exp()
        slack = 0.06 + 0.38 * waist + self.sleeve_width * points.arm + 0.04 * folds.at(points)
        over_waistband = 0.1 * torso * (points.y < 2.3) * ~self.one_piece
        return 0.04 + self.looseness * slack + over_waistband


@dataclass(frozen=True)
class Jacket:
    """Worn `standoff` outside the top. With an opening below zero it is buttoned."""

    worn: Tensor
    hem_y: Tensor
    sleeve_length: Tensor
    opening_half_width: Tensor
    standoff: Tensor

    @classmethod
    def draw(cls, dice: Dice) -> "Jacket":
        long, short = dice.uniform(4, 5.1), dice.uniform(0.3, 2.5)
        return cls(
            worn=~dice.chance(0.8),
            hem_y=dice.uniform(-0.7, 2),
            sleeve_length=dice.either(0.85, long, short),
            opening_half_width=dice.uniform(0.15, 0.7),
            standoff=dice.uniform(0.08, 0.16),
        )

    def coverage(self, points: RestPoints) -> Tensor:
        lapel_spread = 0.15 * (points.y - 3.5).relu()
        cut = intersection(
            above_hem(points, self.hem_y),
            self.sleeve_length - arm_reach(points),
            beside_opening(points, self.opening_half_width + lapel_spread),
            COLLAR_Y - points.y,
        )
        return only_if(self.worn, cut)


@dataclass(frozen=True)
class Tails:
    """What hangs below the hips: it makes a jacket a coat, and a top a tunic."""

    worn: Tensor
    hem_y: Tensor
    flare: Tensor
    parting: Tensor  # how fast an open coat's fronts draw apart

    @classmethod
    def draw(cls, extras: Extras, coat: Tensor, tunic: Tensor) -> "Tails":
        return cls(
            worn=coat | tunic,
            hem_y=torch.where(coat, extras.uniform(-5.5, -1), extras.uniform(-2.2, -0.7)),
            flare=extras.uniform(-0.01, 0.07),
            parting=extras.uniform(0, 0.15),
        )

    def coverage(self, points: RestPoints, jacket: Jacket) -> Tensor:
        is_open = jacket.worn & (jacket.opening_half_width > 0)
        opening = torch.where(is_open, jacket.opening_half_width + self.parting * (1 - points.y).relu(), -1)
        return only_if(self.worn, intersection(points.y - self.hem_y, beside_opening(points, opening)))


@dataclass(frozen=True)
class Trousers:
    worn: Tensor
    waist_y: Tensor
    cuff_y: Tensor
    bagginess: Tensor

    @classmethod
    def draw(cls, dice: Dice, worn: Tensor, top: Top) -> "Trousers":
        full_length, shorts, capris = dice.uniform(-7.4, -6.2), dice.uniform(-1.8, -0.75), dice.uniform(-5, -2)
        under_the_top = top.hem_y.clamp(max=1.9) + 0.3  # only a cropped top leaves a gap
        return cls(
            worn=worn,
            waist_y=torch.maximum(dice.uniform(1.2, 2.2), under_the_top),
            cuff_y=dice.either(0.62, full_length, dice.either(0.7, shorts, capris)),
            bagginess=dice.uniform() ** 3,
        )

    def coverage(self, points: RestPoints) -> Tensor:
        return only_if(self.worn, intersection(self.waist_y - points.y, points.y - self.cuff_y))

    def ease(self, points: RestPoints, folds: Folds) -> Tensor:
        widening_to_cuff = (0.3 - points.y / 12).clamp(0, 0.6) * (points.y < 0.6)
        return 0.02 + self.bagginess * widening_to_cuff + 0.015 * folds.at(points)


@dataclass(frozen=True)
class Skirt:
    worn: Tensor
    hem_y: Tensor
    hem_wave_height: Tensor
    hem_wave_frequency: Tensor
    flare: Tensor
    pleat_depth: Tensor
    pleat_count: Tensor

    @classmethod
    def draw(cls, dice: Dice, worn: Tensor) -> "Skirt":
        short, long = dice.uniform(-2.8, -1.3), dice.uniform(-7.2, -2.8)
        return cls(
            worn=worn,
            hem_y=dice.either(0.6, short, long),
            hem_wave_height=dice.uniform(0, 0.25),
            hem_wave_frequency=dice.uniform(2, 5),
            flare=dice.uniform(-0.035, 0.12),
            pleat_depth=dice.uniform(0, 0.03),
            pleat_count=dice.uniform(7, 15).round(),
        )

    def coverage(self, points: RestPoints) -> Tensor:
        wave = self.hem_wave_height * (points.x * self.hem_wave_frequency + 3 * points.z).sin()
        return only_if(self.worn, points.y - self.hem_y - wave)

    def spread(self, points: RestPoints) -> Tensor:
        """Factors [count, points, 3] that widen the skirt below the hips, and round out its oval."""
        pleats = self.pleat_depth * (torch.atan2(points.x, points.z) * self.pleat_count).sin()
        growth = (1 - points.y).clamp(0, 5) * (self.flare + pleats)
        return 1 + growth[..., None] * growth.new_tensor([0.7, 0, 1.3])


@dataclass(frozen=True)
class Shoes:
    top_y: Tensor
    closed: Tensor

    @classmethod
    def draw(cls, dice: Dice) -> "Shoes":
        low, boots = dice.uniform(-7.7, -7.2), dice.uniform(-7, -4.4)
        return cls(top_y=dice.either(0.7, low, boots), closed=dice.chance(0.7))

    def coverage(self, points: RestPoints) -> Tensor:
        sandal_straps = (5 * points.z + 7 * points.y).sin()
        sole = 9 * (-8.03 - points.y)
        return intersection(self.top_y - points.y, union(sandal_straps + 3 * self.closed, sole))
