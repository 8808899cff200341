"""What the legs do when they are not simply standing: walking, sport and sitting."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from .extras import Extras
from .skeleton import Side

STANCE_SHARE = 0.35
JITTER = 0.1

Direction = tuple[float, float, float]  # (outward, up, forward) from the pelvis


class Legs(NamedTuple):
    """A thigh's and a calf's direction for each leg. A skirt or a coat would stretch like a tent if it is `wide`."""

    odds: float
    leading: tuple[Direction, Direction]
    trailing: tuple[Direction, Direction]
    stoop: float = 0.0  # radians forward
    wide: bool = True


_STRAIGHT = ((0.02, -1, 0), (0, -1, -0.05))
_SITTING = ((0.15, -0.08, 1), (0, -1, 0))
_SQUATTING = ((0.45, -0.15, 1), (-0.05, -1, -0.55))
_FOLDED = ((0.9, -0.05, 0.8), (-1, -0.3, -0.15))
_ASTRIDE = ((0.42, -1, 0.05), (0.35, -1, 0))
STANCES = {
    "walking": Legs(5, ((0, -1, 0.4), (-0.04, -1, 0.2)), ((0, -1, -0.2), (-0.04, -1, -0.6)), wide=False),
    "ankles crossed": Legs(2, ((-0.17, -1, 0.2), (-0.28, -1, 0)), ((-0.08, -1, 0), (-0.1, -1, -0.1)), wide=False),
    "on a chair": Legs(2.5, _SITTING, _SITTING, stoop=0.1, wide=False),
    "knees crossed": Legs(1, ((-0.3, 0.2, 1), (-0.2, -1, 0.4)), ((-0.05, -0.1, 1), (0, -1, 0))),
    "on the floor": Legs(1, _FOLDED, _FOLDED, stoop=0.15),
    "running": Legs(2, ((0, -0.7, 1), (0, -1, -0.3)), ((0, -1, -0.4), (0, -0.2, -1)), stoop=0.2),
    "lunging": Legs(1.5, ((0.1, -0.3, 1), (0, -1, -0.1)), ((0.1, -1, -0.6), (0, -0.5, -1)), stoop=0.1),
    "side lunge": Legs(1, ((1, -0.5, 0.3), (0, -1, 0)), ((0.8, -1, 0), (0.8, -1, 0))),
    "squatting": Legs(1.5, _SQUATTING, _SQUATTING, stoop=0.5),
    "kneeling": Legs(1, _SITTING, ((0.05, -1, 0), (0, 0, -1))),
    "astride": Legs(2, _ASTRIDE, _ASTRIDE),
    "kicking": Legs(1, ((0.8, -0.2, 0.7), (0.8, -0.3, 0.7)), _STRAIGHT, stoop=-0.1),
    "on one leg": Legs(1, ((0.8, -0.6, 0.4), (-1, -0.5, -0.2)), _STRAIGHT),
}


@dataclass(frozen=True)
class Stance:
    """`directions` is [count, (leading, trailing), (thigh, calf), 3], and the rest [count, 1]."""

    taken: Tensor
    leading_sign: Tensor
    directions: Tensor
    stoop: Tensor

    @classmethod
    def draw(cls, extras: Extras, skirted: Tensor) -> "Stance":
        table = list(STANCES.values())
        narrow = extras.choose([legs.odds * (not legs.wide) for legs in table])
        index = torch.where(skirted, narrow, extras.choose([legs.odds for legs in table]))
        directions = torch.tensor([(legs.leading, legs.trailing) for legs in table], device=extras.device)[index[:, 0]]
        taken = extras.granted(STANCE_SHARE)
        return cls(
            taken=taken,
            leading_sign=extras.either(0.5, 1, -1),
            directions=directions + extras.normal(JITTER, channels=12).view_as(directions),
            stoop=taken * (extras.constant([legs.stoop for legs in table])[index] + extras.normal(JITTER)),
        )

    def leg(self, side: Side, thigh: Tensor, calf: Tensor) -> tuple[Tensor, Tensor]:
        """This side's directions, [count, 3] each: the given ones for those who just stand."""
        leads = (self.leading_sign == side.sign)[..., None]
        own = torch.where(leads, self.directions[:, 0], self.directions[:, 1])
        return torch.where(self.taken, own[:, 0], thigh), torch.where(self.taken, own[:, 1], calf)
