"""A guess at the body behind an arm, so that the arm can move as a layer of its own. Lengths are in torsos."""

from collections.abc import Mapping
from typing import NamedTuple

import cv2
import numpy as np

from ..people.limbs import at_stations
from ..people.masks import (
    bridged,
    grown,
    is_any,
    joined_to,
    opened,
    pixel_centres,
    shrunk,
    softened,
    spread,
    to_and_fro,
)
from ..people.parts import GARMENTS, Part
from ..people.rig import Piece
from ..people.zones import BodyZones
from .cutting import Figure
from .measuring import Measure

SEAM = (0.5, 0.1)  # `along`: where an arm leaves the trunk, at the armpit and on top of the shoulder
FOREARM = 1.2  # `along`; above this, an arm does not lie over the middle of the trunk
BEYOND = 0.16  # outside a sleeve's edge, anything so near is more of it
RIM, FINGERS = 0.02, 0.04  # round an arm and a hand, which the parsing may have missed
SCRAP_RADIUS, SCRAP_REACH = 0.06, 0.25
NOTCH = 0.6  # the radius of the bite that an arm may take out of the body's outline
TUCKED, ROUNDING = 0.025, 0.05  # how far the body goes on behind an arm; and the sigma that smooths it there
TRUNK_REACH, LEG_REACH, ARMPIT = 0.45, 0.3, 0.3  # from the spine and the legs' bones; and a depth
SIDEWAYS = 3  # hems, belts and stripes run that way, so a step up or down counts for as many across
DEEPEST = 0.09  # cloth from farther off may have a print, a pocket or a necklace
BODY = (*GARMENTS, Part.LEGS)


def covered_by(arms: Mapping[Piece, Measure], figure: Figure) -> np.ndarray:
    """The pixels of `figure` that go with these arms, rims and all."""
    rig, parsing, covered = figure.rig, figure.parsing, np.zeros(figure.parsing.shape, bool)
    for piece, arm in arms.items():
        along, across = arm.limb.locate(rig.pixels)
        inner, outer = (at_stations(edge, along) for edge in arm.edges.T)
        share = ((across - inner) / np.maximum(outer - inner, 0.01)).clip(0, 1)
        below_seam = along > SEAM[0] + (SEAM[1] - SEAM[0]) * share
        skin = (parsing == Part.ARMS) & (figure.owners == piece)
        sleeve = (parsing == Part.UPPER) & (at_stations(arm.clothed, along) > 0) & (along < max(arm.hem))
        sleeve &= (across > inner) & (across < outer + BEYOND * (figure.owners == piece))
        sleeve &= (along > FOREARM) | ~rig.zones.core
        hand = (figure.owners == piece) & (along > 2) & (parsing != Part.UPPER)
        covered |= below_seam & (grown(skin | sleeve, max(RIM * rig.torso, 1.5)) | grown(hand, FINGERS * rig.torso))
    return covered & (figure.owners != Piece.HEAD)


class Patch(NamedTuple):
    """What stands in for the arms that a figure lacks. Maps are [height, width], in its window."""

    parsing: np.ndarray  # of the whole figure
    changed: np.ndarray  # where that no longer follows the photo
    hidden: np.ndarray  # where the photo shows something else than that
    detours: np.ndarray  # [height, width, (x, y)]: how far off such a pixel is read


def _with_scraps(hidden: np.ndarray, parsing: np.ndarray, zones: BodyZones) -> np.ndarray:
    """`hidden` with the cuffs, bangles and bits of sleeve that would stick out of the body."""
    shown = (parsing != Part.BACKGROUND) & ~hidden
    centre, near = zones.core | zones.yoke | zones.legs(0.1), grown(hidden, SCRAP_REACH * zones.torso)
    solid = shown & (opened(shown, SCRAP_RADIUS * zones.torso) | centre | ~near)
    scraps = shown & near & ~joined_to(solid, centre) & (parsing != Part.HAIR)
    return (hidden | grown(scraps, 1)) & (parsing != Part.HAIR) & ~((parsing == Part.FACE) & zones.head)


def detours_to(known: np.ndarray, torso: float) -> np.ndarray:
    """To the nearest `known` pixel and on, so that cloth is mirrored at the edge of what was hidden."""
    centres = pixel_centres(known.shape)
    tall = (np.repeat(each, SIDEWAYS, 0) for each in (centres, known))
    nearest = spread(*tall)[SIDEWAYS // 2 :: SIDEWAYS] - centres
    way_in = softened(nearest, 1.0)
    distance, deepest = np.linalg.norm(way_in, axis=2, keepdims=True), DEEPEST * torso
    mirrored = way_in * (1 + to_and_fro(distance, deepest) / np.maximum(distance, 1e-3))
    lands = cv2.remap(grown(known, 1).view(np.uint8), centres + mirrored - 0.5, None, cv2.INTER_NEAREST)
    return np.where(lands[..., None], mirrored, nearest)


def _outline(hidden: np.ndarray, parsing: np.ndarray, zones: BodyZones) -> np.ndarray:
    """All of the body, going straight on behind what is `hidden`."""
    below_armpits = zones.strokes(TRUNK_REACH, [zones.neck, zones.hips]) & (zones.depth > ARMPIT)
    trunk = is_any(parsing, BODY) & ~hidden & (below_armpits | zones.chest | zones.legs(LEG_REACH)) | zones.core
    behind = grown(bridged(trunk, NOTCH * zones.torso), TUCKED * zones.torso)
    return softened(np.where(hidden, behind, parsing != Part.BACKGROUND), ROUNDING * zones.torso) > 0.5


def patch_over(hidden: np.ndarray, parsing: np.ndarray, zones: BodyZones) -> Patch:
    """The body, or the backdrop, where `parsing` is `hidden`."""
    hidden = _with_scraps(hidden, parsing, zones)
    shown = (parsing != Part.BACKGROUND) & ~hidden
    changed = hidden | (grown(hidden, ROUNDING * zones.torso) & is_any(parsing, (*BODY, Part.BACKGROUND)))
    # What an arm hid of the trunk is never taken for bare.
    known = shrunk(is_any(parsing, BODY) & shown, 1.5) & ~(zones.trunk & (parsing == Part.LEGS))
    detours = detours_to(known, zones.torso)
    landing = pixel_centres(known.shape) + detours - 0.5
    parts = cv2.remap(spread(parsing, known), landing, None, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
    body = np.where(changed, _outline(hidden, parsing, zones), shown)
    bare_shoulder = grown((parsing == Part.ARMS) & (zones.depth < ARMPIT) & shown, ROUNDING * zones.torso + 1)
    shown |= bare_shoulder & is_any(parsing, (Part.ARMS, Part.BACKGROUND))  # no cloth goes round it
    # The cloth's old edge is half backdrop, and would show as a line.
    replaced = changed & (~shown | grown(changed & ~shown, 1) & is_any(parsing, BODY))
    return Patch(np.where(shown, parsing, parts * known.any()) * body, changed, replaced, detours)
