"""Finding a hand or a foot that a photo shows whole, and that can therefore go wherever its limb does."""

from typing import NamedTuple

import numpy as np

from ..people.limbs import Tip, between
from ..people.masks import grown, is_any, largest_piece, opened, pieces
from ..people.rig import ARMS, OTHER, Piece, unit
from .cutting import OUTSIDE, Figure
from .measuring import Measure, kind_of
from .sightlines import WHOLE_HAND

# In its own lengths from the joint: how far a tip can reach, and must; and how near it must come.
LONGEST, SHORTEST_HAND, JOINED, FOOT_RADIUS = 1.5, 0.8, 0.4, 0.35
SPLAYED = 0.72  # its lengths across a hand
LARGEST_HAND, SMALLEST_FOOT = 0.06, 0.015  # square torsos
SLIVER, IN_LINE = 0.05, 0.1  # torsos: a radius; and sideways between two ankles
MORE_OF_IT = 1.35  # the ratio of areas at which one foot must be partly behind the other


class OwnTip(NamedTuple):
    """In a source's window."""

    tip: Tip
    region: np.ndarray  # a mask that holds it, and nothing else of the same part
    area: float  # in square torsos


def _found(figure: Figure, measure: Measure, piece: Piece) -> OwnTip | None:
    rig, kind, is_hand = figure.rig, kind_of(piece), piece in ARMS
    _, _, joint, end = rig.limb(piece)
    centre = measure.limb.place(2, measure.edges[between(1.85, 2)].mean())
    tip = measure.limb._replace(end=complex(centre)).tip(end - joint)
    local = tip.local(rig.pixels)
    mine, to_other = figure.owners == piece, rig.limb(OTHER[piece])[2] - joint
    if not is_hand and abs(to_other.real) < IN_LINE * rig.torso and abs(to_other) < 2 * abs(tip.reach):
        if to_other.imag > 0:  # it is behind the other
            return None
        mine |= (np.abs(local.imag) < FOOT_RADIUS) & (figure.owners == OTHER[piece])
    own = is_any(figure.parsing, (kind.skin, kind.tip)) & mine
    numbers, _ = pieces(own & (local.real > 0) & (np.abs(local) < LONGEST))
    mask = np.isin(numbers, numbers[np.abs(local) < JOINED]) & (numbers > 0)
    if not is_hand and (figure.owners[grown(mask, 1)] == OTHER[piece]).any():
        mask = largest_piece(opened(mask, SLIVER * rig.torso))  # the rest is of the other foot
    area, beside = mask.sum() / rig.torso**2, figure.owners[grown(mask, 2)]
    if area < SMALLEST_FOOT or (beside == OUTSIDE).any():
        return None
    if is_hand:
        touches = is_any(beside, (OTHER[piece], Piece.HEAD)).any()
        if touches or not WHOLE_HAND < area < LARGEST_HAND or np.abs(local[mask]).max() < SHORTEST_HAND:
            return None
        heading = complex(rig.pixels[mask].mean()) - tip.joint  # it may be bent at the wrist
        tip = tip._replace(reach=unit(heading) * abs(tip.reach))
        if np.ptp(tip.local(rig.pixels[mask]).imag) > SPLAYED:  # it rests on something
            return None
    region = grown(mask, 1.5) | ((np.abs(local) < JOINED) & grown(own, 2))
    return OwnTip(tip, region & (mine | (figure.owners != OTHER[piece])), area)


def whole_tip(figure: Figure, measures: dict[Piece, Measure]) -> OwnTip | None:
    """The first limb's, or the other's if the photo shows more of it; None if pockets, bags or its edges cut both."""
    own, other = (_found(figure, measure, piece) for piece, measure in measures.items())
    return other if not own or (other and other.area > MORE_OF_IT * own.area) else own
