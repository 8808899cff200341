"""Putting a donor's hair on as an overlay. Layouts hold `Part` values.

Places on a head are complex, in the decimetres of `heads`: to the right of its centre, and below it.
"""

import numpy as np

from ..people.joints import HEAD
from ..people.masks import bridged, grown, is_any, joined_to, opened, ramp, shrunk
from ..people.parts import Part
from ..people.resampling import seen_along, whole
from ..people.rig import Rig, unit
from .cropping import outside_photo
from .heads import JAW, StockHead, fitted_head
from .overlays import Dressed, Overlay, in_front_of
from .source import Source
from .uncovering import under_hair

MOST_TURN, MIRROR_GAIN = 60, 20  # degrees between two heads
HANGING = (0.6, 2.2)  # heights over which hair stops tilting with the head
BROW, CHEEKS, NAPE = -0.45, (0.0, 0.6), 1.6  # heights
HAIRLINE, CROWN = 0.85, (-0.3j, 1.1)  # a radius that a donor's photo must show; and a circle that hair goes on to
HALF_WIDTH, MOST_SHIFT = 1.2, 0.25
FEATURES, FEATURES_RADII = (0.7, 0.3), (0.62, 0.72)  # the eyes, nose and mouth: how far forward and down, and an oval
GAP, SPUR = 0.25, 0.15  # radii: between hair and cheek; and of a lock that the parsing took for skin
NECK_RADIUS, COLLAR_TOP = 0.085, -0.09  # torsos; and a depth


def _middle(parsing: np.ndarray, local: np.ndarray) -> float:
    """Of a face, across its cheeks, which is surer than its keypoints; NaN if they are hidden."""
    cheeks = (parsing == Part.FACE) & (local.imag > CHEEKS[0]) & (local.imag < CHEEKS[1])
    cheeks &= np.abs(local.real) < HALF_WIDTH
    return float(local.real[cheeks].mean()) if cheeks.any() else np.nan


def _flow(layout: np.ndarray, head: StockHead, source: Source, rig: Rig) -> np.ndarray | None:
    donor, local, donor_rig = fitted_head(source.zones), head.local(rig.pixels), source.figure.rig
    turn, mirrored_turn = (abs((side * donor.turn - head.turn + 180) % 360 - 180) for side in (1, -1))
    if min(turn, mirrored_turn) > MOST_TURN:
        return None
    side = -1 if turn - mirrored_turn > MIRROR_GAIN else 1
    offset = _middle(source.parsing, donor.local(donor_rig.pixels)) - side * _middle(layout, local)
    shift = np.nan_to_num(offset).clip(-MOST_SHIFT, MOST_SHIFT)

    def onto(old: StockHead, new: StockHead) -> np.ndarray:
        place = new.local(rig.pixels)
        return old.centre + (side * place.real + shift + 1j * place.imag) * old.unit

    def upright(each: StockHead, body: Rig) -> StockHead:
        return each._replace(unit=-1j * unit(body.spine) * abs(each.unit))

    tilted, hanging = onto(donor, head), onto(upright(donor, donor_rig), upright(head, rig))
    return (tilted + (hanging - tilted) * ramp(local.imag, HANGING)).astype(np.complex64)


def _bald(layout: np.ndarray, head: StockHead, donor: np.ndarray, rig: Rig) -> np.ndarray:
    """`layout` with a ready-made skull and neck in place of its hair, as far as they lie within the `donor`'s head."""
    zones, old, height = rig.zones, layout == Part.HAIR, head.local(rig.pixels).imag
    bald = under_hair(layout, old, zones)
    bald = bald * ~(old & (zones.head | (bald == Part.FACE) & (zones.depth < 0)) & ~zones.shoulders)

    skull = (head.picture(whole(zones.size))[..., 3] > 0.5) & ((height < JAW) | zones.throat)
    neck = zones.strokes(NECK_RADIUS, [zones.neck, np.array([head.centre.real, head.centre.imag])])
    bald = np.where(old & (skull | neck) & (zones.depth < COLLAR_TOP), np.uint8(Part.FACE), bald)
    face, within = bald == Part.FACE, is_any(donor, (Part.FACE, Part.HAIR))
    too_wide = (height < BROW) & ~within | old & (height < JAW) & ~grown(within, 1)
    locks = grown(old, 2) & (zones.depth < COLLAR_TOP) & ~opened(face, SPUR * abs(head.unit))
    return bald * ~(face & (too_wide | locks))


def _features(head: StockHead, rig: Rig) -> np.ndarray:
    offsets = head.local(rig.pixels) - complex(FEATURES[0] * np.sin(np.radians(head.turn)), FEATURES[1])
    return (np.hypot(offsets.real / FEATURES_RADII[0], offsets.imag / FEATURES_RADII[1]) < 1) | rig.zones.eyes


def in_wig(layout: np.ndarray, source: Source, rig: Rig) -> Dressed | None:
    """`layout` with the hair of `source`; None unless both heads are seen up to the hair, and turned alike."""
    if not all(each.pose.seen[list(HEAD)].any() for each in (rig.zones, source.zones)):
        return None
    head = fitted_head(rig.zones)
    if (points := _flow(layout, head, source, rig)) is None:
        return None
    local, size, outside = head.local(rig.pixels), abs(head.unit), outside_photo(points, source.figure)
    if (outside & (np.abs(local) < HAIRLINE)).any():
        return None
    donor = seen_along(points, source.parsing) * ~(outside & (np.abs(local - CROWN[0]) > CROWN[1]))
    shape = joined_to(donor == Part.HAIR, grown(rig.zones.head, size))
    if not shape.any():
        return None
    bald, features = _bald(layout, head, donor, rig), (layout == Part.FACE) & _features(head, rig)
    face, backdrop = bald == Part.FACE, bald == Part.BACKGROUND
    # A narrower face than the donor's has hair behind it.
    gaps = backdrop & ((donor == Part.FACE) | bridged(shape | face, GAP * size)) & grown(shape, 2 * GAP * size)
    hair = shape | gaps & (local.imag < NAPE)
    hair &= ~shape | shrunk(hair | face, 1) & shrunk(hair | backdrop, 1)
    hair &= ~features & ~in_front_of(Part.HAIR, layout, rig)
    overlay = Overlay(Part.HAIR, source, points, grown(shape, 2) & ~features, np.zeros_like(shape))
    return Dressed(np.where(hair, np.uint8(Part.HAIR), bald), [overlay])
