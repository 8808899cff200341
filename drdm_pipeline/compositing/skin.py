"""Painting the neck, shoulders, brow or instep that a new part bares, in the colours of the skin beside them."""

import numpy as np

from ..conditioning.retouching import Retouching
from ..people.anatomy import from_behind, head_centre
from ..people.framing import Box, Window
from ..people.masks import distance_to, grown, is_any, ramp, shrunk, smooth_fill, softened
from ..people.parts import Part
from ..people.resampling import reproject, whole
from ..people.zones import BodyZones
from .layers import Painted, mixed, outline

TONES = ((Part.FACE, Part.ARMS), (Part.LEGS,))  # parts of one colour, since legs may be in tights
# In torsos: how far the skin beside an old edge is tinged or shaded by it, and how far its own colour carries.
TINGE, CARRY = 0.022, 0.14
ROUNDNESS, EDGE_SHADE = 0.05, 0.3  # torsos over which it darkens towards the body's outline, and by how much
PLAIN = (0.6, 1.15)  # the brightness of plain skin, against its usual colour's
CHEST_LIGHT, JAW_SHADE, COLLARBONE_SHADE = 1.06, 0.26, 0.1  # against the face's usual brightness
JAW, JAW_SHADE_REACH = 0.22, 0.09  # torsos from the head's centre, and past that
COLLARBONE_DEPTH, COLLARBONE_WIDTH, COLLARBONE_SLOPE = 0.0, 0.02, 0.18
INNER_END, OUTER_END = (0, 0.05), (0.33, 0.2)  # across, over which a collarbone fades in
CHIN = -0.3  # a depth


def _relief(zones: BodyZones) -> np.ndarray:
    """Daylight on a neck and chest: the shade of the jaw, the collarbones, and the hollow between them."""
    centre, torso = complex(*head_centre(zones.pose)), zones.torso
    below_jaw = np.abs(whole(zones.size).centres - centre) / torso - JAW
    light = CHEST_LIGHT - JAW_SHADE * ramp(below_jaw, (JAW_SHADE_REACH, 0)) * (zones.depth > CHIN)
    if not from_behind(zones.pose):
        side = np.abs(zones.across)
        above = (COLLARBONE_DEPTH - COLLARBONE_SLOPE * side - zones.depth) / COLLARBONE_WIDTH
        light -= COLLARBONE_SHADE * above * np.exp(-(above**2) / 2) * ramp(side, OUTER_END) * ramp(side, INNER_END)
        light -= COLLARBONE_SHADE * np.exp(-((side / COLLARBONE_WIDTH / 1.3) ** 2 + (above - 0.5) ** 2) / 2)
    return light.astype(np.float32)


def _colours(
    pixels: np.ndarray, shown: np.ndarray, body: np.ndarray, usual: np.ndarray, relief: np.ndarray, torso: float
) -> np.ndarray:
    """uint8 skin that goes on from the `pixels` that are `shown`, and fades to its `usual` colour."""
    brightness = pixels.sum(2) / max(usual.sum(), 1)
    known = shrunk(shown, TINGE * torso) & (brightness > PLAIN[0]) & (brightness < PLAIN[1])
    distance = distance_to(known).clip(None, 8 * torso) / torso
    colour = usual + smooth_fill(pixels - usual, known) * np.exp(-distance / CARRY)[..., None]
    depth = distance_to(~body).clip(None, torso) / torso
    light = 1 + (relief - 1 - EDGE_SHADE * np.exp(-depth / ROUNDNESS)) * ramp(distance, (0, 3 * TINGE))
    return (softened(colour, 1.0) * light[..., None]).clip(0, 255).astype(np.uint8)


def add_skin(figure: Painted, added: Retouching, layout: np.ndarray, window: Window, canvas: Window) -> None:
    """Paint on `figure`, which is in `canvas`."""
    torso = added.torso
    for parts in TONES:
        if not (bared := added.bared.skin & is_any(layout, parts)).any():
            continue
        near, cells = window.section(Box.of_mask(bared).grown(CARRY * torso))
        if not (found := canvas.section_at(near.box)):
            continue
        (area, region), bared = found, bared[cells]
        skin, body = is_any(layout[cells], parts), layout[cells] != Part.BACKGROUND
        usual = added.outfit.giver_of(parts[0]).colour_of(parts[0]).astype(np.float32)
        relief = _relief(added.zones)[cells] if Part.FACE in parts else np.ones(skin.shape, np.float32)
        colours = _colours(reproject(figure.pixels[region], area, near), skin & ~bared, body, usual, relief, torso)
        weight = ramp(softened(grown(bared, TINGE * torso), TINGE * torso / 2), (0.1, 0.8))
        weight *= ramp(softened(added.bared.own_face[cells], 0.7), (0.9, 0.1))
        opacity = reproject(weight, near, area) * outline(skin | (grown(skin, 2) & ~body), near, area)
        figure.pixels[region] = mixed(figure.pixels[region], reproject(colours, near, area), opacity)
        figure.copied[region] *= 1 - opacity
