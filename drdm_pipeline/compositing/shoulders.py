"""Joining a painted arm to the trunk, whose outlines meet in a notch above and a slit below. Lengths are in torsos."""

import numpy as np

from ..people.framing import Box, Window
from ..people.limbs import Limb
from ..people.masks import grown, ramp, shrunk, softened, spread
from ..people.parts import Part
from .layers import Painted, lit, outline

SHOULDER, ARMPIT = (0.12, 0.06), (0.27, -0.12)  # places on the arm
RADIUS, ARMPIT_RADIUS, BLUR = 0.17, 0.21, 0.045
HAND_CLEARANCE = (0.2, 0.28)  # from its middle
LEVEL, ARMPIT_SHADE = 0.47, 0.2  # of the blurred body, where its outline runs; and a share of the light


def join_shoulder(figure: Painted, arm: Limb, layout: np.ndarray, window: Window, canvas: Window) -> None:
    """Smooth the outline of `figure`, which is in `canvas`, round the root of `arm`."""
    shoulder, armpit, blur = complex(arm.place(*SHOULDER)), complex(arm.place(*ARMPIT)), BLUR * arm.torso
    box = Box.around(shoulder, RADIUS * arm.torso).union(Box.around(armpit, ARMPIT_RADIUS * arm.torso))
    if not (found := canvas.section_at(window.to_picture(box.grown(2 * blur)))):
        return
    area, region = found
    place, (pixels, body, copied) = area.seen_from(window), (each[region] for each in figure)
    sigma, points = blur / place.scale, place.centres
    blurred = softened(body, sigma)

    def outline_at(level: np.ndarray | float) -> np.ndarray:
        return ((blurred - level) * 1.8 * sigma + 0.5).clip(0, 1)  # a pixel or two wide at the edge

    clear = 1 - outline(grown(layout == Part.HAIR, blur), window, area)
    if arm.is_folded:  # its hand may be on the shoulder
        clear *= ramp(np.abs(points - arm.tip().middle) / arm.torso, HAND_CLEARANCE)
    weight = ramp(np.abs(points - shoulder) / arm.torso, (RADIUS, 0.7 * RADIUS)) * clear
    nearness = ramp(np.abs(points - armpit) / arm.torso, (ARMPIT_RADIUS, ARMPIT_RADIUS / 2))
    web = np.where(nearness > 0, outline_at(1 + (LEVEL - 1) * nearness), 0) * clear
    added, solid = (web - body).clip(0, 1), shrunk(body > 0.9, 1)
    np.copyto(pixels, spread(pixels, solid), where=(weight + web)[..., None] > 0)
    pixels[:] = lit(pixels, 1 - ARMPIT_SHADE * softened(added * (1 - weight), sigma / 4))
    copied *= 1 - np.maximum(weight, added) * ~solid
    body += (outline_at(LEVEL) - body) * weight + added * (1 - weight)
