"""Painting an arm or a leg as a layer of its own: the photo's cloth, skin and hand or shoe, bent to the pose."""

from collections.abc import Callable

import cv2
import numpy as np

from ..conditioning.lifting import LiftedLimb
from ..conditioning.measuring import kind_of
from ..conditioning.outfit import Outfit, Source
from ..people.framing import Box, Window
from ..people.limbs import Limb
from ..people.masks import grown, ramp, shrunk, softened, spread
from ..people.parts import Part
from ..people.resampling import reproject
from .close_ups import CloseUp
from .layers import Painted, lit, outline
from .strips import WIDEST, strip_of
from .tips import tip_picture

SHADOW, SHADOW_BLUR, SHADOW_DROP = 0.38, 0.025, 0.018  # its strength; and torsos
SHOULDER, SHOULDER_RADIUS, SHOULDER_BLUR = (0.12, 0.06), 0.17, 0.045  # a place on the arm; and torsos
COARSE = 3  # pixels between the points at which smooth maps are worked out


def limb_box(lifted: LiftedLimb) -> Box:
    box = lifted.limb.box(WIDEST)
    return box.union(lifted.tip.box) if lifted.tip else box


def _shadow(opacity: np.ndarray, sharpness: float) -> np.ndarray:
    """The light on what lies behind something of this `opacity`."""
    blurred = softened(opacity[::COARSE, ::COARSE], SHADOW_BLUR * sharpness / COARSE)
    dropped = np.array([[COARSE, 0, 0], [0, COARSE, SHADOW_DROP * sharpness]], np.float32)
    return 1 - SHADOW * cv2.warpAffine(blurred, dropped, opacity.shape[::-1])


def smooth_shoulder(figure: Painted, arm: Limb, layout: np.ndarray, window: Window, canvas: Window) -> None:
    """Take the notch out of the outline where `arm` meets the trunk."""
    centre, radius = complex(arm.place(*SHOULDER)), SHOULDER_RADIUS * arm.torso
    box = Box(centre.real, centre.imag, centre.real, centre.imag).grown(radius + 2 * SHOULDER_BLUR * arm.torso)
    area, region = canvas.section(window.seen_from(canvas).to_picture(box))
    if 0 in area.size:
        return
    place, body = area.seen_from(window), figure.body[region]
    sigma = SHOULDER_BLUR * arm.torso / place.scale
    smooth = ((softened(body, sigma) - 0.47) * 1.8 * sigma + 0.5).clip(0, 1)
    weight = ramp(np.abs(place.centres - centre), (radius, 0.7 * radius))
    weight *= 1 - outline(grown(layout == Part.HAIR, SHOULDER_BLUR * arm.torso), window, area)
    solid = shrunk(body > 0.9, 1)
    figure.pixels[region] = np.where(weight[..., None] > 0, spread(figure.pixels[region], solid), figure.pixels[region])
    figure.copied[region] *= 1 - weight * ~solid
    body += (smooth - body) * weight


def add_limb(
    figure: Painted,
    trunk: np.ndarray,
    lifted: LiftedLimb,
    outfit: Outfit,
    close_up: Callable[[Source], CloseUp],
    window: Window,
    canvas: Window,
) -> None:
    """Paint on `figure`, which is in `canvas`. `trunk` is its opacity before any limb was added."""
    area, region = canvas.section(window.seen_from(canvas).to_picture(limb_box(lifted)))
    if 0 in area.size:
        return
    place = area.seen_from(window)
    coarse = Window.covering(place.box.grown(COARSE * place.scale), COARSE * place.scale)
    along, across = (reproject(each, coarse, place) for each in lifted.limb.locate(coarse.centres))
    strip, cloth, grid = strip_of(lifted, outfit, close_up, lifted.limb.torso / place.scale)
    limb = Painted(*(grid.read(each, along, across) for each in strip))

    tip_area, spot = area.section(window.seen_from(area).to_picture(lifted.tip.box if lifted.tip else Box(0, 0, 0, 0)))
    if lifted.tip and 0 not in tip_area.size:
        source = outfit.giver_of(kind_of(lifted.piece).tip)
        tip = tip_picture(lifted.tip, lifted.piece, source, close_up(source), tip_area.seen_from(window))
        limb.lay_over(spot, *tip, behind=grid.read(cloth, along[spot], across[spot]))

    seam = lifted.fade[1]
    behind = trunk[region] * np.maximum(ramp(along, lifted.fade[::-1]), outline(lifted.in_front, window, area))
    casting = limb.body * (1 - behind) * ramp(along, (seam, seam + 0.4))
    figure.pixels[region] = lit(figure.pixels[region], _shadow(casting, grid.sharpness))
    # A limb that ends in mid-air has nothing to fade from, unless it starts out there.
    opacity = limb.body * np.maximum(ramp(along, (lifted.fade[0] - 0.3, lifted.fade[0] - 0.1)), trunk[region])
    figure.lay_over(region, limb.pixels, opacity, limb.copied, behind=behind)
