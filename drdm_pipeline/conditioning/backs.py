"""The other side of a top, from a photo of one side: the same cloth, without the print, zip or pockets."""

from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from ..people.framing import Window
from ..people.masks import bridged, each_piece, grown, hull, is_any, largest_piece, shrunk, smooth_fill, softened
from ..people.parts import Part
from ..people.person import Person
from ..people.resampling import crop, reproject
from ..people.zones import HIP_LINE, WAIST, BodyZones
from .inpainting import inpaint
from .views import parsing_in

MOST_REFINEMENT = 3
# In torsos: round the spine, and down it.
PANEL_RADIUS, PANEL_TOP, PANEL_BOTTOM = 0.27, -0.08, 0.9
INNER_PANEL = 0.19  # for a slim body, which has little beside the panel
LOWEST_CLOSING = 1.15  # or a long cardigan would become a dress, over bare legs
OPENING_RADIUS = 0.12  # a zip or a row of buttons runs on to the hem
FINEST_FOLD = 0.16  # anything narrower is taken for a seam, a cord or lettering
LAB_WEIGHTS = np.array([0.5, 1, 1], np.float32)  # folds change lightness, but not hue
SAME_COLOUR = 14.0  # weighted Lab levels
PATTERN_CONTRAST = (6.5, 5.0)  # the same, at the median of an all-over pattern: on the whole top, and beside the panel
USUAL = 0.15  # the share of the cloth beside the panel that must have a colour for it to be the cloth's own
MOTIF, NOVELTY = 0.05, 0.35  # torsos, as a sigma; and a share of the strength of the pattern's edges
BREAK_MARGIN = 0.08
STRIPED = 0.45  # the most change across, against the change downwards, that is still only stripes
BOLDEST_WEAVE = 10.0  # levels
BELT_REACH, WIDEST_BELT, RIGHT_ACROSS = 0.3, 0.24, 0.85  # torsos from the waist, and high; a share of its width
SOLID = 0.6  # of its hull, or it is a row of folds
SAMPLES = 128
PATCH_SIDE, WEAVE = 0.2, 0.007  # torsos


def _median(pixels: np.ndarray, zones: BodyZones) -> np.ndarray:
    return cv2.medianBlur(pixels, min(2 * round(FINEST_FOLD * zones.torso / 2) + 1, 31))


def _filled(pixels: np.ndarray, known: np.ndarray) -> np.ndarray:
    return smooth_fill(pixels.astype(np.float32), known).round().clip(0, 255).astype(np.uint8)


def _lab(pixels: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2LAB) * LAB_WEIGHTS


def _breaks_pattern(colours: np.ndarray, cloth: np.ndarray, panel: np.ndarray, torso: float) -> np.ndarray:
    """Where in `panel` the mean colour, or the way that edges run, is like nowhere on the rest of the `cloth`."""
    down, across = np.gradient(colours, axis=(0, 1))
    edges = np.linalg.norm(np.stack([down, across, (down + across) / 2**0.5, (down - across) / 2**0.5], 2), axis=3)
    weight = softened(cloth, MOTIF * torso)[..., None]
    looks = softened(np.dstack([colours, 2 * edges]) * cloth[..., None], MOTIF * torso) / np.maximum(weight, 1e-3)
    known, breaks = looks[cloth & ~panel], np.zeros_like(panel)
    if len(known):
        known = known[:: max(1, len(known) // SAMPLES)]
        nearest = np.linalg.norm(looks[cloth & panel][:, None] - known, axis=2).min(1)
        breaks[cloth & panel] = nearest > NOVELTY * np.linalg.norm(np.median(known, 0)[3:])
    return breaks & (looks[..., 4] > STRIPED * looks[..., 3])


class Blanking(NamedTuple):
    """Maps are [height, width]."""

    marked: np.ndarray  # where the photo needs covering
    spare: np.ndarray  # cloth to cover it with
    plain: np.ndarray | None  # a picture of the cloth's colour alone, unless it is patterned


def _belt(unlike: np.ndarray, body: np.ndarray, zones: BodyZones) -> np.ndarray:
    """Of what is `unlike` the cloth, a narrow band that runs right across the waist, and so goes on round it."""
    waist = body & (np.abs(zones.depth - WAIST) < BELT_REACH)
    for piece in each_piece(bridged(unlike & waist, 2) & waist):
        level = waist & (np.abs(zones.depth - zones.depth[piece].mean()) < WIDEST_BELT / 4)
        is_band = np.ptp(zones.depth[piece]) < WIDEST_BELT and piece.sum() > SOLID * hull(piece).sum()
        if is_band and np.ptp(zones.across[piece]) > RIGHT_ACROSS * np.ptp(zones.across[level | piece]):
            return grown(piece, 4)
    return np.zeros_like(body)


def _blanking(pixels: np.ndarray, top: np.ndarray, sleeves: np.ndarray, zones: BodyZones) -> Blanking:
    chest = zones.strokes(PANEL_RADIUS, [zones.neck, zones.hips]) & (zones.depth < PANEL_BOTTOM)
    opening = zones.strokes(OPENING_RADIUS, [zones.neck, 2 * zones.hips - zones.neck])
    panel, cloth = chest | opening, shrunk(top, 1.5)
    # Sleeves may be of another cloth, which the chest's trim often matches.
    body = cloth & ~sleeves & (zones.depth > 0.3) & (zones.depth < HIP_LINE)
    choices = (
        body & ~panel,
        body & ~zones.strokes(INNER_PANEL, [zones.neck, zones.hips]),
        cloth & ~panel,
        top & ~shrunk(top, 3),
        top,
    )
    beside = next((each for each in choices if each.sum() > 0.03 * zones.torso**2), top)
    colours, unusual = _lab(pixels), np.zeros_like(top)
    usual = colours[beside][:: max(1, beside.sum() // SAMPLES)]
    unusual[top] = (np.linalg.norm(colours[top][:, None] - usual, axis=2) < SAME_COLOUR).mean(1) < USUAL

    contrast = np.linalg.norm(colours - _lab(_median(_filled(pixels, top), zones)), axis=2)
    if np.greater([np.median(contrast[each]) for each in (cloth | beside, beside)], PATTERN_CONTRAST).all():
        # A pattern has rare colours of its own, but no more on the chest than beside it.
        emblem = softened(unusual, 1.5) > (1 + unusual[beside].mean()) / 2
        breaks = _breaks_pattern(colours, cloth, panel, zones.torso)
        marked = grown(emblem & panel, 2.5) | grown(breaks, BREAK_MARGIN * zones.torso)
        return Blanking(marked, cloth & ~marked, None)
    plain = _median(_filled(pixels, (cloth & ~grown(unusual, 1.5)) | (beside & ~unusual)), zones)
    # A print may run on past the panel.
    marked = (panel | (grown(unusual, 1.5) & zones.trunk & ~sleeves & ~zones.arms(0.1))) & (zones.depth > PANEL_TOP)
    belt = _belt(
        np.linalg.norm(colours - _lab(plain), axis=2) > 1.5 * SAME_COLOUR, cloth & zones.trunk & ~sleeves, zones
    )
    return Blanking(marked & ~belt, cloth & ~marked & ~grown(unusual, 1.5), plain)


def _covering(pixels: np.ndarray, blanking: Blanking, hole: np.ndarray, torso: float) -> np.ndarray:
    """Cloth for `hole`, at the resolution of `pixels`, in which a torso has this length."""
    patches = inpaint(pixels, hole, blanking.spare, PATCH_SIDE * torso)
    if blanking.plain is None:
        return patches
    # Of plain cloth only the weave is taken, since its folds belong elsewhere.
    weave = patches - softened(patches, max(WEAVE * torso, 1.0))
    limit = min(3 * np.median(np.abs(weave[::3, ::3])), BOLDEST_WEAVE)  # more is a seam or a crease
    weave = weave.clip(-limit, limit)
    return (cv2.resize(blanking.plain, pixels.shape[1::-1]) + weave).clip(0, 255).astype(np.uint8)


def without_markings(person: Person, window: Window, sleeves: np.ndarray, zones: BodyZones) -> tuple[Person, Window]:
    """A copy of `person`, cropped to `window`, in a plain, closed top; and the same window on that copy."""
    refinement = max(1, min(round(window.scale), MOST_REFINEMENT))
    close = window.refined(refinement)
    pixels, parsing = crop(person.image, close, flat_border=True), parsing_in(person, close)
    labels = parsing_in(person, window)
    if (top := labels == Part.UPPER).any():
        blanking = _blanking(crop(person.image, window), top, sleeves, zones)
        inside = hull(largest_piece(top & ~zones.arms(0.1))) | zones.yoke & (zones.depth < 0.5)
        inside &= (zones.depth > PANEL_TOP) & (zones.depth < LOWEST_CLOSING)
        opening = grown(inside & is_any(labels, (Part.FACE, Part.LOWER)), 2) & inside
        closing = (reproject(softened(opening, 0.6), window, close) > 0.5) & is_any(parsing, (Part.FACE, Part.LOWER))
        parsing[closing] = Part.UPPER
        opacity = reproject((2 * softened(blanking.marked | opening, 1.5)).clip(0, 1), window, close)
        opacity *= parsing == Part.UPPER
        cloth = _covering(pixels, blanking, grown(blanking.marked & top | opening, 3), zones.torso * refinement)
        pixels = cv2.blendLinear(pixels, cloth, 1 - opacity, opacity)
    copy = Person(Image.fromarray(pixels), parsing, close.view(person.pose), person.name)
    return copy, Window(0, 0, refinement, window.size)
