"""Framing a posed figure, and projecting it to pixels. The camera looks down the z axis from its positive end."""

from dataclasses import dataclass
from enum import IntEnum

import torch
from torch import Tensor

from .dice import Dice
from .extras import Extras
from .skeleton import Bone


class Framing(IntEnum):
    FULL_BODY = 0
    UPPER_BODY = 1
    LOWER_BODY = 2
    PORTRAIT = 3
    DISTANT = 4


FRAMING_ODDS = (0.42, 0.5, 0.08)
EXTRA_FRAMING_SHARE = 0.35
EXTRA_FRAMING_ODDS = (0.6, 0, 0, 0.2, 0.2)
SAME_FRAMING_SHARE = 0.6
CROWN_ABOVE_HEAD_PIVOT = 1.75
SOLE_BELOW_ANKLE = 1.0
LEAST_DROP = 3.0  # from the pelvis to the foot of the frame, for someone on the floor


def draw_framings(dice: Dice, extras: Extras) -> tuple[Tensor, Tensor]:
    """`Framing` values, [count, 1], for the two views of a pair."""
    first = dice.choose(FRAMING_ODDS)
    second = dice.either(SAME_FRAMING_SHARE, first, dice.choose(FRAMING_ODDS))
    reframed, extra = extras.granted(EXTRA_FRAMING_SHARE), extras.choose(EXTRA_FRAMING_ODDS)
    return torch.where(reframed, extra, first), torch.where(reframed & extras.chance(SAME_FRAMING_SHARE), extra, second)


@dataclass(frozen=True)
class Camera:
    """Shows `span` [count, 1] of height round `centre` [count, 2], from `distance` [count, 1].

    `size` is the picture's (width, height). A wider picture shows more backdrop, not a wider person.
    """

    centre: Tensor
    span: Tensor
    distance: Tensor
    size: tuple[int, int]

    @classmethod
    def draw(cls, dice: Dice, extras: Extras, pivots: Tensor, framing: Tensor, size: tuple[int, int]) -> "Camera":
        """Frame the people whose posed `pivots` are [count, bones, 3]."""
        heights = pivots[..., 1]
        pelvis = heights[:, [Bone.PELVIS]]
        crown = heights[:, [Bone.HEAD]] + CROWN_ABOVE_HEAD_PIVOT
        sole = heights[:, [Bone.LEFT_FOOT, Bone.RIGHT_FOOT]].amin(1, keepdim=True) - SOLE_BELOW_ANKLE
        sole = torch.minimum(sole, pelvis - LEAST_DROP)

        headroom = dice.either(0.9, dice.uniform(-0.5, 0.9), dice.uniform(-1.4, 2.5))
        footroom = dice.uniform(0, 1.4)
        waist_cut = pelvis + dice.uniform(1.3, 3.5)
        thigh_cut = pelvis - dice.either(0.6, dice.uniform(0.5, 3), dice.uniform(-1.5, 6.5))
        top = torch.where(framing == Framing.LOWER_BODY, waist_cut, crown + headroom)
        bottom = torch.where(framing == Framing.UPPER_BODY, thigh_cut, sole - footroom)
        portrait = framing == Framing.PORTRAIT
        bottom = torch.where(portrait, crown - extras.uniform(4.5, 6.5), bottom)
        above, below, aside = (extras.uniform(0.3, 5, channels=3) * (framing == Framing.DISTANT)).split(1, 1)
        top, bottom = top + above, bottom - below

        span = top - bottom
        middle = torch.where(portrait, pivots[:, Bone.NECK, :1], pivots[:, Bone.MIDDLE_SPINE, :1])
        centre_x = middle + dice.normal(0.022) * span + aside * extras.uniform(-0.6, 0.6)
        return cls(torch.cat([centre_x, (top + bottom) / 2], 1), span, distance=dice.uniform(25, 70), size=size)

    def project(self, points: Tensor) -> Tensor:
        """[count, points, 3] to the same shape: x and y in pixels from the top left corner, and z unchanged."""
        width, height = self.size
        x, y, z = points.unbind(-1)
        zoom = height / self.span * self.distance / (self.distance - z)
        column = width / 2 + (x - self.centre[:, :1]) * zoom
        row = height / 2 - (y - self.centre[:, 1:]) * zoom
        return torch.stack([column, row, z], -1)
