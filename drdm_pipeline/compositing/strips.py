"""A limb laid out straight, at the result's resolution, ready to be bent into any pose. Widths are in torsos."""

from typing import NamedTuple

import cv2
import numpy as np

from ..conditioning.colours import LIT
from ..conditioning.lifting import LiftedLimb
from ..conditioning.outfit import Outfit
from ..people.limbs import STATIONS, at_stations
from ..people.masks import ramp
from .close_ups import CloseUps
from .layers import Painted, lit
from .surfaces import Places, cloth_of, skin_of

SPAN = float(STATIONS[-1] - STATIONS[0])
CAP, SKIN_FADE, HEM_CURVE = (-0.02, 0.28), 0.12, 0.03  # `along`; the first is where a shoulder rounds off
HEM_SHADOW, HEM_SHADOW_REACH = 0.25, 0.035
WRIST = (1.6, 2.0)  # `along`
CRISPNESS, MARGIN = 0.7, 4  # of an edge, in opacity for each pixel; and pixels round the limb


class Strip(NamedTuple):
    """Rows run over the `STATIONS`, and columns evenly `across`."""

    limb: Painted
    cloth: np.ndarray  # its opacity
    half_width: float
    wrist: np.ndarray  # the colour of its skin there, for a ready-made hand to match

    def read(self, picture: np.ndarray, along: np.ndarray, across: np.ndarray) -> np.ndarray:
        """One of its maps at these places."""
        rows, columns = np.subtract(self.cloth.shape, 1).tolist()
        x, y = (across + self.half_width) * (columns / self.half_width / 2), (along - STATIONS[0]) * (rows / SPAN)
        return cv2.remap(picture, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)


def _within(edges: np.ndarray, along: np.ndarray, across: np.ndarray, sharpness: float) -> tuple[Places, np.ndarray]:
    """Where each pixel lies between these `edges`, and its opacity."""
    inner, outer = (at_stations(edge, along) for edge in edges.T)
    rounding = np.sqrt(1 - (1 - ramp(along, CAP)) ** 2)
    inside = (outer - inner) / 2 * rounding - np.abs(across - (inner + outer) / 2)
    shares = ((across - inner) / np.maximum(outer - inner, 1e-3)).clip(0, 1)
    return Places(along, shares, sharpness), (inside * np.float32(CRISPNESS * sharpness) + rounding / 2).clip(0, 1)


def strip_of(lifted: LiftedLimb, outfit: Outfit, close_ups: CloseUps, sharpness: float) -> Strip:
    """`sharpness` is in pixels to a torso."""
    profile, length = lifted.profile, sum(map(abs, lifted.limb.bones)) / lifted.limb.torso
    half_width = profile.half_width + MARGIN / sharpness
    rows, columns = (max(round(span * sharpness), 8) for span in (length * SPAN / 2, 2 * half_width))
    along = np.linspace(STATIONS[0], STATIONS[-1], rows, dtype=np.float32)[:, None]
    across = np.linspace(-half_width, half_width, columns, dtype=np.float32)

    places, opacity = _within(profile.skin, along, across, sharpness)
    pixels, copied = skin_of(outfit, lifted.piece, close_ups, places)
    rows_of_wrist = slice(*np.searchsorted(along[:, 0], WRIST))
    wrist = np.percentile(pixels[rows_of_wrist, columns // 2], LIT, axis=0)
    limb = Painted(pixels, opacity * ramp(along, (profile.end, profile.end - SKIN_FADE)), copied)
    if not profile.has_cloth:
        return Strip(limb, np.zeros_like(opacity), half_width, wrist)

    places, opacity = _within(profile.cloth, along, across, sharpness)
    (inner, outer), shares = profile.hem, places.shares
    hem = inner + (outer - inner) * shares + HEM_CURVE * (4 * shares * (1 - shares) - 0.7)
    past_hem = ((along - hem) * (rows / SPAN)).astype(np.float32)
    pixels[:] = lit(pixels, 1 - HEM_SHADOW * ramp(past_hem, (HEM_SHADOW_REACH * sharpness, 0)) ** 2)
    limb.body[past_hem < -2] = 0
    opacity *= (0.5 - CRISPNESS * past_hem).clip(0, 1)
    total = 0.0
    for source, share in zip(outfit.sources, outfit.shares[:, lifted.cloth].tolist(), strict=True):
        if share:
            total += share
            colours, copied = cloth_of(source, lifted.piece, lifted.cloth, close_ups, places)
            limb.lay_over(np.s_[:, :], colours, opacity * (share / total), copied)
    return Strip(limb, opacity, half_width, wrist)
