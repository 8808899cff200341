"""Carrying trousers or a skirt on up over the hips that a top hides in their photo. Lengths are in torsos."""

import numpy as np

from ..conditioning.armless import detours_to
from ..conditioning.colours import colour_bins, likeness
from ..conditioning.hips import Hips
from ..conditioning.source import Source
from ..conditioning.views import as_levels
from ..people.framing import Box, Window
from ..people.masks import distance_to, grown, is_any, ramp, shrunk, smooth_fill, softened, to_and_fro
from ..people.parts import SKIN, Part
from ..people.puppet import largest_step
from ..people.resampling import read_at, reproject, whole
from ..people.zones import THIGH_RADIUS, BodyZones
from .close_ups import CloseUps
from .cutouts import LEAP, as_pairs
from .folds import as_weave, trouser_light, under_light
from .layers import Painted, mixed, outline

OLD_SHADOW = 0.09  # how far the top's hem darkens the cloth below it
FADE, PLAIN_FADE = (1.8 * OLD_SHADOW, 0.7 * OLD_SHADOW), (0.07, 0.0)
REPEAT, WEAVE = 0.3, 0.07  # the height of the band of cloth that is repeated, and the size of what is kept of it
LIKE_SKIN = 0.5  # overlap of two colour histograms
ROUNDNESS, EDGE_SHADE = 0.07, 0.25  # over which it darkens towards the body's outline, and by how much
HEM_REACH, HEM_SHADE = 0.04, 0.25  # likewise, towards the top


def _clear_cloth(pixels: np.ndarray, source: Source) -> np.ndarray:
    """Where the lower garment is out of the top's shadow, and surely not a leg that the parsing took for it."""
    parsing, zones = source.parsing, source.zones
    cloth = shrunk(parsing == Part.LOWER, 1.5) & ~grown(parsing == Part.UPPER, OLD_SHADOW * zones.torso)
    cloth &= zones.legs(THIGH_RADIUS)
    places = colour_bins(pixels.astype(np.uint8))
    is_skin = likeness(places, cloth, is_any(parsing, SKIN)) > LIKE_SKIN
    return cloth & (not is_skin)


def _cloth(
    hips: Hips, cells: tuple[slice, slice], close_ups: CloseUps, near: Window, area: Window
) -> np.ndarray | None:
    """float32 in `area`: the colour of the nearest cloth, with the weave of a band of it in mirrored repeats."""
    source, points = hips.source, hips.points[cells]
    zones, frame = source.zones, whole(source.window.size)
    if hips.is_plain:
        return np.full((*area.size[::-1], 3), source.colour_of(Part.LOWER), np.float32)
    pixels = as_levels(source.view.image)
    if not (known := _clear_cloth(pixels, source)).any():
        return None
    top = zones.top_of(known)
    band = np.clip(np.percentile(zones.depth[known], 90) - top, WEAVE, REPEAT)
    colours = softened(smooth_fill(pixels, known & (zones.depth < top + band)), WEAVE * zones.torso)

    depth = read_at(zones.depth, frame, points)
    folded = top + to_and_fro(top - depth, band)
    repeats = (points + (folded - depth) * source.figure.rig.spine).astype(np.complex64)
    detours = read_at(detours_to(known, zones.torso), frame, repeats)  # such as from between the legs
    repeats += detours[..., 0] + 1j * detours[..., 1]
    colour, beneath = (reproject(read_at(colours, frame, at), near, area) for at in (points, repeats))
    close_up = close_ups(source)
    weave = close_up.read(close_up.pixels, as_pairs(repeats), near, area) - beneath
    # Where two detours part, the enlarged flow sweeps across what lies between them.
    steps = largest_step(repeats)
    weave *= reproject((steps < LEAP * np.median(steps)).astype(np.float32), near, area)[..., None]
    return colour + as_weave(weave, band)


def add_hips(
    figure: Painted,
    hips: Hips,
    zones: BodyZones,
    layout: np.ndarray,
    close_ups: CloseUps,
    window: Window,
    canvas: Window,
) -> None:
    """Paint on `figure`, which is in `canvas`."""
    torso = zones.torso
    near, cells = window.section(hips_box(hips, torso))
    if not (found := canvas.section_at(near.box)):
        return
    area, region = found
    if (cloth := _cloth(hips, cells, close_ups, near, area)) is None:
        return
    lower, body = layout[cells] == Part.LOWER, layout[cells] != Part.BACKGROUND
    light = 1 - EDGE_SHADE * np.exp(-distance_to(~body).clip(None, torso) / (ROUNDNESS * torso))
    light -= HEM_SHADE * np.exp(-distance_to(layout[cells] == Part.UPPER).clip(None, torso) / (HEM_REACH * torso))
    if hips.in_trousers:
        light *= trouser_light(zones, cells)
    cloth = under_light(cloth, reproject(light, near, area))
    weight = ramp(distance_to(hips.mask[cells]) / np.float32(torso), PLAIN_FADE if hips.is_plain else FADE)
    opacity = reproject(weight, near, area) * outline(lower | (grown(lower, 2) & ~body), near, area)
    figure.pixels[region] = mixed(figure.pixels[region], cloth, opacity)
    figure.copied[region] *= 1 - opacity


def hips_box(hips: Hips, torso: float) -> Box:
    return Box.of_mask(hips.mask).grown(FADE[0] * torso)
