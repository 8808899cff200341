"""Hats, buns, collars and bags: who has one, and its shape.

Fields are [count, 1] unless they are (x, y, z). `shift` moves a prop's vertices at rest, and is [count, points, 3].
"""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from .body import RestPoints
from .coverage import intersection, only_if
from .extras import Extras
from .garments import beside_opening
from .props import BUN_CENTRE, HAND_BAG_CENTRE, HAT_BAND_Y, HAT_BRIM_DROP, HAT_CENTRE_Z, SHOULDER_BAG_CENTRE

HAT_SHARE, BUN_SHARE, COLLAR_SHARE, SHOULDER_BAG_SHARE, HAND_BAG_SHARE = 0.17, 0.22, 0.45, 0.2, 0.18
SCARF_SHARE = 0.2  # of collars
HAIR_UNDER_HAT = 0.15  # how far above the band hair is still drawn
GRIP_Y = 0.6  # a hand bag's top at rest: just under the pelvis's pivot, which skinning moves to the fingers


def _reshaped(points: RestPoints, unit_centre: tuple[float, float, float], centre: Tensor, radii: Tensor) -> Tensor:
    """The shift that takes a ball or box of radius one to this `centre` and these `radii`, [count, 3] each."""
    return (points.xyz - centre.new_tensor(unit_centre)) * radii[:, None] + centre[:, None] - points.xyz


@dataclass(frozen=True)
class Hat:
    """A brim makes it a sun hat or a fedora, a peak a cap, and neither a beanie."""

    worn: Tensor
    brim: Tensor
    peak: Tensor
    rise: Tensor
    tilt: Tensor

    @classmethod
    def draw(cls, extras: Extras) -> "Hat":
        brimmed = extras.chance(0.4)
        return cls(
            worn=extras.granted(HAT_SHARE),
            brim=brimmed * extras.uniform(0.3, 1.1),
            peak=(~brimmed & extras.chance(0.5)) * extras.uniform(0.5, 0.9),
            rise=extras.uniform(0, 0.5),
            tilt=extras.uniform(0.02, 0.25),
        )

    def _tipped_back(self, points: RestPoints) -> Tensor:
        return self.tilt * (points.z - HAT_CENTRE_Z)

    def hair_room(self, points: RestPoints) -> Tensor:
        """Coverage for hair, which must not poke through the crown."""
        below_band = HAT_BAND_Y + HAIR_UNDER_HAT + self._tipped_back(points) - points.y
        return torch.where(self.worn, below_band, torch.inf)

    def shift(self, points: RestPoints) -> Tensor:
        across, forward = F.normalize(torch.stack([points.x, points.z - HAT_CENTRE_Z]), dim=0)
        on_brim = (HAT_BAND_Y - points.y).relu() / HAT_BRIM_DROP
        up = self.rise * (points.y - HAT_BAND_Y).relu() + self._tipped_back(points)
        peak = self.peak * forward.relu()
        return torch.stack([on_brim * self.brim * across, up, on_brim * (self.brim * forward + peak)], -1)


@dataclass(frozen=True)
class Bun:
    """Hair tied in a topknot, a low bun or a ponytail."""

    worn: Tensor
    centre: Tensor
    radii: Tensor

    @classmethod
    def draw(cls, extras: Extras, hat: Hat) -> "Bun":
        topknot, low_bun, ponytail = (0, 8.55, 0.05), (0, 7.2, -0.7), (0, 6.45, -0.62)
        style = torch.where(hat.worn, 2, extras.choose((1, 1, 2)))[:, 0]
        centres = hat.rise.new_tensor([topknot, low_bun, ponytail])
        radii = hat.rise.new_tensor([(0.45, 0.4, 0.45), (0.45, 0.45, 0.4), (0.36, 1.4, 0.33)])
        centre = centres[style] + extras.normal(0.07, channels=3)
        return cls(extras.granted(BUN_SHARE), centre, radii[style] * extras.uniform(0.8, 1.25))

    def shift(self, points: RestPoints) -> Tensor:
        return _reshaped(points, BUN_CENTRE, self.centre, self.radii)


@dataclass(frozen=True)
class Collar:
    """A shirt's or coat's collar, a polo neck, a hood that hangs behind, or a scarf."""

    worn: Tensor
    scarf: Tensor
    top_y: Tensor
    opening_half_width: Tensor
    bulk: Tensor
    hood: Tensor

    @classmethod
    def draw(cls, extras: Extras) -> "Collar":
        scarf = extras.chance(SCARF_SHARE)
        return cls(
            worn=extras.granted(COLLAR_SHARE),
            scarf=scarf,
            top_y=extras.uniform(6.1, 6.55),
            opening_half_width=torch.where(scarf | extras.chance(0.3), -1, extras.uniform(0.1, 0.5)),
            bulk=torch.where(scarf, extras.uniform(0.2, 0.45), extras.uniform(0.02, 0.14)),
            hood=extras.chance(0.25) * extras.uniform(0.25, 0.55),
        )

    def coverage(self, points: RestPoints) -> Tensor:
        under_chin = self.top_y - 0.3 * points.z - points.y
        opening = self.opening_half_width * (points.y - 5.0)  # a V
        return only_if(self.worn, intersection(under_chin, beside_opening(points, opening)))

    def ease(self, points: RestPoints) -> Tensor:
        return (self.bulk + self.hood * (1 - points.frontness)) * (points.y - 5.0).clamp(0, 1) + 0.06


@dataclass(frozen=True)
class Bag:
    """`side` is the sign of x where it hangs. Its top is narrower than its bottom by `taper`."""

    worn: Tensor
    side: Tensor
    centre: Tensor
    radii: Tensor
    taper: Tensor

    @classmethod
    def _sized(cls, extras: Extras, share: float, most_size: float) -> tuple[Tensor, Tensor, Tensor]:
        """Who has one, on which side, and its radii: it faces sideways or forward."""
        size = extras.uniform(0.7, most_size)
        depth, height = size * extras.uniform(0.25, 0.55), size * extras.uniform(0.65, 1.1)
        radii = extras.either(0.5, torch.cat([depth, height, size], 1), torch.cat([size, height, depth], 1))
        return extras.granted(share), extras.either(0.5, 1.0, -1.0), radii

    @classmethod
    def draw_on_strap(cls, extras: Extras) -> "Bag":
        worn, side, radii = cls._sized(extras, SHOULDER_BAG_SHARE, most_size=1.3)
        faces_forward = radii[:, :1] > radii[:, 2:]
        beside = torch.cat([SHOULDER_BAG_CENTRE[0] + radii[:, :1], extras.normal(0.5)], 1)
        before = torch.cat([extras.uniform(0.9, 1.9), extras.either(0.7, 1.4 + radii[:, 2:], -0.9 - radii[:, 2:])], 1)
        x, z = torch.where(faces_forward, before, beside).split(1, 1)
        return cls(worn, side, torch.cat([x, extras.uniform(-0.5, 2.2), z], 1), radii, extras.uniform(0, 0.2))

    @classmethod
    def draw_in_hand(cls, extras: Extras) -> "Bag":
        worn, side, radii = cls._sized(extras, HAND_BAG_SHARE, most_size=1.8)
        centre = torch.cat([0.4 * radii[:, :1], GRIP_Y - radii[:, 1:2], 0.4 * radii[:, 2:]], 1)
        return cls(worn, side, centre, radii, extras.uniform(0, 0.3))

    def shift(self, points: RestPoints, *, in_hand: bool) -> Tensor:
        """On the left side: `Outfit.dress` mirrors it."""
        unit_centre = HAND_BAG_CENTRE if in_hand else SHOULDER_BAG_CENTRE
        offsets = points.xyz - points.x.new_tensor(unit_centre)
        narrowing = self.taper * (offsets[:, 1] + 1) / 2
        tapering = offsets * self.radii[:, None] * narrowing[..., None] * offsets.new_tensor([1, 0, 1])
        return _reshaped(points, unit_centre, self.centre, self.radii) - tapering
