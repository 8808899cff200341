"""Hairstyles: a cap on the scalp, and for some a curtain of long hair round it.

Fields are [count, 1]; coverage and ease are [count, points], as for garments.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from .body import RestPoints
from .coverage import intersection, only_if, union
from .dice import Dice
from .garments import Folds

LONG_HAIR_SHARE_OF_WOMEN = 0.8
LONG_HAIR_SHARE_OF_MEN = 0.08


@dataclass(frozen=True)
class Scalp:
    hairline_y: Tensor
    hairline_arch: Tensor
    parting_x: Tensor
    thickness: Tensor

    @classmethod
    def draw(cls, dice: Dice) -> "Scalp":
        open_forehead, fringe = dice.uniform(7.75, 8.0), dice.uniform(7.45, 7.6)
        return cls(
            hairline_y=dice.either(0.8, open_forehead, fringe),
            hairline_arch=dice.uniform(0.3, 1.1),
            parting_x=dice.uniform(-0.25, 0.25),
            thickness=dice.uniform(0.07, 0.24),
        )

    def above_forehead(self, points: RestPoints) -> Tensor:
        return points.y - self.hairline_y + self.hairline_arch * (points.x - self.parting_x) ** 2

    def coverage(self, points: RestPoints) -> Tensor:
        temple_y = 7.35 + 1.6 * (points.z - 0.7).relu()
        nape_y = 6.55 + 1.4 * (points.z + 0.3).relu()
        before_ears = points.z > 0.25
        return union(self.above_forehead(points), points.y - torch.where(before_ears, temple_y, nape_y))

    def ease(self, points: RestPoints, folds: Folds) -> Tensor:
        thinning_at_hairline = 0.4 + self.coverage(points).clamp(0, 0.6)
        return self.thickness * thinning_at_hairline + 0.02 * folds.at(points)


@dataclass(frozen=True)
class LongHair:
    worn: Tensor
    back_end_y: Tensor
    left_end_y: Tensor
    right_end_y: Tensor
    strand_frequency: Tensor
    raggedness: Tensor
    lock_frequency: Tensor
    opening_half_width: Tensor
    opening_z: Tensor
    volume: Tensor
    wave_height: Tensor
    wave_frequency: Tensor

    @classmethod
    def draw(cls, dice: Dice, male: Tensor) -> "LongHair":
        return cls(
            worn=torch.where(male, dice.chance(LONG_HAIR_SHARE_OF_MEN), dice.chance(LONG_HAIR_SHARE_OF_WOMEN)),
            back_end_y=dice.uniform(3.2, 6.3),
            left_end_y=dice.uniform(3.4, 6.8),
            right_end_y=dice.uniform(3.4, 6.8),
            strand_frequency=dice.uniform(14, 25),
            raggedness=dice.uniform(0.05, 0.3),
            lock_frequency=dice.uniform(3, 8),
            opening_half_width=dice.uniform(0.55, 0.75),
            opening_z=dice.uniform(0.2, 0.6),
            volume=dice.uniform(-0.02, 0.22),
            wave_height=dice.uniform(0, 0.09),
            wave_frequency=dice.uniform(3, 7),
        )

    def coverage(self, points: RestPoints, scalp: Scalp) -> Tensor:
        x, y, z = points.x, points.y, points.z
        front_end_y = torch.where(x > 0, self.left_end_y, self.right_end_y)
        end_y = torch.lerp(self.back_end_y, front_end_y, points.frontness)
        tips = self.raggedness * (x * self.strand_frequency + 17 * z).sin() + 0.2 * (x * self.lock_frequency).sin()
        clear_of_face = union(scalp.above_forehead(points), x.abs() - self.opening_half_width, self.opening_z - z)
        return only_if(self.worn, intersection(y - end_y + tips, clear_of_face))

    def ease(self, points: RestPoints) -> Tensor:
        waves = self.wave_height * (points.y * self.wave_frequency + 2 * points.x).sin()
        return self.volume + waves * (points.y < 7.5)
