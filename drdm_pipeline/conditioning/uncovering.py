"""Painting what covers a body out of a photo, with a guess at the parts behind it. Lengths are in torsos."""

from dataclasses import replace

import cv2
import numpy as np
from PIL import Image

from ..people.anatomy import direction
from ..people.framing import Box, Window
from ..people.masks import bridged, grown, is_any, joined_to, ramp, shrunk, smooth_fill, softened, specks, spread
from ..people.parts import GARMENTS, Part
from ..people.person import Person
from ..people.resampling import crop, read_at, reproject, reproject_labels, seen_along, whole
from ..people.zones import BodyZones
from .colours import colour_bins, histogram
from .inpainting import inpaint
from .openings import Opening, neck_opening
from .views import parsing_in

PATCH_PIXELS, PATCH_SIDE, SURROUNDINGS = 400_000, 0.18, 0.4
STRAY_HAIR, LEAST_HAIR = 0.035, 0.012  # past the parsing's hair; and square torsos of cloth under it or that near
NOTCH, ROUNDING = 0.3, 0.035  # the radius of the bite that hair may take out of the outline; and a sigma
COLLAR_REACH, SLOPE = 0.1, -0.1  # past the neckline; and the depth above which a shoulder slopes
HIGHEST_COLLAR = -0.24  # a depth; cloth that was guessed above it would float beside the head
NECKLINE_SWAY = (0.36, 0.14)  # across, over which it takes over from the spine
RARE_COLOUR, MOST_TRINKETS = 0.004, 0.25  # shares of a garment
TRINKET_RIM, LARGEST_TRINKET = 0.015, 0.04  # torsos; and square torsos
COARSE = 3  # pixels between the points at which light is compared
SHEEN, LIGHT_BLUR, MOST_GAIN = 30, 0.05, 0.3  # levels; a sigma; and a logarithm


def _without_trinkets(pixels: np.ndarray, cloth: np.ndarray, torso: float) -> np.ndarray:
    """`cloth` without a pendant, badge or button, which patches would repeat. A pattern's own colours stay."""
    places = colour_bins(pixels)
    rare = cloth & (histogram(places[cloth]) < RARE_COLOUR)[places]
    trinkets = specks(grown(rare, max(TRINKET_RIM * torso, 2)), LARGEST_TRINKET * torso**2) & cloth
    return cloth & ~trinkets if trinkets.sum() < MOST_TRINKETS * cloth.sum() else cloth


def painted_out(pixels: np.ndarray, parsing: np.ndarray, hidden: np.ndarray, torso: float) -> np.ndarray:
    """Each part goes on where it is `hidden`: cloth in patches of itself, and the rest smoothly."""
    filled = pixels.copy()
    for part in np.unique(parsing[hidden]):
        wanted, shown = hidden & (parsing == part), shrunk(~hidden & (parsing == part), 1.5)
        if part in GARMENTS:
            cloth = _without_trinkets(pixels, shown, torso)
            filled[wanted] = inpaint(pixels, wanted, cloth, PATCH_SIDE * torso)[wanted]
        else:
            filled[wanted] = smooth_fill(pixels, shown)[wanted].clip(0, 255)
    return filled


def surroundings(mask: np.ndarray, window: Window, person: Person, torso: float) -> Window:
    """Where to find patches for a `mask` in `window`. `torso` is in the photo's pixels."""
    box = window.to_picture(Box.of_mask(mask)).grown(SURROUNDINGS * torso)
    return Window.over(box.clipped(person.image.size), PATCH_PIXELS)


def paste(copy: Person, pixels: np.ndarray, labels: np.ndarray, hidden: np.ndarray, close: Window) -> None:
    """Give `copy` these `pixels` and `labels` where it is `hidden`. Maps are in `close`."""
    area, region = whole(copy.image.size).section(close.box)
    changed = reproject_labels(hidden, close, area)
    copy.parsing[region][changed] = reproject_labels(labels, close, area)[changed]
    patch = Image.fromarray(pixels)
    patch = patch.resize((round(close.box.width), round(close.box.height))).crop((0, 0, *area.size))
    copy.image.paste(patch, (int(area.left), int(area.top)), Image.fromarray(changed))


def _opposite(points: np.ndarray, zones: BodyZones, opening: Opening) -> np.ndarray:
    """Complex `points`, mirrored in the spine or, near the neckline, in that opening's own middle."""
    neck, spine = complex(*zones.neck), complex(*direction(zones.hips - zones.neck))
    local = (points - neck) / spine
    off_centre = opening.off_centre * zones.torso * ramp(np.abs(local.imag) / zones.torso, NECKLINE_SWAY)
    return neck + spine * (np.conj(local) - 2j * off_centre)


def under_hair(parsing: np.ndarray, hidden: np.ndarray, zones: BodyZones) -> np.ndarray:
    """`parsing` with the neck, the shoulders or the backdrop where it is `hidden` by hair."""
    shown, opening = np.where(hidden, np.uint8(Part.BACKGROUND), parsing), neck_opening(parsing, zones)
    below_chin = (shown != Part.BACKGROUND) & ~zones.head & ((shown != Part.FACE) | (zones.depth > 0))
    body = zones.shoulders | zones.flesh | zones.chest | bridged(below_chin & (zones.depth > 0), NOTCH * zones.torso)
    body = softened(np.where(hidden, body, shown != Part.BACKGROUND), ROUNDING * zones.torso) > 0.5
    parts = np.where(opening.mask, np.uint8(Part.FACE), spread(shown, below_chin & (shown != Part.FACE)))

    # Where the other side shows, it knows the collar, the strap and the slope of the shoulder best.
    opposite = _opposite(whole(zones.size).centres, zones, opening)
    opposite = seen_along(opposite, np.where(hidden, np.uint8(Part.HAIR), parsing))
    collar = (opposite == Part.UPPER) & (body | grown(zones.neckline, COLLAR_REACH * zones.torso)) & ~opening.mask
    slope = (opposite == Part.BACKGROUND) & (zones.depth < SLOPE) & ~zones.neckline
    parts = np.where((collar | slope) & ~zones.head, opposite, parts * body)
    parts[(parts == Part.UPPER) & (zones.depth < HIGHEST_COLLAR)] = Part.BACKGROUND
    return np.where(hidden, parts, parsing)


def _in_same_light(copy: np.ndarray, pixels: np.ndarray, shared: np.ndarray, torso: float) -> np.ndarray:
    """uint8 `copy`, lit as `pixels` is round the places where both show the `shared` cloth."""
    own, other = (each[::COARSE, ::COARSE] + np.float32(SHEEN) for each in (pixels, copy))
    ratios = np.log(own / other)
    is_same_cloth = shared[::COARSE, ::COARSE] & (np.abs(ratios).max(2) < 2 * MOST_GAIN)
    gain = softened(smooth_fill(ratios, is_same_cloth), LIGHT_BLUR * torso / COARSE)
    gain = cv2.resize(np.exp(gain.clip(-MOST_GAIN, MOST_GAIN)), shared.shape[::-1])
    return cv2.multiply(copy, gain, dtype=cv2.CV_8U)


def with_hair_off_top(
    person: Person, window: Window, parsing: np.ndarray, zones: BodyZones
) -> tuple[Person, np.ndarray] | None:
    """A copy of `person` with cloth where their hair lay on it, and a mask of that; None if it does not.

    The maps are in `window`.
    """
    hair, top = parsing == Part.HAIR, parsing == Part.UPPER
    hidden = hair | (grown(hair, STRAY_HAIR * zones.torso) & top)
    cloth, shown = hidden & (under_hair(parsing, hidden, zones) == Part.UPPER), top & ~hidden
    if cloth.sum() < LEAST_HAIR * zones.torso**2 or not shown.any():
        return None
    close = surroundings(cloth, window, person, zones.torso * window.scale)
    pixels, labels, torso = (
        crop(person.image, close),
        parsing_in(person, close),
        zones.torso * window.scale / close.scale,
    )
    whole_top = joined_to(softened(cloth | shown, ROUNDING * zones.torso) > 0.5, shown & zones.trunk)
    near = reproject_labels(grown(hidden, 1), window, close)
    hole = near & (reproject(softened(whole_top, 1.0), window, close) > 0.5)
    hole &= is_any(labels, (Part.HAIR, Part.UPPER, Part.FACE))
    covered = hole | near & is_any(labels, (Part.HAIR, Part.UPPER))
    labels[covered] = np.where(hole[covered], Part.UPPER, Part.HAIR)

    # The other shoulder has the same collar and seams.
    opposite = _opposite(close.seen_from(window).centres, zones, neck_opening(parsing, zones))
    wide = window.refined(window.scale / close.scale)
    mirrors = seen_along(opposite, shrunk(shown, 1))
    mirrored = read_at(crop(person.image, wide), wide.seen_from(window), opposite)
    mirrored = _in_same_light(mirrored, pixels, grown(hole, 3) & ~covered & mirrors & (labels == Part.UPPER), torso)
    weight = ramp(softened(mirrors, 1.5), (0.5, 0.9))
    filled = cv2.blendLinear(painted_out(pixels, labels, hole, torso), mirrored, 1 - weight, weight)

    copy = replace(person, image=person.image.copy(), parsing=person.parsing.copy())
    paste(copy, np.where(hole[..., None], filled, pixels), labels, covered, close)
    return copy, grown(cloth, 1)
