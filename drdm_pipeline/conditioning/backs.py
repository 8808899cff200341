"""The other side of a top, from a photo of one side: the same cloth, without the print, zip or pockets."""

import cv2
import numpy as np
from PIL import Image

from ..people.framing import Window
from ..people.masks import grown, hull, is_any, largest_piece, shrunk, smooth_fill, softened
from ..people.parts import Part
from ..people.person import Person
from ..people.resampling import crop, reproject
from ..people.zones import HIP_LINE, BodyZones
from .views import parsing_in

MOST_REFINEMENT = 3
# In torsos: round the spine, and down it.
PANEL_RADIUS, PANEL_TOP, PANEL_BOTTOM = 0.27, -0.08, 0.9
OPENING_RADIUS = 0.12  # a zip or a row of buttons runs on to the hem
FINEST_FOLD = 0.16  # anything narrower is taken for a seam, a cord or lettering
LAB_WEIGHTS = np.array([0.5, 1, 1], np.float32)  # folds change lightness, but not hue
SAME_COLOUR = 14.0  # weighted Lab levels
PATTERN_CONTRAST = (6.5, 5.0)  # the same, at the median of an all-over pattern: on the whole top, and beside the panel
USUAL = 0.15  # the share of the cloth beside the panel that must have a colour for it to be the cloth's own
SAMPLES = 128


def _median(pixels: np.ndarray, zones: BodyZones) -> np.ndarray:
    return cv2.medianBlur(pixels, min(2 * round(FINEST_FOLD * zones.torso / 2) + 1, 31))


def _filled(pixels: np.ndarray, known: np.ndarray) -> np.ndarray:
    return smooth_fill(pixels.astype(np.float32), known).round().clip(0, 255).astype(np.uint8)


def _lab(pixels: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2LAB) * LAB_WEIGHTS


def _plain_cloth(pixels: np.ndarray, top: np.ndarray, zones: BodyZones) -> tuple[np.ndarray, np.ndarray]:
    """A picture of the top's cloth with nothing on it, and where the photo needs it."""
    chest = zones.strokes(PANEL_RADIUS, [zones.neck, zones.hips]) & (zones.depth < PANEL_BOTTOM)
    opening = zones.strokes(OPENING_RADIUS, [zones.neck, 2 * zones.hips - zones.neck])
    panel, cloth = chest | opening, shrunk(top, 1.5)
    # Sleeves may be of another cloth, which the chest's trim often matches.
    flanks = cloth & ~panel & ~zones.arms(0.12) & (zones.depth > 0.2) & (zones.depth < HIP_LINE)
    choices = (flanks, cloth & ~panel, top & ~shrunk(top, 3), top)
    beside = next((each for each in choices if each.sum() > 0.03 * zones.torso**2), top)
    colours, unusual = _lab(pixels), np.zeros_like(top)
    usual = colours[beside][:: max(1, beside.sum() // SAMPLES)]
    unusual[top] = (np.linalg.norm(colours[top][:, None] - usual, axis=2) < SAME_COLOUR).mean(1) < USUAL

    contrast = np.linalg.norm(colours - _lab(_median(_filled(pixels, top), zones)), axis=2)
    if np.greater([np.median(contrast[each]) for each in (cloth | beside, beside)], PATTERN_CONTRAST).all():
        # A pattern has rare colours of its own, but no more on the chest than beside it.
        emblem = softened(unusual, 1.5) > (1 + unusual[beside].mean()) / 2
        marked = grown(emblem & panel, 2.5)
        return _filled(pixels, cloth & ~marked), marked
    plain = _median(_filled(pixels, (cloth & ~grown(unusual, 1.5)) | (beside & ~unusual)), zones)
    # A print may run on past the panel.
    return plain, (panel | (grown(unusual, 1.5) & zones.trunk & ~zones.arms(0.1))) & (zones.depth > PANEL_TOP)


def without_markings(person: Person, window: Window, zones: BodyZones) -> tuple[Person, Window]:
    """A copy of `person`, cropped to `window`, in a plain, closed top; and the same window on that copy."""
    refinement = max(1, min(round(window.scale), MOST_REFINEMENT))
    close = window.refined(refinement)
    pixels, parsing = crop(person.image, close, flat_border=True), parsing_in(person, close)
    labels = parsing_in(person, window)
    if (top := labels == Part.UPPER).any():
        plain, marked = _plain_cloth(crop(person.image, window), top, zones)
        inside = (hull(largest_piece(top & ~zones.arms(0.1))) | zones.yoke & (zones.depth < 0.5)) & (
            zones.depth > PANEL_TOP
        )
        opening = grown(inside & is_any(labels, (Part.FACE, Part.LOWER)), 2) & inside
        closing = (reproject(softened(opening, 0.6), window, close) > 0.5) & is_any(parsing, (Part.FACE, Part.LOWER))
        parsing[closing] = Part.UPPER
        opacity = reproject((2 * softened(marked | opening, 1.5)).clip(0, 1), window, close) * (parsing == Part.UPPER)
        pixels = cv2.blendLinear(pixels, reproject(plain, window, close), 1 - opacity, opacity)
    copy = Person(Image.fromarray(pixels), parsing, close.view(person.pose), person.name)
    return copy, Window(0, 0, refinement, window.size)
