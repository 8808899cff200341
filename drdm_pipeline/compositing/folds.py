"""Ready-made light on cloth that no photo shows. It is always the same, so that a sequence does not flicker."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..people.anatomy import from_behind
from ..people.limbs import STATIONS
from ..people.masks import ramp
from ..people.rig import Piece
from ..people.zones import SEAT, BodyZones

TUBE_SHAPE, TUBE_WIDTH = (300, 40), 0.3  # pixels; and against a bone's length
TUBE_LIGHT = (1.08, 0.78)  # down its middle, and at its edges
USUAL = 80  # the percentile of contrast past which it is not the weave
EVEN_BAND = 0.16  # torsos; a narrower one, repeated, would make a pattern of its own
CONTRAST, SHEEN = 0.4, 18.0  # of light, as a share of the cloth's level; and levels, since it shows on even black cloth
SEAM_SHADE, SEAM_WIDTH, CROTCH_RADIUS = 0.25, 0.012, 0.09  # the last two in torsos


class Crease(NamedTuple):
    """Lit on one side and dark on the other."""

    middle: complex
    slant: float  # radians from straight across
    length: float
    width: float
    depth: float

    def light_at(self, places: np.ndarray) -> np.ndarray:
        local = (places - self.middle) * np.complex64(np.exp(-1j * self.slant))
        over = local.imag / self.width
        return -self.depth * over * np.exp((1 - over**2 - (local.real / self.length) ** 2) / 2)


class Bunch(NamedTuple):
    """Creases that slant to either side in turn. Lengths are in bones."""

    number: int
    along: tuple[float, float]
    slant: tuple[float, float]
    size: tuple[float, float, float]  # as in `Crease`


BUNCHES = (
    Bunch(9, (0.2, 1.8), (1.25, 1.5), (0.25, 0.02, 0.09)),  # hanging
    Bunch(7, (0.85, 1.25), (0.2, 0.8), (0.07, 0.014, 0.14)),  # at the knee or elbow
    Bunch(7, (1.68, 1.98), (0.25, 0.7), (0.08, 0.014, 0.2)),  # at the cuff
    Bunch(4, (0.3, 0.65), (0.2, 0.7), (0.08, 0.014, 0.1)),  # at the root
)
# In torsos, as across + i depth.
FLY = Crease(0.06 + 1j, np.pi / 2, 0.12, 0.01, 0.15)
POCKET_AND_LAP = (
    Crease(0.26 + 0.97j, 0.75, 0.06, 0.01, 0.2),
    Crease(0.13 + 1.17j, -0.45, 0.07, 0.014, 0.12),
    Crease(0.16 + 1.25j, -0.15, 0.07, 0.014, 0.12),
)


@cache
def tube_light(piece: Piece) -> np.ndarray:
    """On a sleeve or trouser leg. Rows run over the `STATIONS`, and columns from edge to edge."""
    along, across = np.linspace(STATIONS[0], STATIONS[-1], TUBE_SHAPE[0])[:, None], np.linspace(-1, 1, TUBE_SHAPE[1])
    places, random, light = across * TUBE_WIDTH / 2 + 1j * along, np.random.default_rng(piece), np.ones(TUBE_SHAPE)
    for bunch in BUNCHES:
        for number, level in enumerate(np.linspace(*bunch.along, bunch.number)):
            middle = random.uniform(-0.4, 0.4) * TUBE_WIDTH + 1j * level
            slant, scale = (-1) ** number * random.uniform(*bunch.slant), random.uniform(0.6, 1.3)
            light += Crease(middle, slant, *np.multiply(bunch.size, scale)).light_at(places)
    return (light * np.interp(across**2, (0, 1), TUBE_LIGHT)).astype(np.float32)


def trouser_light(zones: BodyZones, cells: tuple[slice, slice]) -> np.ndarray:
    """On those `cells` of the hips: a seam down the middle and, in front, a fly, pockets and the lap's creases."""
    across, depth = zones.across[cells], zones.depth[cells]
    either_side = np.abs(across) + 1j * depth
    seam = np.exp(-((across / SEAM_WIDTH) ** 2)) + np.exp(-((np.abs(either_side - 1j * SEAT) / CROTCH_RADIUS) ** 2))
    light = 1 - SEAM_SHADE * seam * ramp(depth, (SEAT + 0.15, SEAT))
    if not from_behind(zones.pose):
        light += FLY.light_at(across + 1j * depth) + sum(each.light_at(either_side) for each in POCKET_AND_LAP)
    return light.astype(np.float32)


def as_weave(detail: np.ndarray, band: float) -> np.ndarray:
    """What a `band` of cloth adds to its colour, [height, width, 3], less the creases and pockets in it."""
    usual = np.percentile(np.abs(detail[::3, ::3]), USUAL)
    return detail.clip(-usual, usual) * np.float32(min(band / EVEN_BAND, 1))


def under_light(cloth: np.ndarray, light: np.ndarray) -> np.ndarray:
    """float32 [height, width, 3] in levels, to uint8."""
    lifted = cloth.clip(0) + SHEEN
    level = np.maximum(np.maximum(lifted[..., 0], lifted[..., 1]), lifted[..., 2])
    gain = 1 + (light - 1) * (CONTRAST + 2 * SHEEN / level)
    return (lifted * gain[..., None] - SHEEN).clip(0, 255).astype(np.uint8)
