"""Finding a hand or a foot that a photo shows whole, and that can therefore go wherever its limb does."""

from typing import NamedTuple

import numpy as np

from ..people.limbs import Tip, between
from ..people.masks import grown, hull, is_any, joined_to, largest_piece, opened
from ..people.rig import ARMS, OTHER, Piece, unit
from .cutting import NOBODY, Figure
from .measuring import Measure, kind_of
from .sightlines import WHOLE_HAND

# In a tip's own lengths. From the joint: how far it can reach, and must; and how near it must come.
LONGEST, SHORTEST_HAND, JOINED = 1.5, 0.8, 0.4
THICKEST_WRIST, FOOT_RADIUS = 0.3, 0.35  # from its middle line
SPLAYED = 0.72  # across an open hand
# Fingers that are spread on cloth are badly parsed. These are shares: of a hand's hull, and of its surroundings.
SOLID, RESTING = 0.72, 0.4
LARGEST_HAND, SMALLEST_FOOT = 0.06, 0.015  # square torsos
EDGE = 1.0  # pixels from the photo's edge, within which it is cut off
SLIVER, IN_LINE = 0.05, 0.1  # torsos: a radius; and sideways between two ankles


class OwnTip(NamedTuple):
    """In a source's window."""

    piece: Piece
    tip: Tip
    region: np.ndarray  # a mask that holds it, and nothing else of the same part
    area: float  # in square torsos


def _joined(local: np.ndarray, own: np.ndarray) -> np.ndarray:
    """What of `own` lies past the joint, and hangs from it."""
    return joined_to(own & (local.real > 0) & (np.abs(local) < LONGEST), np.abs(local) < JOINED)


def _hand(figure: Figure, tip: Tip, arm: Piece, own: np.ndarray) -> tuple[Tip, np.ndarray] | None:
    mask = _joined(tip.local(figure.rig.pixels), own)
    touches = is_any(figure.owners[grown(mask, 2)], (OTHER[arm], Piece.HEAD)).any()
    if touches or not WHOLE_HAND < mask.sum() / figure.rig.torso**2 < LARGEST_HAND:
        return None
    points = figure.rig.pixels[mask]
    tip = tip._replace(reach=unit(complex(points.mean()) - tip.joint) * abs(tip.reach))  # the wrist may be bent
    local = tip.local(points)
    if np.abs(local).max() < SHORTEST_HAND or (np.abs(local.imag[local.real < 0.1]) > THICKEST_WRIST).any():
        return None
    is_resting = (figure.owners[grown(mask, 2) & ~own] != NOBODY).mean() > RESTING
    is_open = np.ptp(local.imag) > SPLAYED or mask.sum() < SOLID * hull(mask).sum()
    return None if is_resting and is_open else (tip, mask)


def _foot(figure: Figure, tip: Tip, leg: Piece, own: np.ndarray) -> tuple[Tip, np.ndarray] | None:
    mask = _joined(tip.local(figure.rig.pixels), own)
    if (figure.owners[grown(mask, 1)] == OTHER[leg]).any():
        mask = largest_piece(opened(mask, SLIVER * figure.rig.torso))  # the rest is of the other foot
    return (tip, mask) if mask.sum() > SMALLEST_FOOT * figure.rig.torso**2 else None


def whole_tip(figure: Figure, measure: Measure, piece: Piece) -> OwnTip | None:
    """None if a pocket, a bag, the other limb or the photo's edge cuts it."""
    rig, kind, others = figure.rig, kind_of(piece), figure.owners == OTHER[piece]
    _, _, joint, end = rig.limb(piece)
    centre = complex(measure.limb.place(2, measure.edges[between(1.85, 2)].mean()))
    tip, to_other = measure.limb._replace(end=centre).tip(end - joint), rig.limb(OTHER[piece])[2] - joint
    local, mine = tip.local(rig.pixels), figure.owners == piece
    if piece not in ARMS and abs(to_other.real) < IN_LINE * rig.torso and abs(to_other) < 2 * abs(tip.reach):
        if to_other.imag > 0:  # it stands behind the other
            return None
        mine |= others & (np.abs(local.imag) < FOOT_RADIUS)
    own = is_any(figure.parsing, (kind.skin, kind.tip)) & mine
    if not (found := (_hand if piece in ARMS else _foot)(figure, tip, piece, own)):
        return None
    tip, mask = found
    if rig.picture.grown(-EDGE).excludes(rig.pixels[mask]).any():
        return None
    region = grown(mask, 1.5) | ((np.abs(local) < JOINED) & grown(own, 2))
    return OwnTip(piece, tip, region & (mine | ~others), mask.sum() / rig.torso**2)
