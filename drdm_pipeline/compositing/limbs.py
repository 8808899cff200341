"""Painting arms and legs as layers of their own: the photo's cloth, skin and hand or shoe, bent to the pose."""

from collections.abc import Iterable

import cv2
import numpy as np

from ..conditioning.lifting import LiftedLimb
from ..conditioning.measuring import kind_of
from ..conditioning.outfit import Outfit
from ..conditioning.profiles import SKIN_END
from ..people.framing import Box, Window
from ..people.limbs import Limb
from ..people.masks import grown, ramp
from ..people.resampling import reproject, reproject_labels
from ..people.rig import ARMS
from .close_ups import CloseUps
from .layers import COARSE, SHADOW_REACH, Painted, lit, outline, shadow_of
from .shoulders import join_shoulder
from .strips import strip_of
from .tips import tip_picture

# `along`: past its join, where a limb casts a full shadow; and before it, where it shows off the body too.
CLEAR_OF_BODY, LEAD_IN = 0.4, (0.3, 0.1)
PAST_JOINT = (1.05, 1.3)  # `along`
LEAP = 0.4  # `along`, within three coarse pixels


def limb_box(lifted: LiftedLimb) -> Box:
    box = lifted.limb.box(lifted.profile.half_width + SHADOW_REACH)
    return box.union(lifted.tip.box) if lifted.tip else box


def _places(limb: Limb, place: Window) -> tuple[np.ndarray, np.ndarray]:
    """`along` and `across` for each pixel of `place`, enlarged from a coarse grid."""
    coarse = Window.covering(place.box.grown(COARSE * place.scale), COARSE * place.scale)
    rough = limb.locate(coarse.centres)
    along, across = (reproject(each, coarse, place) for each in rough)
    # Between the bones of a folded limb `along` leaps, and enlarging it would draw a line there.
    leaps = cv2.morphologyEx(rough[0], cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > LEAP
    rows, columns = np.nonzero(reproject_labels(leaps, coarse, place))
    points = complex(place.left, place.top) + (columns + 0.5 + 1j * (rows + 0.5)) * place.scale
    along[rows, columns], across[rows, columns] = limb.locate(points)
    return along, across


def _bent(lifted: LiftedLimb, outfit: Outfit, close_ups: CloseUps, place: Window) -> tuple[Painted, np.ndarray]:
    """A limb with its tip, seen through `place`; and how far `along` it each pixel lies."""
    along, across = _places(lifted.limb, place)
    strip = strip_of(lifted, outfit, close_ups, lifted.limb.torso / place.scale)
    limb = Painted(*(strip.read(each, along, across) for each in strip.limb))
    if lifted.limb.is_folded:  # the halves would share what they overlap, so the lower is laid on again, whole
        over_along, over_across = _places(lifted.limb.lower_half, place)
        pixels, body, copied = (strip.read(each, over_along, over_across) for each in strip.limb)
        body *= ramp(over_along, PAST_JOINT)
        limb.pixels[:] = lit(limb.pixels, shadow_of(body, lifted.limb.torso / place.scale))
        limb.lay_over(np.s_[:, :], pixels, body, copied)
        along, across = (np.where(body > 0.5, *pair) for pair in ((over_along, along), (over_across, across)))
    if lifted.tip and (found := place.section_at(lifted.tip.box)):
        (area, region), source = found, outfit.giver_of(kind_of(lifted.piece).tip)
        tip = tip_picture(lifted.tip, lifted, source, strip.wrist, close_ups, area)
        cuff = strip.read(strip.cloth, along[region], across[region]) * (along[region] > 1)
        limb.lay_over(region, *tip, behind=cuff)
        along[region] = np.where(tip.body > 0.5, np.maximum(along[region], 2), along[region])
    return limb, along


def add_limbs(
    figure: Painted,
    limbs: Iterable[LiftedLimb],
    outfit: Outfit,
    worn: np.ndarray,
    layout: np.ndarray,
    close_ups: CloseUps,
    window: Window,
    canvas: Window,
) -> None:
    """Paint on `figure`, which is in `canvas`, like the opacity of the overlays that are `worn`."""
    trunk = figure.body.copy()
    for lifted in limbs:
        if not (found := canvas.section_at(window.to_picture(limb_box(lifted)))):
            continue
        (area, region), (start, joined) = found, lifted.fade
        place = area.seen_from(window)
        limb, along = _bent(lifted, outfit, close_ups, place)
        behind = trunk[region] * np.maximum(ramp(along, (joined, start)), outline(lifted.in_front, window, area))
        if lifted.armhole:
            behind = np.maximum(behind, worn[region] * ramp(along, (lifted.armhole + 0.1, lifted.armhole - 0.1)))
        casting = limb.body * (1 - behind) * ramp(along, (joined, joined + CLEAR_OF_BODY))
        light = shadow_of(casting, lifted.limb.torso / place.scale)
        if lifted.profile.end < SKIN_END:  # it fades into the photo's own limb, which it cannot shade
            light += (1 - light) * outline(grown(layout == kind_of(lifted.piece).skin, 1), window, area)
        figure.pixels[region] = lit(figure.pixels[region], light)
        opacity = limb.body * np.maximum(ramp(along, (start - LEAD_IN[0], start - LEAD_IN[1])), trunk[region])
        figure.lay_over(region, limb.pixels, opacity, limb.copied, behind=behind)
        if lifted.piece in ARMS:
            join_shoulder(figure, lifted.limb, layout, window, canvas)
