"""Pictures of hands and feet: the photo's own, or ready-made ones."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from ..conditioning.hands import JOINT
from ..conditioning.lifting import LiftedLimb
from ..conditioning.measuring import kind_of
from ..conditioning.source import Source
from ..conditioning.tips import OwnTip
from ..people.framing import Window
from ..people.limbs import Tip
from ..people.masks import is_any, largest_piece, ramp, softened
from ..people.parts import Part
from ..people.resampling import read_at, whole
from ..people.rig import ARMS, Piece
from .close_ups import CloseUp, CloseUps
from .layers import Painted, lit, outline, shaded

# A hanging and an open left hand and a left shoe, side by side, as brightness and opacity. Sizes are in its pixels.
TIPS_FILE = Path(__file__).with_name("tips.png")
SHAPE, ORIGIN, LENGTH = (224, 160), (80, 40), 140
HANGING_HAND, OPEN_HAND, SHOE = range(3)
# In a tip's own lengths from its joint.
WRIST_FADE, OWN_FADE = (-0.15, JOINT / 2), (-0.2, 0.05)
WRIST_RADIUS = 0.19
RELIEF = 0.65  # of the rendered shading, whose rims are darker than a real arm's
SHADOW, SHADOW_BLUR, EDGE_BLUR = 0.35, 0.06, 0.02


@cache
def _pictures() -> list[np.ndarray]:
    with Image.open(TIPS_FILE) as sheet:
        return np.hsplit(np.asarray(sheet) / np.float32(255), 3)


def _ready_made(tip: Tip, shape: int, place: Window) -> list[np.ndarray]:
    """Its brightness and opacity, seen through `place`."""
    local = tip.local(place.centres)
    picture = softened(_pictures()[shape], max(0.5 * LENGTH * place.scale / abs(tip.reach), 0.5))
    x, y = ORIGIN[0] - LENGTH * local.imag, ORIGIN[1] + LENGTH * local.real
    return list(cv2.split(cv2.remap(picture, x, y, cv2.INTER_LINEAR)))


def _ready_made_hand(hand: Tip, skin: np.ndarray, place: Window, *, is_open: bool) -> Painted:
    brightness, opacity = _ready_made(hand, OPEN_HAND if is_open else HANGING_HAND, place)
    opacity *= ramp(hand.local(place.centres).real, WRIST_FADE)
    return Painted(shaded(skin, 1 + RELIEF * (2 * brightness - 1)), opacity, np.zeros_like(opacity))


def _own(tip: Tip, own: OwnTip, piece: Piece, close_up: CloseUp, place: Window) -> tuple[np.ndarray, np.ndarray]:
    local, kind = tip.local(place.centres), kind_of(piece)
    points = own.tip.place(local)
    inside = read_at(own.region.astype(np.float32), whole(own.region.shape[::-1]), points) > 0.5
    inside &= is_any(close_up.at(close_up.parsing, points, cv2.INTER_NEAREST), (kind.skin, kind.tip))
    if piece in ARMS:  # it widens from the wrist
        inside &= np.abs(local.imag) < WRIST_RADIUS + local.real.clip(0)
    inside = largest_piece(inside)
    opacity = ramp(softened(inside, max(EDGE_BLUR * abs(tip.reach) / place.scale, 0.8)), (0.55, 0.9))
    return close_up.at(close_up.pixels, points), opacity * ramp(local.real, OWN_FADE)


def tip_picture(
    tip: Tip, lifted: LiftedLimb, source: Source, skin: np.ndarray, close_ups: CloseUps, place: Window
) -> Painted:
    """The hand or foot that `source` gives that limb, put at `tip` and seen through `place`."""
    piece, own = lifted.piece, source.limbs.tip(lifted.piece)
    # A hand that hung is curled, and would be a claw if it were held up as it is.
    if own and not (lifted.is_held_up and not own.tip.is_raised):
        colours, opacity = _own(tip, own, piece, close_ups(source), place)
        return Painted(colours, opacity, np.full_like(opacity, not source.is_other_side))
    if piece in ARMS:
        return _ready_made_hand(tip, skin, place, is_open=lifted.is_held_up)
    brightness, opacity = _ready_made(tip, SHOE, place)
    return Painted(cv2.merge([cv2.convertScaleAbs(brightness, alpha=255)] * 3), opacity, np.zeros_like(opacity))


def add_hand(figure: Painted, hand: Tip, skin: np.ndarray, layout: np.ndarray, window: Window, canvas: Window) -> None:
    """Paint a ready-made hand on `figure`, which is in `canvas`, at the end of an arm in `layout`."""
    if not (found := canvas.section_at(window.to_picture(hand.box))):
        return
    area, region = found
    place = area.seen_from(window)
    along = hand.local(place.centres).real
    colours, opacity, _ = _ready_made_hand(hand, skin, place, is_open=hand.is_raised)
    opacity *= 1 - outline(layout == Part.UPPER, window, area) * ramp(along, (JOINT, 0))
    shadow = SHADOW * softened(opacity, SHADOW_BLUR * abs(hand.reach) / place.scale) * ramp(along, (JOINT, 3 * JOINT))
    figure.pixels[region] = lit(figure.pixels[region], 1 - shadow)
    figure.lay_over(region, colours, opacity)
