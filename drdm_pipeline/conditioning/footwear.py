"""Putting a donor's shoes on as overlays, one a foot. Layouts hold `Part` values, and lengths are in torsos."""

from typing import NamedTuple

import numpy as np

from ..people.anatomy import size_ratio
from ..people.limbs import Limb
from ..people.masks import grown, is_any, joined_to, largest_piece, opened, shrunk
from ..people.parts import GARMENTS, Part
from ..people.resampling import seen_along
from ..people.rig import ARMS, LEGS, OTHER, Piece, Rig
from .cutting import Figure
from .overlays import Dressed, Overlay
from .source import Source

UPRIGHT = 0.7  # the cosine of a shin's lean
# Heights below the ankle's keypoint: from where a foot counts, and where the ankle's middle is measured.
INSTEP, ANKLE = -0.08, (-0.12, 0.0)
FOOT_REACH, ANKLE_REACH, SHAFT_RADIUS, SPUR = 0.6, 0.2, 0.13, 0.035
MOST_SHIFT, MOST_DROP = 0.08, 0.12  # of an ankle from its keypoint: sideways, and so that the sole meets the ground
LEAST_FOOT = 0.015  # square torsos
BOOT_TOP, SHIN_END = 1.1, 2.05  # `along`
SHIN_RADII, TROUSER_EASE = ((1.3, 1.9), (0.115, 0.065)), 0.035  # `along`, and the radius there of a leg in a boot
ABOVE_SHOE = 0.1
TOES_IN = 1.5  # what a pixel on the other foot's side costs, against one on the old shoe


class Foot(NamedTuple):
    """In the pixels of its `mask`, which takes in a boot's shaft."""

    mask: np.ndarray
    ankle: complex
    lean: float  # of the shin: pixels to the right for each one down
    sole: float  # how far it lies below the ankle


def _foot(figure: Figure, leg: Piece, region: np.ndarray) -> Foot | None:
    rig, limb, mine = figure.rig, Limb.of(figure.rig, leg), figure.owners == leg
    offsets = (rig.pixels - np.complex64(limb.end)) / rig.torso
    own = region & is_any(figure.parsing, (Part.SHOES, Part.LEGS)) & (offsets.imag > INSTEP)
    own &= np.abs(offsets) < FOOT_REACH
    if own.sum() < LEAST_FOOT * rig.torso**2 or limb.headings[1].imag < UPRIGHT:
        return None
    ankle = mine & (np.abs(offsets.real) < ANKLE_REACH) & (offsets.imag > ANKLE[0]) & (offsets.imag < ANKLE[1])
    shift = float(np.median(offsets.real[ankle]).clip(-MOST_SHIFT, MOST_SHIFT)) * rig.torso if ankle.any() else 0.0
    along, across = limb.locate(rig.pixels - np.complex64(shift))
    shaft = mine & (figure.parsing == Part.SHOES) & (along > BOOT_TOP) & (np.abs(across) < SHAFT_RADIUS)
    mask = joined_to(own | shaft, own)
    if (figure.owners[grown(mask, 1.5)] == OTHER[leg]).any():  # the rest is of the other foot
        mask = largest_piece(opened(mask, SPUR * rig.torso))
    lean, sole = limb.bones[1].real / limb.bones[1].imag, float(np.percentile(offsets.imag[own], 99))
    return Foot(mask, limb.end + shift, lean, sole * rig.torso) if mask.any() else None


def _on_offer(source: Source) -> list[Foot]:
    tips = {tip.piece: tip for leg in LEGS if (tip := source.limbs.tip(leg))}
    feet = [foot for leg, tip in tips.items() if (foot := _foot(source.figure, leg, tip.region))]
    if len(feet) == 2 and (grown(feet[0].mask, 2) & feet[1].mask).any():  # one may hide some of the other
        return [max(feet, key=lambda foot: foot.mask.sum())]
    return feet


def _flow(donor: Foot, wearer: Foot, rig: Rig, zoom: float, side: int) -> np.ndarray:
    """The shoe stands where the old one did, and its shaft leans with the shin. A `side` of -1 mirrors it."""
    drop = np.clip(wearer.sole - donor.sole / zoom, -MOST_DROP * rig.torso, MOST_DROP * rig.torso)
    offsets = rig.pixels - np.complex64(wearer.ankle + 1j * drop)
    sideways = side * offsets.real + (donor.lean - side * wearer.lean) * offsets.imag.clip(None, 0)
    return (donor.ankle + zoom * (sideways + 1j * offsets.imag)).astype(np.complex64)


def _best_fit(donors: list[Foot], wearer: Foot, other: Foot, rig: Rig, zoom: float) -> tuple[np.ndarray, np.ndarray]:
    """The flow and the mask of whichever shoe, mirrored or not, points most as the `wearer` foot does."""
    below, middle = rig.pixels.imag > wearer.ankle.imag, (wearer.ankle + other.ankle).real / 2
    beyond = ((rig.pixels.real - middle) * (wearer.ankle.real - middle) < 0) & ~wearer.mask

    def overlap(shape: np.ndarray) -> float:
        shared = (shape & wearer.mask & below).sum() - TOES_IN * (shape & beyond).sum()
        return float(shared / max(((shape | wearer.mask) & below).sum(), 1))

    flows = [(_flow(donor, wearer, rig, zoom, side), donor.mask) for donor in donors for side in (1, -1)]
    return max(((points, seen_along(points, mask)) for points, mask in flows), key=lambda fit: overlap(fit[1]))


def _shin(figure: Figure, leg: Piece, foot: Foot, shape: np.ndarray) -> np.ndarray:
    """A layout of what is left of that leg where its `foot` was: it goes on as it is above, into the new `shape`."""
    rig, layout, mine = figure.rig, figure.parsing, figure.owners == leg
    old = mine & (layout == Part.SHOES) | foot.mask
    above = layout[mine & ~old & grown(old, ABOVE_SHOE * rig.torso)]
    part = Part.LOWER if (above == Part.LOWER).sum() > (above == Part.LEGS).sum() else Part.LEGS
    along, across = Limb.of(rig, leg)._replace(end=foot.ankle).locate(rig.pixels)
    inside = (np.abs(across) < np.interp(along, *SHIN_RADII) + TROUSER_EASE * (part == Part.LOWER)) & (along < SHIN_END)
    in_shoe = np.maximum.accumulate(shrunk(shape, 2).any(1))[:, None]
    return np.uint8(part) * (old & inside & ~in_shoe)


def shod(layout: np.ndarray, source: Source, rig: Rig) -> Dressed | None:
    """`layout` in the shoes of `source`; None unless one of those shows whole, and all the shins stand."""
    figure, donors = Figure(layout, rig, lacks=ARMS), _on_offer(source)
    feet = {leg: foot for leg in LEGS if (foot := _foot(figure, leg, figure.owners == leg))}
    if not donors or len(feet) < len(LEGS):
        return None
    zoom, overlays = size_ratio(source.zones.pose, rig.zones.pose), []
    layout = layout * ~np.any([layout == Part.SHOES, *(foot.mask for foot in feet.values())], 0)
    for leg in sorted(LEGS, key=lambda each: feet[each].ankle.imag + feet[each].sole):
        points, shape = _best_fit(donors, feet[leg], feet[OTHER[leg]], rig, zoom)
        layout = np.where(layout == Part.BACKGROUND, _shin(figure, leg, feet[leg], shape), layout)
        donor = seen_along(points, source.parsing)
        new = shape & (donor == Part.LEGS) | shrunk(shape, 1) & (donor == Part.SHOES)
        layout = np.where(new & ~is_any(layout, GARMENTS), donor, layout)
        overlays.append(Overlay(Part.SHOES, source, points, grown(shape, 1.5), np.zeros_like(shape)))
    return Dressed(layout, overlays)
